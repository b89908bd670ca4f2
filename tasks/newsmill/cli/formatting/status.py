"""Text output of `newsmill status`."""

from collections.abc import Iterator, Mapping

from sqlalchemy import Connection

from newsmill.entities import has_shipped_model
from newsmill.languages import SPOKEN_LANGUAGES
from newsmill.store.corpus.counts import count_articles_by_language, count_pages
from newsmill.store.resources import get_resource_id, read_active_resource_ids


def _format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items(), key=lambda item: -item[1]))


def describe_corpus(db: Connection, replaced_count: int = 0) -> Iterator[str]:
    """Yield the lines of the status. `replaced_count` is the number of revisions that a run has replaced."""
    counts, language_counts = count_pages(db), count_articles_by_language(db, finished_only=True)
    for label, count, detail in (
        ("pages", counts.page_count, ""),
        ("articles", counts.article_count, _format_counts(language_counts)),
        ("duplicates", counts.duplicate_count, "among the articles" if counts.duplicate_count else ""),
        ("rejected", sum(counts.rejection_counts.values()), _format_counts(counts.rejection_counts)),
        ("failed", counts.failed_count, "`newsmill retry` queues them again" if counts.failed_count else ""),
        ("pending", counts.pending_count, "new, or to be recomputed by the next run" if counts.pending_count else ""),
    ):
        yield f"{label:<11}{count:>9,}  {detail}".rstrip()
    if replaced_count > 0:
        yield f"{'replaced':<11}{replaced_count:>9,}  earlier revisions, by newer ones of the same URL in this run"
    if counts.reclassifying_count:
        yield f"The next run recomputes the topics of {counts.reclassifying_count:,} articles."
    if digit_languages := ", ".join(sorted(language_counts.keys() - SPOKEN_LANGUAGES)):
        yield f"Numbers stay digits in {digit_languages}: only Czech and Hungarian have a number grammar."
    active_ids = read_active_resource_ids(db)
    if languages_without_model := [
        language
        for language in language_counts
        if not (has_shipped_model(language) or get_resource_id(active_ids, "entities", language))
    ]:
        language_names = ", ".join(languages_without_model)
        verb = "has" if len(languages_without_model) == 1 else "have"
        command = f"newsmill train entities FILE --lang {languages_without_model[0]}"
        yield f"{language_names} {verb} no entity model: `{command}` adds one."
