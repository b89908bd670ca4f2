"""Reads CoNLL files, with tags or without, and the XML of the Czech Named Entity Corpus."""

import re
from collections.abc import Iterable, Iterator
from itertools import batched, chain, dropwhile, groupby, islice, starmap
from pathlib import Path
from xml.etree import ElementTree

from newsmill.entities.tags import Span, TaggedSentence, decode_spans, encode_iob2
from newsmill.errors import NewsmillError
from newsmill.formats.text_files import get_display_name, read_lines

DOCUMENT_START = "-DOCSTART-"
MAX_SENTENCE_TOKENS = 10_000
_MAX_DOCUMENT_SENTENCES = 100  # A longer document, or a file without document markers, is split.
_MAX_CLASS_COUNT = 50
_TAG = re.compile(r"O|[BIES]-\w[\w.-]*", re.IGNORECASE)
_TAGGED_LINE = re.compile(r"([\t ;,])(?:O|[BIES]-\w+)\s*$", re.IGNORECASE)
_QUOTED_FIELD = re.compile(r'"((?:[^"]|"")+)"[,;]')
_COLUMNS_HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
_ENTITY_COLUMN = re.compile(r"(?:\w+:)?NER?")
_CNEC_CLASSES = {"p": "PER", "P": "PER", "i": "ORG", "g": "LOC", "o": "MISC", "m": "MISC"}
# E-mail and web addresses, units, currencies, names of peoples and academic titles are not entities.
_CNEC_EXCEPTIONS = {"mn": "ORG", "ms": "ORG"} | dict.fromkeys(("me", "mi", "oe", "om", "pc", "pd"))


def _detect_separator(lines: list[str]) -> str:
    """Return the most frequent character before the tag in `lines`, or a tab if most lines have no tag."""
    separators = [match[1] for line in lines if (match := _TAGGED_LINE.search(line[-100:]))]
    return (
        max(sorted(set(separators)), key=separators.count)
        if 2 * len(separators) >= sum(map(bool, lines)) and separators
        else "\t"
    )


def _read_blocks(lines: Iterator[str], source_name: str) -> Iterator[tuple[int, list[str], str]]:
    """Yield each block of non-empty lines, with its first line number and the file's separator."""
    first_lines = list(islice(lines, 50))
    separator, line_number = _detect_separator(first_lines), 1
    stripped_lines: Iterator[str] = map(str.strip, chain(first_lines, lines))
    if separator in ",;":  # A spreadsheet saves an empty row as its separators.
        stripped_lines = (line if line.strip(separator) else "" for line in stripped_lines)
    for has_text, line_group in groupby(stripped_lines, bool):
        block = list(islice(line_group, MAX_SENTENCE_TOKENS + 1))
        if not has_text:
            line_number += len(block) + sum(1 for _ in line_group)
            continue
        if len(block) > MAX_SENTENCE_TOKENS:
            raise NewsmillError(
                f"{source_name}, line {line_number}: the sentence exceeds {MAX_SENTENCE_TOKENS:,} tokens. "
                "Separate sentences with empty lines."
            )
        rows = list(dropwhile(_is_comment, block)) if block[0][0] == "#" else block
        if rows:
            yield line_number + len(block) - len(rows), rows, separator
        line_number += len(block)


def _is_comment(line: str) -> bool:
    return line.startswith("# ") and not _TAGGED_LINE.search(line[-100:])


def _parse_token(line: str, separator: str) -> str:
    """Return the first column of `line`. It may equal `separator`, or be quoted by a spreadsheet."""
    if separator in ",;" and (match := _QUOTED_FIELD.match(line)):
        return match[1].replace('""', '"')
    if line.startswith('""""\t'):
        return '"'
    return (line[0] + line[1:].partition(separator)[0]).rstrip()


def read_tokens(path: Path) -> Iterator[list[str]]:
    source_name = get_display_name(path)
    for _, lines, separator in _read_blocks(
        _select_named_columns(read_lines(path), source_name, needs_tags=False), source_name
    ):
        yield [_parse_token(line, separator) for line in lines] if separator in "".join(lines) else lines


