"""Evaluation of a selection by the perplexity of its language model on a user's sample."""

from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.export.casing import Case
from newsmill.jobs.export.samples import Sample
from newsmill.jobs.export.selection import ResolvedSelection, SelectionRequest, resolve_selection
from newsmill.jobs.export.similar_text import SMALL_SAMPLE_ADVICE
from newsmill.jobs.export.snapshot import open_snapshot
from newsmill.jobs.export.training_text import open_training_text, read_sample_sentences
from newsmill.lm.array_store import open_array_store
from newsmill.lm.comparison import Comparison, compare_models
from newsmill.lm.ngrams import NgramIndex
from newsmill.lm.selection import SELECTION_ORDER, select_sentences


def evaluate_export(db: Connection, path: Path, request: SelectionRequest) -> tuple[ResolvedSelection, Comparison]:
    """Compare language models on the sample at `path`.

    If `request` has no selector but a language, the sample selects the text. Each part of it is then scored with a
    selection made from the other parts.
    """
    sample = Sample.read(db, path, request.language)
    if request == SelectionRequest(request.language, word_count=request.word_count):
        request = replace(request, sample_path=path)
    with open_snapshot(db):
        resolved_selection = resolve_selection(
            db, replace(request, language=sample.language), sample if request.sample_path == path else None
        )
        ranking_sample = resolved_selection.sample
        is_cross_validated = ranking_sample is not None and ranking_sample.lines == sample.lines
        samples = [
            read_sample_sentences(db, sample, "select by `--topics-of FILE` instead" if is_cross_validated else None)
        ]
        if ranking_sample and not is_cross_validated:
            samples.append(
                read_sample_sentences(db, ranking_sample, None if request.word_count else SMALL_SAMPLE_ADVICE)
            )
        with (
            open_training_text(db, resolved_selection, samples, Case.LOWER, None) as text,
            open_array_store(None) as store,
        ):
            index, masks = NgramIndex(text.corpus, SELECTION_ORDER, store), text.samples[0]
            selection = select_sentences(text, text.samples[-1], index, request.word_count) if ranking_sample else None
            is_selected = selection.is_selected if selection else text.is_in_pool
            if not text.count_words(is_selected & ~masks.is_copy):
                raise NewsmillError("Every selected sentence is also in the sample. Use a broader selection.")
            folds = selection.fold_selections if selection and is_cross_validated else [(masks.is_sample, is_selected)]
            return resolved_selection, compare_models(text, masks, index, is_selected, folds)
