import math
import random
from collections import Counter, defaultdict

import kenlm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.errors import NewsmillError
from newsmill.export.casing import Case
from newsmill.lm import corpus, interpolation, ngrams
from newsmill.lm.array_store import open_array_store
from newsmill.lm.mixture import fit_mixture
from newsmill.lm.options import ModelOptions
from newsmill.lm.training_text import TrainingArticle
from newsmill.lm.vocabulary import read_vocabulary
from tests.lm.texts import ArpaModel, build_files, generate_articles, generate_sentences, read_text

ARTICLES, SAMPLE = generate_articles(), generate_sentences(1000, 80, "d")
SENTENCES = [line for article in ARTICLES for line in article.lines.splitlines()]


@pytest.fixture(autouse=True)
def _use_small_partitions(monkeypatch):
    monkeypatch.setattr(ngrams, "TOKENS_PER_PARTITION", 900)
    monkeypatch.setattr(corpus, "TOKENS_PER_CHUNK", 2000)


def estimate_reference_model(sentences, order):
    """Return each n-gram's probability, by Chen and Goodman's formulas on tuples of words."""
    padded_sentences = [("<s>", *sentence.split(), "</s>") for sentence in sentences]
    counts = {
        order: Counter(row[start : start + order] for row in padded_sentences for start in range(len(row) - order + 1))
    }
    for length in range(order - 1, 0, -1):
        counts[length] = Counter(ngram[1:] for ngram in counts[length + 1])
        counts[length].update(row[:length] for row in padded_sentences if 1 < length <= len(row))
    probabilities = {(): 1 / (len(counts[1]) + 1)}
    for length in range(1, order + 1):
        n = Counter(counts[length].values())
        discounts = [0, *(k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3))]
        totals, discounted_masses = Counter(), defaultdict(float)
        for ngram, count in counts[length].items():
            totals[ngram[:-1]] += count
            discounted_masses[ngram[:-1]] += discounts[min(count, 3)]
        for ngram, count in counts[length].items():
            lower_order_mass = discounted_masses[ngram[:-1]] * probabilities[ngram[1:]]
            probabilities[ngram] = (count - discounts[min(count, 3)] + lower_order_mass) / totals[ngram[:-1]]
    del probabilities[()]
    return probabilities


def assert_valid_model(path, context_count=150):
    """Check the header, that prefixes and suffixes exist, and that probabilities sum to one, here and in KenLM."""
    model = ArpaModel(path)
    assert Counter(model.declared_counts) == Counter(map(len, model.probabilities))
    longer_ngrams = [ngram for ngram in model.probabilities if len(ngram) > 1]
    assert all(ngram[1:] in model.probabilities and ngram[:-1] in model.probabilities for ngram in longer_ngrams)
    contexts = sorted({ngram[:-1] for ngram in model.probabilities} | {(word,) for word in model.words})
    for context in [(), *random.Random(0).sample(contexts, min(context_count, len(contexts)))]:
        assert sum(model.get_probability((*context, word)) for word in model.words) == pytest.approx(1, abs=1e-4), (
            context
        )
    kenlm_model = kenlm.Model(str(path))
    for sentence in SAMPLE[:10]:
        words = ("<s>", *(word if word in model.words else "<unk>" for word in sentence.split()), "</s>")
        expected = sum(
            math.log10(model.get_probability(words[:end][-kenlm_model.order :])) for end in range(2, len(words) + 1)
        )
        assert kenlm_model.score(sentence) == pytest.approx(expected, abs=1e-3)
    return model


def compute_perplexity(path, sentences):
    model = kenlm.Model(str(path))
    scores = [score for sentence in sentences for score, _, is_oov in model.full_scores(sentence) if not is_oov]
    return 10 ** -np.mean(scores)


@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_estimator_matches_reference_kneser_ney(tmp_path, order):
    build_files(tmp_path, ARTICLES, ModelOptions(order))
    probabilities = assert_valid_model(tmp_path / "lm.arpa").probabilities
    del probabilities["<s>",], probabilities["<unk>",]
    assert probabilities == pytest.approx(estimate_reference_model(SENTENCES, order), rel=3e-5)


