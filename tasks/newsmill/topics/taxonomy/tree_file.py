"""Reading, validation and formatting of the user-editable tree table, which has one topic per row."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from newsmill.errors import NewsmillError
from newsmill.formats.tables import Row, Table, read_table
from newsmill.topics.taxonomy.tree import Topic, Tree, fold_phrase

MAX_DEPTH = 4
MAX_TOPICS = 5000
_KEY = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")
_IPTC = re.compile(r"(?:.*medtop:|.*/mediatopic/)?(\d{7,8})", re.IGNORECASE)
_FIXED_COLUMNS = ("key", "parent", "iptc")
_LANGUAGE_COLUMN = re.compile(r"(?:name|keywords)_[a-z]{2,3}")
_HEADINGS = {
    *_FIXED_COLUMNS,
    *map("".join, product(("name_", "keywords_"), ascii_lowercase, ascii_lowercase)),
}


def format_tree_rows(tree: Tree) -> Iterator[list[str]]:
    yield [
        *_FIXED_COLUMNS,
        *(f"{column_type}_{language}" for column_type in ("name", "keywords") for language in tree.languages),
    ]
    for topic in tree.topics.values():
        names = [topic.names.get(language, "") for language in tree.languages]
        keywords = ["; ".join(topic.keywords.get(language, ())) for language in tree.languages]
        yield [topic.key, topic.parent or "", topic.iptc or "", *names, *keywords]


def read_tree(path: Path) -> Tree:
    """Read and validate the tree table at `path`. Rows may be in any order."""
    table = read_table(path, _HEADINGS)
    columns = _parse_columns(table)
    if not 0 < len(table.rows) <= MAX_TOPICS:
        raise NewsmillError(f"{table.name} has {len(table.rows):,} topics, but a tree needs 1 to {MAX_TOPICS:,}.")
    topics: dict[str, Topic] = {}
    line_numbers: dict[str, int] = {}
    try:
        for row in table.rows:
            topic = _parse_topic(row, columns)
            if topic.key in topics:
                raise _RowError(
                    row.line_number, f'the key "{topic.key}" is already on line {line_numbers[topic.key]}. Change one.'
                )
            topics[topic.key], line_numbers[topic.key] = topic, row.line_number
        _check_parents(topics, line_numbers)
        _check_keywords(topics, line_numbers)
    except _RowError as error:
        raise NewsmillError(f"{table.name}, line {error.args[0]}: {error.args[1]}") from None
    return Tree(topics.values())


class _RowError(Exception):
    """A validation error whose arguments are the line number and the message."""


def _parse_columns(table: Table) -> list[str]:
    columns = [re.sub(r"[\s-]+", "_", heading) for heading in table.header]
    if "key" not in columns or "parent" not in columns:
        raise NewsmillError(
            f"{table.name} has no header with the columns key and parent. Start from `newsmill tree export`."
        )
    for column in filter(None, columns):
        if column.endswith("_cz"):
            raise NewsmillError(f'{table.name} has the column "{column}", but the code for Czech is "cs".')
        if column.startswith(("name", "keyword")) and not _LANGUAGE_COLUMN.fullmatch(column):
            raise NewsmillError(
                f'{table.name} has the unknown column "{column}". Name it with its language, as name_cs or keywords_cs.'
            )
        if columns.count(column) > 1:
            raise NewsmillError(f'{table.name} has the column "{column}" twice. Merge the two columns.')
    return columns


def _parse_topic(row: Row, columns: list[str]) -> Topic:
    if len(row.cells) > len(columns):
        raise _RowError(
            row.line_number, "the row has more cells than the header. Put quotes around a list of keywords."
        )
    topic = Topic.from_cells({column: " ".join(filter(None, cell.replace("\xa0", " ").split(" ")))
                              for column, cell in zip(columns, row.cells, strict=True)})  # fmt: skip
    if not _KEY.fullmatch(topic.key) or len(topic.key) > 100:
        raise _RowError(
            row.line_number,
            f'"{topic.key[:100]}" is not a valid key. Use letters, digits and hyphens, as in "ice-hockey".',
        )
    code = _IPTC.fullmatch(topic.iptc or "")
    if topic.iptc and not code:
        raise _RowError(row.line_number, f'"{topic.iptc}" is not an IPTC code such as medtop:15000000.')
    return replace(
        topic,
        key=topic.key.lower(),
        parent=topic.parent and topic.parent.lower(),
        iptc=f"medtop:{code[1]:0>8}" if code else None,  # A spreadsheet drops a bare code's leading zero.
    )


def _check_parents(topics: Mapping[str, Topic], line_numbers: Mapping[str, int]) -> None:
    for key, topic in topics.items():
        if topic.parent and topic.parent not in topics:
            suggestions = get_close_matches(topic.parent[:100], topics.keys() - {key}, n=1, cutoff=0.75)
            hint = f'Did you mean "{suggestions[0]}"?' if suggestions else "Give another topic's key, or none."
            raise _RowError(line_numbers[key], f'"{key}" has the unknown parent "{topic.parent}". {hint}')
    for key in topics:
        path = [key]
        while parent := topics[path[-1]].parent:
            if parent in path:
                raise _RowError(line_numbers[parent], f'"{parent}" is its own ancestor. Change its parent.')
            path.append(parent)
        if len(path) > MAX_DEPTH:
            raise _RowError(
                line_numbers[key], f'"{key}" is {len(path)} levels deep, but the maximum is {MAX_DEPTH}. Move it up.'
            )


def _check_keywords(topics: Mapping[str, Topic], line_numbers: Mapping[str, int]) -> None:
    key_by_phrase: dict[tuple[str, str], str] = {}
    for key, topic in topics.items():
        for language in sorted({*topic.names, *topic.keywords}):
            for phrase in topic.get_phrases(language):
                if (existing_key := key_by_phrase.setdefault((language, fold_phrase(phrase)), key)) != key:
                    raise _RowError(
                        line_numbers[key],
                        f'"{phrase}" ({language}) also belongs to "{existing_key}" '
                        f"on line {line_numbers[existing_key]}. Keep it under one topic.",
                    )
