"""Input and output types of the classifiers, and the reader of labelled article files."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from newsmill.errors import NewsmillError
from newsmill.formats.jsonlines import Row, read_rows, remove_guessed_topics
from newsmill.formats.text_files import get_display_name

MAX_TOPICS = 3000
THRESHOLD = 0.4  # For calibrated probabilities, the optimal threshold is half of the best achievable F1.
_LABEL_SEPARATOR = re.compile(r"[,;|]")


class Text(NamedTuple):
    title: str
    text: str


class LemmatisedArticle(NamedTuple):
    """An article with the inputs of both models: raw text for the trained one, and also lemmas for the starter."""

    text: Text
    title_lemmas: list[str]
    lemmas: list[str]
    metadata_topics: Sequence[tuple[str, str]] = ()  # Pairs of a section, URL directory or broad tag, and its topic.


class Example(NamedTuple):
    text: Text
    topics: frozenset[str]
    starter_scores: Mapping[str, float] | None = None  # By topic key. Only a corpus has them.


class Prediction(NamedTuple):
    """Topics in descending order of score. The first `assigned_count` of them are assigned."""

    ranking: list[str]
    scores: list[float]
    assigned_count: int

    @property
    def topics(self) -> list[str]:
        return self.ranking[: self.assigned_count]


def _parse_labels(row: Row, field: str) -> frozenset[str]:
    value = row.get(field)
    if value is None:
        return frozenset()
    if isinstance(value, str) and not value.lstrip().startswith("["):
        value = _LABEL_SEPARATOR.split(value)
    elif type(value) is int:
        value = [value]
    if not isinstance(value, list) or not all(type(label) in (str, int) for label in value):
        raise NewsmillError(f'{row.location}: "{field}" must be a list of labels, such as ["sport", "weather"].')
    return frozenset(unicodedata.normalize("NFC", str(label).strip()) for label in value) - {""}


def read_examples(paths: Sequence[Path], known_labels: Collection[str] = ()) -> Iterator[Example]:
    """Yield the articles that have labels not predicted by a model. Articles without any count as unlabelled.

    Labels that differ only in case are merged, spelt as in `known_labels` or else as at their first occurrence.
    """
    spellings = {label.casefold(): label for label in known_labels}
    for path in paths:
        has_examples = has_topics = False
        for row in read_rows(path):
            row_labels = _parse_labels(row, "topics")
            has_topics |= bool(row_labels)
            if labels := remove_guessed_topics(sorted(row_labels), _parse_labels(row, "guessed")):
                has_examples = True
                topics = frozenset(spellings.setdefault(label.casefold(), label) for label in labels)
                yield Example(Text(row.title, row.text), topics)
        if has_topics and not has_examples:
            raise NewsmillError(
                f'All topics in {get_display_name(path)} are also under "guessed", so they are model predictions. '
                'Use articles that people labelled, or delete "guessed" from the lines that you have checked.'
            )
        if not has_examples:
            raise NewsmillError(
                f'No article in {get_display_name(path)} has "topics", a list of labels such as ["sport"].'
            )


def list_topics(labels: Iterable[Iterable[str]]) -> list[str]:
    """Return the distinct topics in `labels`, in the order of a model's topic indices."""
    topics = sorted({topic for topics in labels for topic in topics})
    if len(topics) < 2:
        raise NewsmillError(
            f"A classifier needs articles on at least two topics, but got {len(topics)}. Add articles on another topic."
        )
    if len(topics) > MAX_TOPICS:
        raise NewsmillError(f"There are {len(topics):,} topics, and the limit is {MAX_TOPICS:,}. Drop the rarest.")
    return topics