@pytest.mark.parametrize(
    "options",
    [
        ModelOptions(),
        ModelOptions(5, max_ngrams=3000),
        ModelOptions(max_words=100),
        ModelOptions(3, min_count=3, max_ngrams=900),
        ModelOptions(max_words=50, max_ngrams=54),
    ],
)
def test_probabilities_sum_to_one_after_merging_and_pruning(tmp_path, options):
    built_model = build_files(tmp_path, ARTICLES, options, SAMPLE)
    model = assert_valid_model(tmp_path / "lm.arpa")
    assert model.declared_counts == built_model.ngram_counts
    assert {*(tmp_path / "words.txt").read_text().splitlines(), "<s>", "</s>", "<unk>"} == set(model.words)
    if options.max_ngrams:
        assert options.max_ngrams - 20 < len(model.probabilities) <= options.max_ngrams
    if options.max_words:
        assert len(built_model.words) == options.max_words


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "ő", "<s>", "</s>", "<unk>"]), min_size=1, max_size=5),
        min_size=1,
        max_size=6,
    ),
    st.integers(2, 5),
    st.none() | st.integers(7, 20),
)
def test_tiny_corpus_gives_valid_model(tmp_path_factory, sentences, order, max_ngrams):
    articles = [TrainingArticle(" ".join(words) + "\n") for words in sentences]
    build_files(directory := tmp_path_factory.mktemp("model"), articles, ModelOptions(order, max_ngrams=max_ngrams))
    assert_valid_model(directory / "lm.arpa")


def test_model_does_not_depend_on_partition_size(tmp_path, monkeypatch):
    build_files(tmp_path / "many", ARTICLES, ModelOptions(max_ngrams=4000))
    monkeypatch.setattr(ngrams, "TOKENS_PER_PARTITION", 10**6)
    build_files(tmp_path / "one", ARTICLES, ModelOptions(max_ngrams=4000))
    assert (tmp_path / "many/lm.arpa").read_bytes() == (tmp_path / "one/lm.arpa").read_bytes()


def test_sample_and_selection_lower_perplexity_on_unseen_text(tmp_path):
    selected_articles = [article._replace(is_in_pool=index % 6 == 0) for index, article in enumerate(ARTICLES)]
    build_files(tmp_path / "plain", ARTICLES, ModelOptions())
    adapted_model = build_files(tmp_path / "sample", ARTICLES, ModelOptions(), SAMPLE)
    build_files(tmp_path / "pruned", ARTICLES, ModelOptions(max_ngrams=2000), SAMPLE)
    selection_model = build_files(tmp_path / "selection", selected_articles, ModelOptions())
    unseen = generate_sentences(2000, 300, "d", vocabulary_size=60)
    baseline = compute_perplexity(tmp_path / "plain/lm.arpa", unseen)
    for name in ("sample", "pruned", "selection"):
        assert compute_perplexity(tmp_path / name / "lm.arpa", unseen) < 0.8 * baseline, name
    assert list(selection_model.mixture.components) == ["corpus", "selection"]
    assert adapted_model.held_out.perplexity_gain > 0.2


def test_gradient_matches_finite_differences():
    with open_array_store(None) as store:
        text = read_text(store, ARTICLES, SAMPLE)
        mixture = fit_mixture(text, ngrams.NgramIndex(text.corpus, 3, store))
    fold, rng = mixture.folds[0][1], np.random.default_rng(0)
    parameters, step = rng.normal(0, 0.3, mixture.parameters.shape), rng.normal(0, 1e-6, mixture.parameters.shape)
    before, after = (
        np.log(interpolation.predict_tokens(fold, point).probabilities[fold.is_known]).sum()
        for point in (parameters - step, parameters + step)
    )
    assert (interpolation._evaluate_fold(fold, parameters)[2] * step).sum() == pytest.approx(
        (after - before) / 2, rel=1e-4
    )


def test_min_count_without_mixture_is_plain_count(tmp_path):
    counts = Counter(" ".join(SENTENCES).split())
    assert build_files(tmp_path, ARTICLES, ModelOptions(min_count=3)).words == sorted(
        word for word in counts if counts[word] >= 3
    )


def test_max_words_prefers_words_of_sample_domain(tmp_path):
    words = build_files(tmp_path, ARTICLES, ModelOptions(max_words=60), SAMPLE).words
    assert Counter(word[0] for word in words).most_common(1)[0][0] == "d"


def test_fixed_vocabulary_includes_unseen_words(tmp_path):
    (path := tmp_path / "lexicon.txt").write_text("\ufeff<eps> 0\r\nž1 1\r\nW7\tv 7\r\n\r\nnové_slovo\r\n#0 4\r\n")
    model = build_files(tmp_path, ARTICLES, ModelOptions(), SAMPLE, read_vocabulary(path, Case.LOWER))
    assert model.words == ["nové", "slovo", "w7", "ž1"]
    assert assert_valid_model(tmp_path / "lm.arpa").probabilities["slovo",] > 1e-7
    assert model.held_out.oov_rate > 0.5


def test_max_ngrams_below_vocabulary_size_is_refused(tmp_path):
    with pytest.raises(NewsmillError, match=r"`--max-ngrams` \(50\) must exceed the number of unigrams"):
        build_files(tmp_path, ARTICLES, ModelOptions(max_ngrams=50))
