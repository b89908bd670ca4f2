"""Reading of pages from WARC, ARC, HTML and JSON Lines files, optionally gzipped."""

import io
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import IO

from newsmill.collect.archives.jsonl import read_jsonl_pages
from newsmill.collect.archives.warc import UnsupportedFormatError, read_warc
from newsmill.collect.decompression import (
    GZIP_MAGIC,
    CorruptDataError,
    SkippedRecordsError,
    decompress_gzip_stream,
    iter_blocks,
    to_stream,
)
from newsmill.collect.file_types import HEAD_BYTES, FileType, detect_file_type
from newsmill.errors import NewsmillError
from newsmill.formats.limits import MAX_PAGE_BYTES, TooLargeError
from newsmill.formats.text_files import get_display_name
from newsmill.records import Page, Rejected

_COMPRESSION_SUFFIXES = r"(\.(gz|zst|bz2|xz))*"
ARCHIVE_NAME = re.compile(rf"\.(w?arc|wet|wat|wacz|jsonl|ndjson){_COMPRESSION_SUFFIXES}(\.open)?$", re.IGNORECASE)
_HTML_NAME = re.compile(rf"\.[xs]?html?{_COMPRESSION_SUFFIXES}$", re.IGNORECASE)
_NON_PAGE_NAME = re.compile(
    r"\.(css|js|json|txt|md|log|cdxj?|svg|png|jpe?g|gif|webp|part|tmp|crdownload)$", re.IGNORECASE
)
_HINTS_BY_FILE_TYPE = {
    **dict.fromkeys((FileType.FEED, FileType.SITEMAP), "give its URL instead"),
    **dict.fromkeys((FileType.OPML, FileType.URL_LIST), "pass it to `newsmill sources add --file`"),
    **dict.fromkeys((FileType.ZIP, FileType.TAR, FileType.OTHER_COMPRESSION), "extract it first"),
    FileType.JSON: "write one object per line",
}


def read_pages(path: Path) -> Iterator[Page]:
    """Yield each HTML response in the file or directory `path`, or in standard input for `-`, with its recorded URL.

    If a file is corrupt or has an unsupported type, raise `NewsmillError` after yielding all valid records.
    """
    error_messages = []
    for file in find_page_files(path) if path.is_dir() else [path]:
        try:
            yield from (record for record in _read_file(file) if isinstance(record, Page))
        except OSError as error:
            error_messages.append(f"Cannot read {get_display_name(file)}: {error.strerror}.")
        except NewsmillError as error:
            error_messages.append(str(error))
    if error_messages:
        summary = f" {len(error_messages):,} files in total could not be read completely." if error_messages[1:] else ""
        raise NewsmillError(error_messages[0] + summary)


def _read_file(path: Path) -> Iterator[Page | Rejected]:
    if str(path) == "-":
        yield from read_records(sys.stdin.buffer, get_display_name(path), "-", datetime.now(UTC))
        return
    with path.open("rb") as stream:
        modified_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        yield from read_records(stream, str(path), path.resolve().as_uri(), modified_at)


def find_page_files(directory: Path) -> Iterator[Path]:
    """Yield the page files in `directory` recursively, skipping hidden files, images, indexes and notes."""
    for path in sorted(directory.iterdir(), key=str):
        if path.name.startswith("."):
            continue
        if not path.is_dir():
            yield from [path] if is_page_file(path) else []
        elif not (path.is_symlink() and directory.resolve().is_relative_to(path.resolve())):
            yield from find_page_files(path)


def is_page_file(path: Path) -> bool:
    if ARCHIVE_NAME.search(path.name) or _HTML_NAME.search(path.name):
        return True
    if _NON_PAGE_NAME.search(path.name) or not path.is_file():
        return False
    try:
        with path.open("rb") as stream:  # A mirrored site has pages named `clanek.php?id=7`.
            return _open_content(stream)[0] in (FileType.HTML, FileType.WARC)
    except CorruptDataError:
        return False
    except OSError:
        return True  # The error is reported when the file is read.


def _open_content(stream: IO[bytes]) -> tuple[FileType, io.BufferedReader]:
    head = stream.read(HEAD_BYTES)
    content = to_stream(chain([head], iter_blocks(stream)))
    for _ in range(2):  # Some servers and browsers gzip a gzipped file.
        if head.startswith(GZIP_MAGIC):
            content = to_stream(decompress_gzip_stream(content))
            head = content.peek(HEAD_BYTES)
    return detect_file_type(head), content


def read_records(stream: IO[bytes], file_name: str, url: str, modified_at: datetime) -> Iterator[Page | Rejected]:
    """Yield each record as a page or a rejection. `url` and `modified_at` are defaults for records without them."""
    record_count = 0
    try:
        for record in _dispatch_reader(*_open_content(stream), file_name, url, modified_at):
            record_count += 1
            yield record
    except SkippedRecordsError as error:
        raise NewsmillError(
            f"{file_name} is corrupt in {error}, whose records were skipped. A repaired file is read again."
        ) from error
    except CorruptDataError as error:
        position = f"after record {record_count:,}" if record_count else "at its start"
        raise NewsmillError(f"{file_name} is corrupt {position}: {error}. A repaired file is read again.") from error
    except UnsupportedFormatError as error:
        raise NewsmillError(f"{file_name} {error}.") from error


def _dispatch_reader(
    file_type: FileType, content: io.BufferedReader, file_name: str, url: str, modified_at: datetime
) -> Iterator[Page | Rejected]:
    if file_type is FileType.WARC:
        yield from read_warc(content, modified_at)
    elif file_type is FileType.JSON_LINES or (file_type is FileType.UNKNOWN and ".jsonl" in file_name.lower()):
        yield from read_jsonl_pages(content, file_name, modified_at)
    elif file_type is FileType.HTML or (
        file_type in (FileType.UNKNOWN, FileType.EMPTY) and _HTML_NAME.search(file_name)
    ):
        if len(body := content.read(MAX_PAGE_BYTES + 1)) > MAX_PAGE_BYTES:
            raise UnsupportedFormatError(f"is a page {TooLargeError(MAX_PAGE_BYTES)}")
        yield Page(url, modified_at, "text/html", body)
    elif file_type is FileType.EMPTY:
        raise UnsupportedFormatError("is empty")
    else:
        hint = _HINTS_BY_FILE_TYPE.get(file_type, "give WARC, ARC, HTML or JSON Lines")
        raise UnsupportedFormatError(f"is {file_type}, which is not supported: {hint}")
