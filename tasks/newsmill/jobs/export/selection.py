"""Validation of a user's selector options, and their resolution to a `Selection`."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import Connection

from newsmill.date_range import parse_date_range
from newsmill.errors import NewsmillError
from newsmill.formats.text_files import get_display_name
from newsmill.jobs.export.samples import Sample
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.store.corpus.mentions import find_mention_keys
from newsmill.store.export.selection import OmittedCounts, Selection, has_host
from newsmill.topics.taxonomy.tree import Tree


@dataclass(frozen=True, slots=True)
class SelectionRequest:
    """The selector options as the user entered them."""

    language: str | None = None
    topics: Sequence[str] = ()
    excluded_topics: Sequence[str] = ()
    min_score: float | None = None
    since: str | None = None
    until: str | None = None
    sources: Sequence[str] = ()
    entities: Sequence[str] = ()
    sample_path: Path | None = None  # `--like`, which ranks the text that the other selectors leave.
    topic_sample_path: Path | None = None  # `--topics-of`, which adds to `topics`.
    word_count: int | None = None  # `--words`.


@dataclass(frozen=True, slots=True)
class ResolvedSelection:
    selection: Selection
    manifest_entry: dict[str, object]  # The value of the manifest's "selection" key.
    sample_topics: dict[str, float]  # The topics detected in the sample, with their shares of its passages.
    sample: Sample | None  # That of `--like`.
    word_count: int | None


def _parse_topic_keys(tree: Tree, option_value: str, language: str | None) -> list[str]:
    """Resolve `option_value` as one topic, or else as a comma-separated list, since a name may contain a comma."""
    try:
        return [tree.resolve_key(option_value.strip(), language)]
    except NewsmillError:
        if not (parts := [part.strip() for part in option_value.split(",") if part.strip()]):
            raise
        return [tree.resolve_key(part, language) for part in parts]


def _expand_subtrees(tree: Tree, keys: Sequence[str]) -> list[str] | None:
    return sorted({descendant for key in keys for descendant in tree.get_subtree(key)}) or None


def _resolve_host(db: Connection, source: str) -> str:
    try:
        host = (urlsplit(source if "//" in source else f"//{source}").hostname or "").strip().removeprefix("www.")
    except ValueError:
        host = ""
    if not host.replace("-", "").replace(".", "").replace("_", "").replace(":", "").isalnum() or not has_host(db, host):
        raise NewsmillError(f'No article is from "{source}", so --source must be the host of an article URL.')
    return host


def _resolve_mention_keys(db: Connection, name: str, language: str | None) -> list[str]:
    if keys := find_mention_keys(db, name, language):
        return keys
    raise NewsmillError(
        f'No article mentions "{name}"; `newsmill status` lists the languages that have no entity model.'
    )


def _validate_request(request: SelectionRequest) -> None:
    if request.min_score is not None and not 0 <= request.min_score <= 1:
        raise NewsmillError(f"--min-score must be between 0 and 1, not {request.min_score:g}.")
    if request.sample_path and request.topic_sample_path:
        raise NewsmillError("--like already uses its sample's topics, so it cannot be combined with --topics-of.")
    if request.word_count is not None and not request.sample_path:
        raise NewsmillError("--words takes the best part of a ranking, so it needs a sample in --like.")
    if request.word_count is not None and request.word_count < 1:
        raise NewsmillError(f"--words must be at least 1, not {request.word_count}.")


def resolve_selection(db: Connection, request: SelectionRequest, sample: Sample | None = None) -> ResolvedSelection:
    """Resolve `request` against the corpus. Pass `sample` if `request.sample_path` has already been read."""
    _validate_request(request)
    tree, language, sample_topics = load_active_tree(db), request.language, dict[str, float]()
    since, until = astuple(parse_date_range(request.since, request.until))
    if sample_path := request.sample_path or request.topic_sample_path:
        sample = sample or Sample.read(db, sample_path, language)
        language, sample_topics = sample.language, sample.detect_topics(db, tree)
        if request.topic_sample_path and not sample_topics:
            raise NewsmillError(f"No topic was detected in {get_display_name(sample_path)}. Use a longer sample.")
    ranking_sample = sample if request.sample_path else None
    topics = sorted(
        {
            *(sample_topics if request.topic_sample_path else ()),
            *(key for option_value in request.topics for key in _parse_topic_keys(tree, option_value, language)),
        }
    )
    excluded_topics = sorted(
        {key for option_value in request.excluded_topics for key in _parse_topic_keys(tree, option_value, language)}
    )
    hosts = sorted({_resolve_host(db, source.strip()) for source in request.sources}) or None
    mention_keys = (
        sorted({key for name in request.entities for key in _resolve_mention_keys(db, name, language)}) or None
    )
    selection = Selection(
        language,
        _expand_subtrees(tree, topics),
        _expand_subtrees(tree, excluded_topics),
        request.min_score,
        since,
        until,
        hosts,
        mention_keys,
    )
    manifest_entry: dict[str, object] = {
        "language": language,
        "topics": topics or None,
        "excluded_topics": excluded_topics or None,
        "min_score": request.min_score,
        "since": since and since.isoformat(),
        "until": until and until.isoformat(),
        "sources": hosts,
        "entities": mention_keys,
        "topics_of_sample": sample_topics or None,
        "sample_sha256": ranking_sample and sha256("\n".join(ranking_sample.lines).encode()).hexdigest(),
        "words": request.word_count,
    }
    manifest_entry = {name: value for name, value in manifest_entry.items() if value is not None}
    return ResolvedSelection(selection, manifest_entry, sample_topics, ranking_sample, request.word_count)


def create_empty_selection_error(resolved_selection: ResolvedSelection, omitted_counts: OmittedCounts) -> NewsmillError:
    if omitted_counts.pending_count:
        advice = f"{omitted_counts.pending_count:,} pages are still being processed, so try again after `newsmill run`"
    elif resolved_selection.sample_topics and not resolved_selection.sample:
        advice = f"the sample is about {', '.join(resolved_selection.sample_topics)}, so add such articles or a --topic"
    else:
        advice = "use broader filters, or check the corpus with `newsmill status`"
    return NewsmillError(f"The selection is empty and nothing was written; {advice}.")
