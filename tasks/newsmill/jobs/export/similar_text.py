"""The selection of sentences or articles that are similar to a sample, for `export --like`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from newsmill.export.casing import Case
from newsmill.export.options import ExportFormat
from newsmill.export.spool import ExportItem, open_spool, select_item_sentences
from newsmill.filters.annotations import FilterStatistics
from newsmill.filters.kinds import FilterKind
from newsmill.jobs.export.items import ItemReader
from newsmill.jobs.export.samples import Sample
from newsmill.jobs.export.selection import ResolvedSelection
from newsmill.jobs.export.training_text import check_pool, iter_training_articles, read_sample_sentences
from newsmill.lm.array_store import open_array_store
from newsmill.lm.corpus import Mask
from newsmill.lm.ngrams import NgramIndex
from newsmill.lm.selection import SELECTION_ORDER, SentenceSelection, select_sentences
from newsmill.lm.training_text import read_training_text
from newsmill.progress import track_progress

SMALL_SAMPLE_ADVICE = "set the size with `--words N`, or select by `--topics-of FILE` instead"


@contextmanager
def open_similar_items(
    db: Connection, resolved_selection: ResolvedSelection, sample: Sample, reader: ItemReader, directory: Path
) -> Iterator[tuple[Iterator[ExportItem], dict[str, object]]]:
    """Yield the items of `reader` that `sample` selects from the pool, and the manifest's entry on that choice."""
    options, selection, word_count = reader.options, resolved_selection.selection, resolved_selection.word_count
    sentences = read_sample_sentences(db, sample, None if word_count else SMALL_SAMPLE_ADVICE)
    whole_articles = options.format.has_whole_articles
    pool_reader = ItemReader(db, replace(options, format=ExportFormat.TEXT)) if whole_articles else reader
    with open_spool(track_progress(pool_reader.iter_items(selection), "Reading articles"), directory) as spool:

        def iter_pool(statistics: FilterStatistics) -> Iterable[ExportItem]:
            return spool if FilterKind.REPEATS in options.keep else spool.iter_without_repeats(statistics)

        with open_array_store(directory) as store:
            items = track_progress(iter_pool(FilterStatistics()), "Tokenising", len(spool))
            text = read_training_text(
                iter_training_articles(db, items, resolved_selection, None), [sentences], Case.LOWER, store
            )
            check_pool(text)
            index = NgramIndex(text.corpus, SELECTION_ORDER, store)
            result = select_sentences(text, text.samples[0], index, word_count, whole_articles)
        if whole_articles:
            selected_items = reader.iter_items(selection, set(text.get_page_ids(result.is_selected)))
        else:
            selected_items = _select_lines(iter_pool(reader.filter_statistics), result.is_selected)
        yield selected_items, _describe_choice(result, whole_articles, sentences.count_words())


def _select_lines(items: Iterable[ExportItem], is_selected: Mask) -> Iterator[ExportItem]:
    end = 0
    for item in items:
        start, end = end, end + item.spoken.count(b"\n")
        if is_selected[start:end].any():
            yield select_item_sentences(item, is_selected[start:end].tolist())


def _describe_choice(selection: SentenceSelection, whole_articles: bool, sample_word_count: int) -> dict[str, object]:
    return {
        "unit": "articles" if whole_articles else "sentences",
        "sample_words": sample_word_count,
        "pool_words": selection.pool_word_count,
        "selected_words": selection.word_count,
        "weights": selection.weights._asdict(),
        "perplexity_gain": selection.perplexity_gain and round(selection.perplexity_gain, 4),
    }
