"""Parsing of source lists: OPML, or a text or CSV file with one location per line."""

import csv
import os
import re
import warnings
from pathlib import Path

from bs4 import BeautifulSoup

from newsmill.collect.archives.reader import is_page_file
from newsmill.collect.discovery.entries import escape_bare_ampersands
from newsmill.collect.file_types import FileType, detect_file_type
from newsmill.errors import NewsmillError
from newsmill.formats.limits import MAX_URL_LENGTH
from newsmill.formats.tables import detect_line_delimiter, read_text
from newsmill.formats.text_files import get_display_name

_URL = re.compile(r"""https?://(?:(?![,;]\s|[,;]+$|[,;]https?://)[^\s"<>])+""", re.IGNORECASE)
_NON_URL_LOCATION = re.compile(r"(?:[\w-]+\.)+[a-zA-Z]{2,}(?:/\S*)?|(?:\w+://|[/~.]).*|\S*\{date.*")


def is_source_list(location: str) -> bool:
    return os.path.isfile(location) and not is_page_file(Path(location))


def read_source_list(path: Path) -> list[str]:
    """Return the distinct locations in the file at `path`, ignoring comments, headers and other cells."""
    lines = [line for line in map(str.strip, read_text(path).splitlines()) if line and not line.startswith("#")]
    if (file_type := detect_file_type("\n".join(lines[:50]).encode())) in (
        FileType.FEED,
        FileType.SITEMAP,
        FileType.HTML,
    ):
        raise NewsmillError(
            f"{get_display_name(path)} is {file_type}, and not a list of sources. Give its URL instead."
        )
    locations = (
        _parse_opml("\n".join(lines))
        if file_type is FileType.OPML
        else _parse_lines(lines, path.suffix.lower() == ".csv")
    )
    if not locations:
        raise NewsmillError(f"{get_display_name(path)} contains no URLs. Give OPML, or a file with a URL on each line.")
    return list(dict.fromkeys(locations))


def _parse_opml(markup: str) -> list[str]:
    # Feed readers export malformed OPML, so it is parsed as HTML, where an unescaped `&copy=` is an entity.
    with warnings.catch_warnings(action="ignore"):
        outlines = BeautifulSoup(escape_bare_ampersands(markup), "html.parser")("outline")
    return [str(url).strip() for tag in outlines if (url := tag.get("xmlurl") or tag.get("htmlurl") or tag.get("url"))]


def _parse_lines(lines: list[str], is_csv: bool) -> list[str]:
    # Commas and semicolons occur in URLs, so they are candidates only in a CSV file or if one occurs outside a URL.
    lines_without_urls = [re.sub(r"https?://\S*[^\s,;\"]", "", line, flags=re.IGNORECASE) for line in lines]
    candidates = (candidate for candidate in "\t;," if is_csv or any(candidate in line for line in lines_without_urls))
    delimiter = detect_line_delimiter(lines, candidates)
    locations = []
    for line in lines:  # Each line is parsed separately, so that an unbalanced quote cannot consume later lines.
        cells = next(csv.reader([line[: 2 * MAX_URL_LENGTH]], delimiter=delimiter or "\t"))
        urls = [url if "(" in url else url.rstrip(")") for cell in cells for url in _URL.findall(cell)]
        locations += urls if not delimiter else urls[:1]
        if not urls:
            locations += [cell.strip() for cell in cells if _NON_URL_LOCATION.fullmatch(cell.strip())][:1]
    return locations
