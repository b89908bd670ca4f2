"""Reading and writing of delimited tables that are compatible with spreadsheets."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.formats.text_files import decode_blocks, get_display_name, open_bytes

MAX_TABLE_BYTES = 64 << 20
_DELIMITERS = "\t;,|"
_SAMPLE_ROW_COUNT = 200
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DELIMITER_HINT = re.compile(r'"?sep=(.)"?[\t;,]*(?=[\r\n])', re.IGNORECASE)
# Cells that a spreadsheet would evaluate as a formula or convert to a number, a date or a boolean.
_NON_TEXT_CELL = re.compile(r"'*(?:[=+\-@]|\d[\d\s.,:/%eE+-]*$|(?i:true|false)$)")


@dataclass(frozen=True, slots=True)
class Row:
    line_number: int
    cells: tuple[str, ...]  # Trimmed, and at least as many as the header has.


@dataclass(frozen=True, slots=True)
class Table:
    name: str  # For error messages.
    header: tuple[str, ...]  # In lower case; empty if the file has none.
    rows: list[Row]  # The non-empty rows below the header.
    title_rows: Sequence[Row] = ()  # If there is no header, the leading rows that were classified as titles.


def read_table(path: Path, headings: Collection[str] = ()) -> Table:
    """Read the table at `path`, with any delimiter and line endings, in any supported encoding.

    The header is the first row in which two cells, or the only cell, are among the lower-case `headings`; rows above it
    are titles. Without a header, titles are the leading single-cell rows of a table that is mostly wider.
    """
    name, text = get_display_name(path), read_text(path)
    if hint := _DELIMITER_HINT.match(text):
        delimiter, text = hint[1], text[hint.end() :]
    else:
        delimiter = _detect_table_delimiter(text, headings)
    rows = list(_parse_rows(text, delimiter, name))
    if (header_index := _find_header(rows, headings)) is None:
        data_rows = _remove_title_rows(rows)
        return Table(name, (), data_rows, rows[: len(rows) - len(data_rows)])
    header = tuple(cell.lower() for cell in rows[header_index].cells)
    padded_rows = (
        Row(row.line_number, row.cells + ("",) * (len(header) - len(row.cells))) for row in rows[header_index + 1 :]
    )
    return Table(name, header, list(padded_rows))


def read_text(path: Path) -> str:
    """Return the decoded NFC text of the file at `path`, which must not exceed `MAX_TABLE_BYTES`."""
    with open_bytes(path) as file:
        data = file.read(MAX_TABLE_BYTES + 1)
        if len(data) > MAX_TABLE_BYTES:
            raise NewsmillError(
                f"{get_display_name(path)} is larger than {MAX_TABLE_BYTES >> 20} MB, the limit for a table."
            )
        if data.startswith(_WORKBOOK_SIGNATURES):
            raise NewsmillError(f"{get_display_name(path)} is a workbook or an archive. Save the sheet as CSV.")
        return "".join(decode_blocks(io.BytesIO(data), data))


def _parse_rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for raw_cells in reader:
            cells = [_unescape_cell(cell.strip()) for cell in raw_cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line_number, tuple(cells))
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise NewsmillError(f"{name}, line {line_number}: cannot parse the row ({error}). Check its quotes.") from error


def detect_line_delimiter(lines: Sequence[str], candidates: Iterable[str]) -> str | None:
    """Return the first of `candidates` that occurs in more than half of `lines`, or None.

    This is for lists that need not be tables, so it parses no quotes and expects no header.
    """
    return next(
        (candidate for candidate in candidates if 2 * sum(candidate in line for line in lines) > len(lines)), None
    )


def _detect_table_delimiter(text: str, headings: Collection[str]) -> str:
    return max(_DELIMITERS, key=lambda candidate: _score_delimiter(text, candidate, headings))


def _score_delimiter(text: str, delimiter: str, headings: Collection[str]) -> tuple[int, int]:
    """Return the number of `headings` found and of rows split when the first rows are parsed with `delimiter`."""
    rows: list[Row] = []
    try:
        for row in islice(_parse_rows(text, delimiter, ""), _SAMPLE_ROW_COUNT):
            rows.append(row)  # noqa: PERF402  Keeps the rows before a parse error.
    except NewsmillError:
        pass
    header_index = _find_header(rows, headings)
    heading_count = 0 if header_index is None else sum(cell.lower() in headings for cell in rows[header_index].cells)
    return heading_count, sum(len(row.cells) > 1 for row in rows)


def _find_header(rows: Sequence[Row], headings: Collection[str]) -> int | None:
    sample = rows[:_SAMPLE_ROW_COUNT]
    heading_counts = [sum(cell.lower() in headings for cell in row.cells) for row in sample]
    if any(heading_count > 1 for heading_count in heading_counts):
        return next(index for index, heading_count in enumerate(heading_counts) if heading_count > 1)
    return next((index for index, row in enumerate(sample) if heading_counts[index] and len(row.cells) == 1), None)


def _remove_title_rows(rows: list[Row]) -> list[Row]:
    multi_cell_counts = Counter(sum(map(bool, row.cells)) > 1 for row in rows)
    if not multi_cell_counts[True]:
        return rows
    first_index = next(index for index, row in enumerate(rows) if sum(map(bool, row.cells)) > 1)
    return rows[first_index:] if multi_cell_counts[True] > multi_cell_counts[False] - first_index else rows


def _unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NON_TEXT_CELL.match(cell) else cell


def format_table(rows: Iterable[Sequence[str]], delimiter: str = ",") -> bytes:
    """Serialise `rows` so that a spreadsheet treats every cell as text and `read_table` returns the same cells."""
    buffer = io.StringIO()
    escaped_rows = (
        [f"'{cell}" if _NON_TEXT_CELL.match(cell) else cell for cell in map(str.strip, row)] for row in rows
    )
    # Quoting keeps each cell intact in a spreadsheet that also splits at other delimiters.
    csv.writer(buffer, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(escaped_rows)
    return buffer.getvalue().encode("utf-8-sig")  # Excel needs the byte-order mark to detect UTF-8.


def write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Write `rows` to `path`, tab-delimited if its suffix is `.tsv`, or to standard output if it is `-`."""
    data = format_table(rows, "\t" if path.suffix.lower() == ".tsv" else ",")
    if str(path) == "-":
        sys.stdout.buffer.write(data)
    else:
        path.write_bytes(data)
