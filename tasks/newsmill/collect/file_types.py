"""File type detection by content, since file names and Content-Type headers are often wrong."""

import json
import re
from enum import StrEnum

HEAD_BYTES = 8192
HTML_TYPES = ("text/html", "application/xhtml+xml")


class FileType(StrEnum):
    WARC = "a WARC or ARC archive"
    HTML = "an HTML page"
    JSON_LINES = "JSON Lines"
    FEED = "a feed"
    SITEMAP = "a sitemap"
    OPML = "an OPML list"
    URL_LIST = "a list of URLs"
    JSON = "a JSON array"
    PDF = "a PDF file"
    ZIP = "a ZIP or WACZ file"
    TAR = "a tar file"
    OTHER_COMPRESSION = "compressed with something other than gzip"
    EMPTY = "empty"
    UNKNOWN = "of an unknown kind"


_MAGIC_NUMBERS = (
    ((b"%PDF",), FileType.PDF),
    ((b"PK\x03\x04",), FileType.ZIP),
    (
        (b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"\x5d\x2a\x4d\x18", b"7z\xbc\xaf", b"Rar!"),
        FileType.OTHER_COMPRESSION,
    ),
)
_TEXT_PREFIXES = (
    (("warc/", "filedesc://"), FileType.WARC),
    (("{",), FileType.JSON_LINES),
    (("[",), FileType.JSON),
    (("http://", "https://"), FileType.URL_LIST),
)
_TYPES_BY_ROOT_TAG = {
    **dict.fromkeys(("rss", "feed", "rdf"), FileType.FEED),
    **dict.fromkeys(("urlset", "sitemapindex"), FileType.SITEMAP),
    "opml": FileType.OPML,
}
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ROOT_TAG = re.compile(r"<(?:\w+:)?(\w+)")
_WRAPPED_SITEMAP = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex)(?:\s[^<>]*)?>\s*<")
_HTML_TAG = re.compile(r"<(!doctype html|html|head|body|meta|script|div|article|main|h1|p|table)[\s>]")


def detect_file_type(data: bytes) -> FileType:
    head = data[:HEAD_BYTES]
    if head[257:262] == b"ustar":
        return FileType.TAR
    text = head.decode(json.detect_encoding(head), errors="replace").lstrip().lower()
    matching_types = [file_type for magic_numbers, file_type in _MAGIC_NUMBERS if head.startswith(magic_numbers)]
    matching_types += [file_type for prefixes, file_type in _TEXT_PREFIXES if text.startswith(prefixes)]
    if matching_types or not text:
        return matching_types[0] if matching_types else FileType.EMPTY
    root_match = _ROOT_TAG.search(_COMMENT.sub("", text))
    if root_match and root_match[1] in _TYPES_BY_ROOT_TAG:
        return _TYPES_BY_ROOT_TAG[root_match[1]]
    if _WRAPPED_SITEMAP.search(text) and "<script" not in text:
        return FileType.SITEMAP
    if _HTML_TAG.search(text) or text.startswith("<!--"):
        return FileType.HTML
    # A feed may be preceded by warnings from the script that generated it.
    return FileType.FEED if "<rss" in text else FileType.UNKNOWN


def parse_media_type(content_type: str) -> str:
    return re.split("[;,]", content_type, maxsplit=1)[0].strip().lower()


def is_html(content_type: str, body: bytes) -> bool:
    media_type = parse_media_type(content_type)
    return media_type in HTML_TYPES or (
        media_type in ("", "application/octet-stream") and detect_file_type(body) is FileType.HTML
    )
