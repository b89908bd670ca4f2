"""Reading of WARC and ARC records.

warcio parses the headers. Its iterator is not used, since it returns a truncated record as if it were complete.
"""

import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from newsmill.collect.decompression import CorruptDataError, decompress_body
from newsmill.collect.file_types import HTML_TYPES, is_html, parse_media_type
from newsmill.errors import NewsmillError
from newsmill.formats.limits import MAX_HEADER_BYTES, MAX_PAGE_BYTES, MB, TooLargeError
from newsmill.records import Page, Rejected
from newsmill.urls import is_http_url

_CHUNK_HEADER = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_DOCUMENT_END = re.compile(rb"</(?:body|html)\s*>(?!['\"])", re.IGNORECASE)
_TAIL_BYTES = 4096  # Comments and scripts may follow the end tag.
_ARC_2_FIELD_COUNT = 10
_DERIVED_FORMATS = {("conversion", "text/plain"): "WET", ("metadata", "application/json"): "WAT"}


class UnsupportedFormatError(NewsmillError):
    """The file is valid, but its format contains no readable pages."""


class _HeaderLimitedStream:
    """A stream wrapper that limits the bytes that warcio may read as the header lines of one record."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self.read, self.stream, self.remaining_bytes = stream.read, stream, MAX_HEADER_BYTES

    def readline(self, size: int = MAX_HEADER_BYTES) -> bytes:
        line = self.stream.readline(min(size, self.remaining_bytes))
        self.remaining_bytes -= len(line)
        return line


def _convert_arc_2_header(line: bytes) -> bytes:
    """Return an ARC 2 header `line` with only the five fields of ARC 1, and any other `line` unchanged."""
    fields = line.rsplit(b" ", _ARC_2_FIELD_COUNT - 1)
    if len(fields) == _ARC_2_FIELD_COUNT and len(fields[2]) == len("YYYYMMDDhhmmss") and fields[2].isdigit():
        return b" ".join([*fields[:4], fields[-1]])
    return line


def read_warc(stream: io.BufferedReader, modified_at: datetime) -> Iterator[Page | Rejected]:
    """Yield a page or a rejection for each capture. Request and metadata records are skipped."""
    loader, is_first_record = ArcWarcRecordLoader(verify_http=False, arc2warc=True), True
    while line := stream.readline(MAX_HEADER_BYTES):
        if line.isspace():
            continue
        try:
            record = loader.parse_record_stream(
                _HeaderLimitedStream(stream), _convert_arc_2_header(line), no_record_parse=True
            )
        except (ArchiveLoadFailed, EOFError, ValueError) as error:
            raise CorruptDataError("a record does not begin where the last one ends") from error
        if not record.rec_headers.get_header("Content-Length", "").isdecimal():
            raise CorruptDataError("a record's header is truncated or has no Content-Length")
        if is_first_record and (
            derived_format := _DERIVED_FORMATS.get((record.rec_type, parse_media_type(record.content_type or "")))
        ):
            raise UnsupportedFormatError(
                f"is a {derived_format} file, which contains no HTML: give the WARC file it was made from"
            )
        is_first_record = is_first_record and record.rec_type == "warcinfo"
        capture = _parse_capture(loader, record, modified_at)
        while record.raw_stream.read(MB):
            pass
        if record.raw_stream.limit:
            raise CorruptDataError("it is truncated")
        if capture is not None:
            yield capture


def _parse_capture(loader: Any, record: Any, modified_at: datetime) -> Page | Rejected | None:
    url = record.rec_headers.get_header("WARC-Target-URI", "")
    if record.rec_type == "revisit":
        return Rejected("revisit")
    if record.rec_type not in ("response", "resource") or not is_http_url(url):
        return None
    headers, body_prefix = {"content-type": record.content_type or ""}, b""
    if record.rec_type == "response":
        status, headers, body_prefix = _read_http_head(loader, record.raw_stream)
        if status not in ("200", "203"):
            return Rejected("redirect" if status.startswith("3") else "error")
    content_type = headers.get("content-type", "")
    if parse_media_type(content_type) not in (*HTML_TYPES, "", "application/octet-stream"):
        return Rejected("not HTML")
    if record.rec_headers.get_header("WARC-Segment-Number"):
        return Rejected("incomplete")
    raw_body = body_prefix + record.raw_stream.read(MAX_PAGE_BYTES + 1)
    if isinstance(body := _decode_body(raw_body, headers), Rejected):
        return body
    # Common Crawl set this flag on complete pages from 2013 to 2018.
    if record.rec_headers.get_header("WARC-Truncated") and not _is_complete(body, len(raw_body), headers):
        return Rejected("incomplete")
    if not is_html(content_type, body):
        return Rejected("not HTML")
    return Page(
        url, _parse_capture_time(record.rec_headers.get_header("WARC-Date", ""), modified_at), content_type, body
    )


def _read_http_head(loader: Any, stream: Any) -> tuple[str, dict[str, str], bytes]:
    """Return the status and headers of the final response in `stream`, and the bytes of its body that were read."""
    while (line := stream.readline())[:5].upper() == b"HTTP/":
        head = loader.http_parser.parse(stream, line)
        if not (status := head.get_statuscode()).startswith("1"):
            return status, {name.lower(): value for name, value in head.headers}, b""
    return "200" if line else "", {}, line  # An HTTP/0.9 response is only a body.


def _is_complete(body: bytes, raw_length: int, headers: dict[str, str]) -> bool:
    if _DOCUMENT_END.search(body[-_TAIL_BYTES:]):
        return True
    # A crawler that truncates a body at its size limit, which is a round number, may also rewrite Content-Length.
    is_size_limit = raw_length % 1000 == 0 or raw_length % 1024 == 0
    declared_length = headers.get("x-crawler-content-length") or headers.get("content-length")
    return declared_length == str(raw_length) and not is_size_limit


def _decode_body(raw_body: bytes, headers: dict[str, str]) -> bytes | Rejected:
    if len(raw_body) > MAX_PAGE_BYTES:
        return Rejected("too large")
    try:
        if "chunked" in headers.get("transfer-encoding", "").lower():
            raw_body = _decode_chunked(raw_body)
        return decompress_body(raw_body, headers.get("content-encoding", ""), MAX_PAGE_BYTES)
    except TooLargeError:
        return Rejected("too large")
    except CorruptDataError:
        return Rejected("incomplete")


def _decode_chunked(raw_body: bytes) -> bytes:
    """Decode chunked transfer encoding, tolerating archivers that decode the body but keep the header."""
    chunks, offset = list[bytes](), 0
    while chunk_header := _CHUNK_HEADER.match(raw_body, offset):
        if not (size := int(chunk_header[1], 16)):
            return b"".join(chunks)
        offset = min(chunk_header.end() + size, len(raw_body) + 1)
        chunks.append(raw_body[chunk_header.end() : offset])
    if not chunks:
        return raw_body
    if offset > len(raw_body) or raw_body[offset:].strip():
        raise CorruptDataError("its chunks are truncated")
    return b"".join(chunks)


def _parse_capture_time(text: str, default: datetime) -> datetime:
    try:
        timestamp = datetime.fromisoformat(text)
        return timestamp.replace(tzinfo=timestamp.tzinfo or UTC).astimezone(UTC)
    except ValueError, OverflowError:
        return default
