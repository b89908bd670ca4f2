"""Conversion of the corpus and of samples to the training text of language models."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.export.casing import Case
from newsmill.export.options import ExportOptions
from newsmill.export.spool import ExportItem, open_spool
from newsmill.filters.annotations import FilterStatistics
from newsmill.formats.text_files import get_display_name
from newsmill.jobs.export.items import ItemReader
from newsmill.jobs.export.samples import Sample
from newsmill.jobs.export.selection import ResolvedSelection, create_empty_selection_error
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.lm.array_store import open_array_store
from newsmill.lm.training_text import (
    MIN_SAMPLE_WORDS,
    SampleSentences,
    TrainingArticle,
    TrainingText,
    read_training_text,
)
from newsmill.progress import track_progress
from newsmill.store.export.selection import Selection, count_omitted_articles, select_articles


def read_sample_sentences(db: Connection, sample: Sample, advice_if_small: str | None = None) -> SampleSentences:
    """Normalise `sample`. If `advice_if_small` is given, it must be large enough for cross-validation."""
    sentences, name = SampleSentences(*sample.normalise_sentences(db)), get_display_name(sample.path)
    if not (word_count := sentences.count_words()):
        raise NewsmillError(f'{name} has no sentence in the language "{sample.language}".')
    if advice_if_small and word_count < MIN_SAMPLE_WORDS:
        raise NewsmillError(
            f"{name} has {word_count:,} usable words, and fitting on a sample needs at least {MIN_SAMPLE_WORDS}. "
            f"Add {MIN_SAMPLE_WORDS - word_count} more, or {advice_if_small}."
        )
    return sentences


def iter_training_articles(
    db: Connection, items: Iterable[ExportItem], resolved_selection: ResolvedSelection, pool_ids: Container[int] | None
) -> Iterator[TrainingArticle]:
    """Yield `items` with the evidence of the sample's topics. If `pool_ids` is None, all are in the pool."""
    tree, topic_scores = load_active_tree(db), dict[int, float]()
    for topic, share in sorted(resolved_selection.sample_topics.items(), key=lambda entry: entry[1]):
        selection = Selection(resolved_selection.selection.language, list(tree.get_subtree(topic)))
        topic_scores |= dict.fromkeys(_select_page_ids(db, selection), share)
    for item in items:
        is_in_pool = pool_ids is None or item.page_id in pool_ids
        yield TrainingArticle(item.spoken.decode(), is_in_pool, topic_scores.get(item.page_id, 0), item.page_id)


@contextmanager
def open_training_text(
    db: Connection,
    resolved_selection: ResolvedSelection,
    samples: Sequence[SampleSentences],
    case: Case,
    directory: Path | None,
    word_counts: Counter[str] | None = None,
) -> Iterator[TrainingText]:
    """Yield the whole corpus of the selection's language, with the selection as its pool, in files in `directory`.

    The words of the corpus and of `samples` are added to `word_counts` in their original letter case.
    """
    selection = resolved_selection.selection
    if not (pool_ids := _select_page_ids(db, selection)):
        raise create_empty_selection_error(resolved_selection, count_omitted_articles(db, selection))
    items = ItemReader(db, ExportOptions()).iter_items(Selection(selection.language))
    with open_array_store(directory) as store:
        with open_spool(track_progress(items, "Reading articles"), directory) as spool:
            unique_items = track_progress(spool.iter_without_repeats(FilterStatistics()), "Tokenising", len(spool))
            articles = iter_training_articles(db, unique_items, resolved_selection, pool_ids)
            if word_counts is not None:
                word_counts.update(word for sample in samples for word in " ".join(sample.filtered).split())
                articles = _count_words(articles, word_counts)
            text = read_training_text(articles, samples, case, store)
        check_pool(text)
        yield text


def _count_words(articles: Iterable[TrainingArticle], word_counts: Counter[str]) -> Iterator[TrainingArticle]:
    for article in articles:
        word_counts.update(article.lines.split())
        yield article


def check_pool(text: TrainingText) -> None:
    if not text.count_words(text.is_in_pool):
        raise NewsmillError("The filters leave no sentence of the selected articles. Use a broader selection.")


def _select_page_ids(db: Connection, selection: Selection) -> set[int]:
    return {article.page_id for batch in select_articles(db, selection) for article in batch}
