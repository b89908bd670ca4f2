"""Articles in JSON Lines, the input and output format of the file commands."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from newsmill.errors import NewsmillError
from newsmill.formats.encodings import normalise_unicode
from newsmill.formats.text_files import get_display_name, read_json_lines

_TEXT_FIELDS = frozenset(("title", "text", "author", "section", "keywords", "tags", "topics"))
_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
_STRING_OR_NON_FINITE_NUMBER = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')


@dataclass(frozen=True, slots=True)
class Row:
    """One parsed line: its location for error messages, its title and text, and all its original fields."""

    location: str
    title: str
    text: str
    fields: dict[str, Any]

    def get(self, name: str) -> Any:
        """Return the field `name`, matched case-insensitively, or None."""
        return _get_field(self.fields, name)


def _get_field(fields: dict[str, Any], name: str, default: object = None) -> Any:
    if name in fields:
        return fields[name]
    return next((value for key, value in fields.items() if key.strip().lower() == name), default)


def _decode_line(line: bytes) -> dict[str, Any]:
    try:
        return _decode_object(line)
    except msgspec.DecodeError:
        # Python and pandas write a missing value as NaN, which is not valid JSON.
        return _decode_object(_STRING_OR_NON_FINITE_NUMBER.sub(lambda match: match[1] or b"null", line))


def parse_fields(line: bytes, location: str) -> dict[str, Any]:
    """Return the JSON object in `line`, which must have a `text` field."""
    try:
        fields = _decode_line(line)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        if line.decode(errors="ignore").encode() != line:
            raise NewsmillError(f"{location} is not Unicode text. Save it as UTF-8.") from error
        raise NewsmillError(f"{location}: expected one JSON object on the line ({error}).") from error
    if not isinstance(_get_field(fields, "text", default=False), str | None):
        raise NewsmillError(f'{location}: the object needs a "text" field of type string.')
    return fields


def _normalise_value(value: object) -> object:
    if isinstance(value, list):
        return [normalise_unicode(item) if isinstance(item, str) else item for item in value]
    return normalise_unicode(value) if isinstance(value, str) else value


def parse_row(line: bytes, location: str) -> Row:
    """Parse `line`. Its title, text and labels are normalised to NFC; identifiers and other fields are unchanged."""
    fields = parse_fields(line, location)
    fields |= {key: _normalise_value(value) for key, value in fields.items() if key.strip().lower() in _TEXT_FIELDS}
    return Row(location, str(_get_field(fields, "title") or ""), _get_field(fields, "text") or "", fields)


def read_rows(path: Path) -> Iterator[Row]:
    file_name = get_display_name(path)
    for line_number, line in enumerate(read_json_lines(path), 1):
        if line and not line.isspace():
            yield parse_row(line, f"{file_name}, line {line_number}")


def remove_guessed_topics(topics: Iterable[str], guessed_topics: Iterable[str]) -> list[str]:
    """Return `topics` without `guessed_topics`, which only a model assigned."""

    def fold_label(label: str) -> str:
        return unicodedata.normalize("NFC", label.strip()).casefold()

    excluded_labels = set(map(fold_label, guessed_topics))
    return [label for label in topics if not excluded_labels or fold_label(label) not in excluded_labels]


def print_rows(rows: Iterable[object]) -> None:
    encoder = msgspec.json.Encoder()
    for row in rows:
        sys.stdout.buffer.write(encoder.encode(row) + b"\n")
