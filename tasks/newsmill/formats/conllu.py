"""Reads CoNLL-U and writes it back with a new LEMMA column."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from newsmill.errors import NewsmillError

FORM_COLUMN, LEMMA_COLUMN = 1, 2
MAX_SENTENCE_LINES = 100_000
_COLUMN_COUNT = 10
_FREE_TREEBANKS = {"Czech-CAC", "Czech-CLTT", "Czech-Poetry"}  # CC BY-SA. The others forbid commercial use.
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")
_WORD_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}")


@dataclass(slots=True)
class Block:
    """A sentence's lines, each split into columns. `words` excludes comments, token ranges and empty nodes."""

    lines: list[list[str]] = field(default_factory=list)
    words: list[list[str]] = field(default_factory=list)

    @property
    def forms(self) -> list[str]:
        return [columns[FORM_COLUMN] for columns in self.words]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The (form, lemma) pair of each word that has a lemma."""
        pairs = ((columns[FORM_COLUMN].strip(), columns[LEMMA_COLUMN].strip()) for columns in self.words)
        return [(form, lemma) for form, lemma in pairs if lemma not in ("", "_") or form == lemma]

    @property
    def treebanks(self) -> set[str]:
        """The names in the `# treebank` comments."""
        return {line[0].split()[-1] for line in self.lines if line[0].startswith("# treebank")}

    @property
    def is_freely_licensed(self) -> bool:
        """Whether a shipped model may be trained on the sentence, as far as its comments tell."""
        return self.treebanks <= _FREE_TREEBANKS

    def format_with_lemmas(self, lemmas: Iterable[str]) -> str:
        for columns, lemma in zip(self.words, lemmas, strict=True):
            columns[LEMMA_COLUMN] = lemma
        return "".join("\t".join(columns) + "\n" for columns in self.lines)


def is_conllu(first_lines: Iterable[str]) -> bool:
    line = next((line for line in first_lines if line.strip() and not line.startswith("#")), "")
    return _WORD_LINE.fullmatch(line.strip()) is not None


def _find_column_error(columns: list[str]) -> str | None:
    if len(columns) != _COLUMN_COUNT:
        return f"expected {_COLUMN_COUNT} tab-separated CoNLL-U columns, but found {len(columns)}"
    if not (columns[0].isdecimal() or _RANGE_OR_EMPTY_NODE.fullmatch(columns[0])):
        return f"the ID column must be a word index, but is {columns[0][:20]!r}"
    return None if columns[FORM_COLUMN].strip() else "the FORM column is empty"


def read_blocks(lines: Iterable[str], source_name: str) -> Iterator[Block]:
    block = Block()
    for line_number, line in enumerate(lines, 1):
        text = line.strip()
        if not text:
            block.lines.append([""])
            yield block
            block = Block()
        elif text[0] == "#":
            block.lines.append([line])
        else:
            columns = line.strip(" ").split("\t")
            if len(columns) > _COLUMN_COUNT and not "".join(columns[_COLUMN_COUNT:]).strip():
                del columns[_COLUMN_COUNT:]
            if error_message := _find_column_error(columns):
                raise NewsmillError(f"{source_name}, line {line_number}: {error_message}.")
            block.lines.append(columns)
            if columns[0].isdecimal():
                block.words.append(columns)
        if len(block.lines) > MAX_SENTENCE_LINES:
            raise NewsmillError(
                f"{source_name}, line {line_number}: the sentence exceeds {MAX_SENTENCE_LINES:,} lines. "
                "Separate sentences with empty lines."
            )
    if block.lines:
        yield block
