"""Substitution tables for typos, preferred spellings and multiword units."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.formats.tables import Row, Table, read_table
from newsmill.languages import SPOKEN_LANGUAGES
from newsmill.languages.orthography import parse_word_set
from newsmill.languages.resources import get_resource_path
from newsmill.normalise.characters import fold_characters
from newsmill.normalise.tokens import tokenise
from newsmill.normalise.word_scanning import PhraseFilter

type Entries = Mapping[str, str]  # Maps written forms to spoken forms.

HEADER = ("written", "spoken")
MAX_TOKENS = 12
_FORMAT_VERSION = 1
_WRITTEN_COLUMN_NAMES = parse_word_set("""
    written from source wrong typo original word find old input psáno chybně špatně chyba překlep původní slovo
    írott hibás eredeti szó
""")
_SPOKEN_COLUMN_NAMES = parse_word_set("""
    spoken to target right correct replacement replace new output mluveno správně oprava náhrada nové výslovnost
    kiejtett helyes javított csere kiejtés
""")


def _capitalise_first_letter(word: str) -> str:
    return word[0].upper() + word[1:]


class Vocabulary:
    """Substitutes `entries`, each of which matches verbatim or with its first letter capitalised."""

    def __init__(self, entries: Entries, language: str) -> None:
        self._replacements: dict[tuple[str, ...], str] = {}
        # Keyed by an entry's only token, or its first two.
        self._max_token_counts: dict[str | tuple[str, str], int] = {}
        for written_form, spoken_form in entries.items():
            tokens = tuple(map(sys.intern, tokenise(written_form, language)))
            self._replacements[tokens] = spoken_form
            for first_token in {tokens[0], sys.intern(_capitalise_first_letter(tokens[0]))}:
                prefix = first_token if len(tokens) == 1 else (first_token, tokens[1])
                self._max_token_counts[prefix] = max(len(tokens), self._max_token_counts.get(prefix, 0))
        phrases = list(map(" ".join, self._replacements))
        self._language, self._filter = language, PhraseFilter([*phrases, *map(_capitalise_first_letter, phrases)])

    def _find_replacement(self, tokens: list[str], start: int, end: int) -> str | None:
        first_token, *other_tokens = tokens[start:end]
        if spoken_form := self._replacements.get((first_token, *other_tokens)):
            return spoken_form
        spoken_form = self._replacements.get((first_token[0].lower() + first_token[1:], *other_tokens))
        is_mid_sentence = start and tokens[start - 1][-1].isalnum()
        return _capitalise_first_letter(spoken_form) if spoken_form and is_mid_sentence else spoken_form

    def _find_matches(self, tokens: list[str]) -> Iterator[tuple[int, int, str]]:
        """Yield the start index, end index and replacement of each leftmost longest match in `tokens`."""
        next_start, max_token_counts = 0, self._max_token_counts
        for start, pair in enumerate(pairwise([*tokens, ""])):
            if (pair in max_token_counts or pair[0] in max_token_counts) and start >= next_start:
                for end in range(min(start + max_token_counts.get(pair, 1), len(tokens)), start, -1):
                    if spoken_form := self._find_replacement(tokens, start, end):
                        yield start, end, spoken_form
                        next_start = end
                        break

    def substitute(self, sentences: Sequence[str]) -> list[tuple[str, bool]]:
        """Return each of `sentences` after substitution, and whether its first word was replaced."""
        candidate_indices = self._filter.find_candidates(sentences)
        return [
            self._substitute_sentence(sentence) if index in candidate_indices else (sentence, False)
            for index, sentence in enumerate(sentences)
        ]

    def _substitute_sentence(self, sentence: str) -> tuple[str, bool]:
        tokens = tokenise(sentence, self._language)
        segments: list[str] = []
        consumed_offset = offset = next_token_index = 0
        for start, end, spoken_form in self._find_matches(tokens):
            for index in range(next_token_index, end):
                offset = sentence.index(tokens[index], offset)
                if index == start:
                    segments += sentence[consumed_offset:offset], spoken_form
                offset += len(tokens[index])
            consumed_offset, next_token_index = offset, end
        return "".join([*segments, sentence[consumed_offset:]]), bool(segments) and not any(
            map(str.isalnum, segments[0])
        )


def _find_columns(table: Table) -> tuple[int, int]:
    written_index = next((index for index, name in enumerate(table.header) if name in _WRITTEN_COLUMN_NAMES), None)
    spoken_index = next((index for index, name in enumerate(table.header) if name in _SPOKEN_COLUMN_NAMES), None)
    if table.header and written_index is None:
        raise NewsmillError(f'{table.name} has no column "written". Add it beside "{table.header[spoken_index or 0]}".')
    if written_index is None:  # There is no header, so skip any empty leading columns.
        written_index = min(
            (next(index for index, cell in enumerate(row.cells) if cell) for row in table.rows), default=0
        )
    return written_index, written_index + 1 if spoken_index is None else spoken_index


def _reject_ambiguous_title(table: Table) -> None:
    """Raise if a multiword title directly precedes the entries of `table`, since it could be a multiword unit."""
    if (
        table.title_rows
        and (title := table.title_rows[-1]).line_number + 1 == table.rows[0].line_number
        and " " in title.cells[-1]
    ):
        raise NewsmillError(
            f'{table.name}, line {title.line_number}: "{title.cells[-1]}" could be a title or a multiword unit. '
            'Put a row with the headings "written" and "spoken" above the first entry.'
        )


def _parse_entry(row: Row, columns: tuple[int, int], location: str) -> tuple[str, str]:
    written_form, spoken_form = (row.cells[index] if index < len(row.cells) else "" for index in columns)
    written_form = " ".join(fold_characters(written_form).split())
    if not written_form:
        raise NewsmillError(f"{location}: the written form is empty. Fill it in or delete the row.")
    spoken_form = " ".join("_".join(map(fold_characters, spoken_form.split("_"))).split())
    if spoken_form and not any(map(str.isalnum, spoken_form)):
        raise NewsmillError(f"{location}: the spoken form has no word. Fill it in or delete the row.")
    return written_form, spoken_form or written_form.replace(" ", "_")


def read_entries(path: Path, language: str) -> dict[str, str]:
    """Read a table of written and spoken forms. A row without a spoken form is a multiword unit."""
    table = read_table(path, _WRITTEN_COLUMN_NAMES | _SPOKEN_COLUMN_NAMES)
    _reject_ambiguous_title(table)
    columns, entries = _find_columns(table), {}
    first_occurrences: dict[tuple[str, ...], tuple[int, str]] = {}
    for row in table.rows:
        location = f"{table.name}, line {row.line_number}"
        written_form, spoken_form = _parse_entry(row, columns, location)
        tokens = tuple(tokenise(written_form, language))
        if len(tokens) > MAX_TOKENS:
            raise NewsmillError(f"{location}: the written form has more than {MAX_TOKENS} tokens. Shorten it.")
        first_line, first_spoken_form = first_occurrences.setdefault(tokens, (row.line_number, spoken_form))
        if first_spoken_form != spoken_form:
            raise NewsmillError(
                f'{table.name}, lines {first_line} and {row.line_number}: "{written_form}" becomes both '
                f'"{first_spoken_form}" and "{spoken_form}". Delete one of the two rows.'
            )
        if first_line == row.line_number:
            entries[written_form] = spoken_form
    if not entries and not table.header:
        raise NewsmillError(f"{table.name} has no rows. A table needs the columns written and spoken.")
    return entries


def load_starter_entries(language: str) -> dict[str, str]:
    if language not in SPOKEN_LANGUAGES:
        return {}
    lines = get_resource_path(language, "vocabulary.tsv").read_text("utf-8").splitlines()
    return {written_form: spoken_form for written_form, _, spoken_form in (line.partition("\t") for line in lines[1:])}


@cache
def get_starter_vocabulary(language: str) -> Vocabulary:
    return Vocabulary(load_starter_entries(language), language)


def pack_entries(entries: Entries) -> bytes:
    """Serialise `entries` to bytes that do not depend on their order."""
    return json.dumps({"format": _FORMAT_VERSION, "entries": entries}, ensure_ascii=False, sort_keys=True).encode()


def unpack_entries(data: bytes) -> dict[str, str]:
    payload = json.loads(data)
    if payload["format"] > _FORMAT_VERSION:
        raise NewsmillError(
            f"The stored vocabulary has format {payload['format']}, but this release reads at most {_FORMAT_VERSION}. "
            "Upgrade newsmill to use it."
        )
    entries: dict[str, str] = payload["entries"]
    return entries
