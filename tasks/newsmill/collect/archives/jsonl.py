"""Conversion of JSON Lines with pre-extracted text to pages."""

import io
import json
import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime, timedelta
from hashlib import sha256

import msgspec

from newsmill.errors import NewsmillError
from newsmill.formats.jsonlines import parse_fields
from newsmill.formats.limits import MAX_PAGE_BYTES, MB
from newsmill.records import Page, Rejected

CONTENT_TYPE = "application/json"
_PLACEHOLDER_URL = re.compile(r"\W*+(?:n/?a|nan|none|null|unknown|undefined)?\W*+", re.IGNORECASE)


def read_jsonl_pages(stream: io.BufferedReader, file_name: str, modified_at: datetime) -> Iterator[Page | Rejected]:
    """Yield a page for each valid line. The first invalid line raises only at the end, so no valid line is lost."""
    encoding = json.detect_encoding(stream.peek(4)[:4])
    line_number, invalid_count, first_error = 0, 0, ""
    with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as lines:
        while line := lines.readline(MAX_PAGE_BYTES + 1):
            line_number += 1
            if len(line) > MAX_PAGE_BYTES:
                while line and not line.endswith("\n"):
                    line = lines.readline(MB)
                yield Rejected("too large")
            elif not line.isspace():
                try:
                    # If two lines have the same URL, the later one must become the current revision.
                    yield _parse_line(
                        line, f"{file_name}, line {line_number}", modified_at + timedelta(microseconds=line_number - 1)
                    )
                except NewsmillError as error:
                    invalid_count, first_error = invalid_count + 1, first_error or str(error)
                    yield Rejected("bad line")
    if invalid_count:
        raise NewsmillError(
            first_error + (f" {invalid_count:,} lines in total could not be read." if invalid_count > 1 else "")
        )


def _parse_line(line: str, location: str, modified_at: datetime) -> Page:
    try:
        # Concatenated files have a byte-order mark at each boundary.
        raw_fields = parse_fields(line.removeprefix("\ufeff").encode(), location)
    except UnicodeEncodeError:
        raise NewsmillError(f"{location}: this is not Unicode text. Save the file as UTF-8.") from None
    fields = {key.strip().lower(): value for key, value in raw_fields.items()}
    url = fields.get("url")
    if not isinstance(url, str) or _PLACEHOLDER_URL.fullmatch(url):
        words = unicodedata.normalize("NFC", f"{fields.get('title') or ''} {fields['text'] or ''}").split()
        url = f"urn:newsmill:{sha256(' '.join(words).encode()).hexdigest()[:32]}"
    return Page(url.strip(), modified_at, CONTENT_TYPE, msgspec.json.encode(fields))
