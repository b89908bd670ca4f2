import numpy as np
import pytest

from newsmill.lm.array_store import open_array_store
from newsmill.lm.comparison import compare_models
from newsmill.lm.ngrams import NgramIndex
from newsmill.lm.selection import SELECTION_ORDER, select_sentences
from newsmill.lm.training_text import TrainingArticle
from tests.lm.texts import generate_articles, generate_sentences, read_text

SAMPLE = generate_sentences(1000, 80, "d")


@pytest.fixture
def select():
    with open_array_store(None) as store:

        def run_selection(articles, sample=SAMPLE, **options):
            text = read_text(store, articles, sample)
            index = NgramIndex(text.corpus, SELECTION_ORDER, store)
            return text, index, select_sentences(text, text.samples[0], index, **options)

        yield run_selection


def test_selection_finds_sample_domain_and_its_size(select):
    text, _, selection = select(generate_articles())
    assert np.mean(text.documents[selection.is_selected] % 6 == 0) > 0.8
    assert 0.07 < selection.word_count / selection.pool_word_count < 0.35
    assert selection.perplexity_gain > 0.2
    assert not (selection.is_selected & ~text.is_corpus).any()


def test_selection_finds_sentences_in_unrelated_articles(select):
    articles = [
        TrainingArticle("\n".join([*generate_sentences(seed, 9), *generate_sentences(seed + 500, 1, "d"), ""]))
        for seed in range(120)
    ]
    _, _, selection = select(articles, word_count=400)
    assert np.mean(np.flatnonzero(selection.is_selected) % 10 == 9) > 0.5  # They are a tenth of the pool.
    assert 400 <= selection.word_count < 412


def test_selection_of_whole_articles_stays_in_pool(select):
    articles = [article._replace(is_in_pool=index >= 60) for index, article in enumerate(generate_articles())]
    text, _, selection = select(articles, word_count=300, whole_articles=True)
    documents, sentence_counts = np.unique_counts(text.documents[selection.is_selected])
    assert set(sentence_counts) == {10}
    assert set(documents) < set(range(60, 120, 6))


def test_topics_rank_articles_that_share_no_word_with_sample(select):
    articles = [TrainingArticle("a b c\n", topic_score=float(index == 7)) for index in range(20)]
    text, _, selection = select(articles, ["x y z"], word_count=3)
    assert (text.documents[selection.is_selected].tolist(), selection.perplexity_gain) == ([7], None)


def test_sample_without_line_breaks_is_divided_into_folds(select):
    _, _, selection = select(generate_articles(), [" ".join(SAMPLE)])
    assert len(selection.fold_selections) == 4


def test_comparison_scores_each_fold_with_selection_made_without_it(select):
    """A sample from the corpus's own distribution has nothing to gain, unless it leaks into the selection."""
    articles = [article for index, article in enumerate(generate_articles(240)) if index % 6]
    text, index, selection = select(articles, generate_sentences(1000, 80))
    comparison = compare_models(text, text.samples[0], index, selection.is_selected, selection.fold_selections)
    assert comparison.interpolation.perplexity == pytest.approx(comparison.whole_corpus.perplexity, rel=0.04)
