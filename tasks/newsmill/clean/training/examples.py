"""Training examples: pages labelled from their gold annotations."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from newsmill.clean.forest import FloatArray
from newsmill.clean.parsed_page import ParsedPage, parse_page
from newsmill.clean.selection import remove_duplicate_blocks
from newsmill.formats.text_files import read_lines
from newsmill.records import Page, Rejected

type Annotation = dict[str, Any]
type Mask = NDArray[np.bool_]
_SNIPPET_WEIGHT, _DUPLICATE_WEIGHT = 0.06, 0.05


@dataclass(frozen=True, slots=True)
class Example:
    site: str
    parsed_page: ParsedPage
    is_listing: bool
    is_text: Mask
    weights: FloatArray  # Zero for blocks that the annotation does not cover.
    is_variant: bool = False


def read_annotated_pages(
    directory: Path, read_pages: Callable[[Path], Iterable[Page]]
) -> Iterator[tuple[Page, Annotation]]:
    """Yield the pages of each `NAME.warc.gz` in `directory`, paired with the lines of `NAME.gold.jsonl.gz`.

    `read_pages` reads one archive. It is a parameter because this package must not import `newsmill.collect`.
    """
    for archive in sorted(directory.glob("*.warc.gz")):
        annotation_lines = read_lines(archive.with_name(archive.name.replace(".warc.", ".gold.jsonl.")))
        yield from zip(read_pages(archive), map(json.loads, annotation_lines), strict=True)


def get_site_name(url: str) -> str:
    """Return the publisher's name in `url`, which is the same for all its subdomains."""
    *names, _ = ["", *(urlsplit(url).hostname or url).split(".")]
    return names[-2] if names[-1] in ("co", "com", "org", "gov", "ac", "net") else names[-1]


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.replace("\xad", ""))


def build_ngrams(sequence: list[str], length: int) -> list[tuple[str, ...]]:
    return list(zip(*(sequence[start:] for start in range(length)), strict=False))


def label_by_text(lines: list[list[str]], text: str) -> tuple[Mask, FloatArray]:
    expected_words = split_words(text)
    expected_ngrams = set(build_ngrams(expected_words, 4))
    expected_lines = {tuple(split_words(line)) for line in text.split("\n")}
    is_text = np.array(
        [
            len(line) > 3 and 2 * sum(ngram in expected_ngrams for ngram in build_ngrams(line, 4)) > len(line) - 3
            for line in lines
        ]
    )
    # A short line can match by chance, so it must also be near other article text.
    is_near_text = np.convolve(is_text, np.ones(9))[4:-4] > 0
    is_text |= is_near_text & np.array([0 < len(line) <= 3 and tuple(line) in expected_lines for line in lines])
    # Table cells are too short to match individually, but match in sequence.
    is_match = np.array([ngram in expected_ngrams for ngram in build_ngrams([*chain(*lines), "", "", ""], 4)] + [False])
    coverage_sums = np.concatenate([[0], (np.convolve(is_match, np.ones(4)) > 0).cumsum()])
    word_counts = np.array(list(map(len, lines)))
    is_text |= (
        (word_counts > 0)
        & (word_counts <= 3)
        & (coverage_sums[word_counts.cumsum()] - coverage_sums[word_counts.cumsum() - word_counts] == word_counts)
    )
    # Pages have equal weight, which is divided among their blocks by word count.
    sizes = np.array([min(len(line), 120) + 4 for line in lines], np.float32)
    return is_text, (sizes / max(len(expected_words), 300)).astype(np.float32)


def _label_by_snippets(
    parsed_page: ParsedPage, lines: list[list[str]], annotation: Annotation
) -> tuple[Mask, FloatArray]:
    line_texts = [" ".join(line) for line in lines]

    def match_snippets(key: str) -> Mask:
        snippets = [" ".join(snippet_words) for snippet_words in map(split_words, annotation[key]) if snippet_words]
        return np.array([any(snippet in line for snippet in snippets) for line in line_texts])

    is_text, is_boilerplate = match_snippets("must_contain"), match_snippets("must_not_contain")
    is_text &= ~is_boilerplate & (np.arange(len(lines)) != parsed_page.headline_index)
    weights = (is_text | is_boilerplate) * np.float32(_SNIPPET_WEIGHT)
    if len(text_indices := np.flatnonzero(is_text & (parsed_page.features["is_duplicate"] == 0))):
        # A block between two text blocks, with the style of one of them, is almost certainly text too.
        styles = parsed_page.layout.elements["style_hash"][parsed_page.layout.blocks["container"]]
        is_between = (
            np.isin(styles, styles[text_indices])
            & ~is_text
            & ~is_boilerplate
            & (parsed_page.features["link_share"] < 0.5)
        )
        is_between[: text_indices[0]] = is_between[text_indices[-1] :] = False
        weights[is_between] = _SNIPPET_WEIGHT / max(int(is_between.sum()), 4)
        is_text |= is_between
    return is_text, weights


def label_page(page: Page, annotation: Annotation) -> Example | None:
    """Return the example for `page`, or None if it cannot be parsed or no block matches `annotation`."""
    parsed_page = parse_page(page)
    if isinstance(parsed_page, Rejected):
        return None
    lines = [split_words(line) for line in parsed_page.layout.get_lines(parsed_page.layout.blocks)]
    if annotation.get("is_article") is False:
        return Example(
            get_site_name(page.url), parsed_page, True, np.zeros(len(lines), bool), np.zeros(len(lines), np.float32)
        )
    if "text" in annotation:
        is_text, weights = label_by_text(lines, annotation["text"])
        # Duplicated text, as in a teaser for the page itself, is weak evidence of the article's position.
        text_indices = np.flatnonzero(is_text)
        weights[np.setdiff1d(text_indices, remove_duplicate_blocks(parsed_page.layout, text_indices))] *= (
            _DUPLICATE_WEIGHT
        )
    else:
        is_text, weights = _label_by_snippets(parsed_page, lines, annotation)
    return Example(get_site_name(page.url), parsed_page, False, is_text, weights) if is_text.any() else None
