"""Normalisation of extracted text: NFC, single spaces and no invisible characters."""

import re
import unicodedata
from collections.abc import Iterable

from msgspec.structs import replace

from newsmill.languages.orthography import get_orthography
from newsmill.records import Article, Rejected

# Control characters, soft hyphens, zero-width and direction marks, and surrogates. Joiners are kept, because the
# orthography of some scripts needs them.
_INVISIBLE_CHARACTER = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_WORD = re.compile(r"\w+")


def normalise_line(line: str) -> str:
    if not line.isprintable() or "  " in line:
        line = " ".join(_INVISIBLE_CHARACTER.sub("", line).split())
    return unicodedata.normalize("NFC", line.strip())


def restore_letters(result: Article | Rejected) -> Article | Rejected:
    """Apply `Orthography.restore_letters` to the title, text and keywords of `result` as one text."""
    if isinstance(result, Rejected):
        return result
    joined_text = "\0".join((result.title, result.text, *result.keywords))
    if (restored_text := get_orthography(result.language).restore_letters(joined_text)) == joined_text:
        return result
    title, text, *keywords = restored_text.split("\0")
    return replace(result, title=title, text=text, keywords=tuple(keywords))


def compute_word_overlap(text: str, other_text: str) -> float:
    """Return the share of the words of `text` that occur in `other_text`, ignoring case."""
    words, other_words = _WORD.findall(text.lower()), set(_WORD.findall(other_text.lower()))
    return sum(word in other_words for word in words) / max(len(words), 1)


def deduplicate_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """Normalise `labels` and remove case-insensitive duplicates, keeping the first occurrence of each in order."""
    labels_by_key: dict[str, str] = {}
    for label in map(normalise_line, labels):
        if label:
            labels_by_key.setdefault(label.casefold(), label)
    return tuple(labels_by_key.values())