def group_documents(sentences: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    """Group `sentences` into documents. A -DOCSTART- line is a boundary, and is yielded as its own document."""
    for _, sentence_group in groupby(sentences, lambda tokens: tokens[0] == DOCUMENT_START):
        yield from batched(sentence_group, _MAX_DOCUMENT_SENTENCES)


def _select_named_columns(lines: Iterator[str], source_name: str, needs_tags: bool) -> Iterator[str]:
    """Return `lines`, reduced to the token and its entity tag if a CoNLL-U Plus header names the columns."""
    first_lines = list(islice(lines, 1))
    if not (header := _COLUMNS_HEADER.match("".join(first_lines))):
        return chain(first_lines, lines)
    names = header[1].upper().split()
    tag_names = [name for name in names if _ENTITY_COLUMN.fullmatch(name)]
    if "FORM" not in names or (needs_tags and not tag_names):
        raise NewsmillError(
            f"{source_name}, line 1: global.columns must name FORM and an entity column, such as CONLL:NER."
        )
    indices = [names.index(name) for name in ("FORM", *tag_names[:needs_tags])]

    def select_columns(line_number: int, line: str) -> str:
        fields = line.strip().split("\t")
        if not line.strip() or (line.startswith("#") and len(fields) == 1):
            return ""
        if len(fields) <= max(indices):
            raise NewsmillError(
                f"{source_name}, line {line_number}: expected {len(names)} columns, but found {len(fields)}."
            )
        return "\t".join(fields[index] for index in indices)

    return starmap(select_columns, enumerate(chain(first_lines, lines), 1))


def _read_conll(lines: Iterator[str], source_name: str) -> Iterator[TaggedSentence]:
    normalised_tags: dict[str, str] = {}
    for first_line_number, block, separator in _read_blocks(
        _select_named_columns(lines, source_name, needs_tags=True), source_name
    ):
        tokens, tags = [], []
        for line_number, line in enumerate(block, first_line_number):
            leading_columns, _, tag = line.rpartition(separator)
            if not leading_columns and line != DOCUMENT_START:
                raise NewsmillError(
                    f"{source_name}, line {line_number}: expected a token, a tab and a tag, but found {line[:40]!r}."
                )
            if tag not in normalised_tags:
                if leading_columns and not _TAG.fullmatch(tag.strip()):
                    raise NewsmillError(
                        f"{source_name}, line {line_number}: {tag[:40]!r} is not a tag such as O, B-PER or I-PER."
                    )
                normalised_tags[tag] = tag.strip().upper() if leading_columns else "O"
            tokens.append(_parse_token(line, separator))
            tags.append(normalised_tags[tag])
        yield TaggedSentence(tokens, encode_iob2(decode_spans(tags), len(tags)))


def _collect_spans(element: ElementTree.Element, tokens: list[str], spans: list[Span]) -> None:
    """Append to `tokens` and the outermost entities to `spans`. Postal addresses, times and references are not
    entities, but may contain some.
    """
    tokens += (element.text or "").split()
    for child in element:
        type_code, start = child.get("type", ""), len(tokens)
        kind = _CNEC_EXCEPTIONS.get(type_code, _CNEC_CLASSES.get(type_code[:1]))
        _collect_spans(child, tokens, [] if kind else spans)
        if kind and len(tokens) > start:
            spans.append(Span(start, len(tokens), kind))
        tokens += (child.tail or "").split()


def _read_cnec(lines: Iterable[str], source_name: str) -> Iterator[TaggedSentence]:
    for line_number, line in enumerate(lines, 1):
        tokens: list[str] = []
        spans: list[Span] = []
        try:
            _collect_spans(
                ElementTree.fromstring("<s>" + re.sub(r"<\?xml[^<>]*>|</?doc>", "", line) + "</s>"), tokens, spans
            )
        except (ElementTree.ParseError, RecursionError) as error:
            cause = str(error).partition(":")[0]
            raise NewsmillError(
                f"{source_name}, line {line_number}: {cause}. Expected CNEC XML with one sentence per line."
            ) from error
        if tokens:
            yield TaggedSentence(tokens, encode_iob2(spans, len(tokens)))


def read_tagged_sentences(paths: Iterable[Path]) -> list[TaggedSentence]:
    sentences: list[TaggedSentence] = []
    for path in paths:
        lines = read_lines(path)
        first_lines = list(islice(lines, 5))
        read_sentences = _read_cnec if "".join(first_lines).lstrip().startswith(("<?xml", "<doc>")) else _read_conll
        file_sentences = list(read_sentences(chain(first_lines, lines), get_display_name(path)))
        kinds = {tag[2:] for sentence in file_sentences for tag in sentence.tags} - {""}
        if not 0 < len(kinds) <= _MAX_CLASS_COUNT:
            raise NewsmillError(
                f"{get_display_name(path)} has {len(kinds)} entity classes. "
                f"Expected 1 to {_MAX_CLASS_COUNT}, in tags such as B-PER."
            )
        sentences += file_sentences
    return sentences
