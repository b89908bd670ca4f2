"""Streaming input from plain or gzipped files, or from standard input for the path `-`."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from newsmill.errors import NewsmillError
from newsmill.formats.encodings import C1_CONTROL, detect_encoding, normalise_unicode

_BLOCK_SIZE = 1 << 16
_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "cp1250", "iso8859-2")


def get_display_name(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    with ExitStack() as stack:
        try:
            stream = cast(
                io.BufferedReader,
                sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb", _BLOCK_SIZE)),
            )
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream))
            yield stream
        except UnicodeError as error:
            raise NewsmillError(
                f"{get_display_name(path)} is not text in a supported encoding. Save it as UTF-8."
            ) from error
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise NewsmillError(f"{get_display_name(path)} is corrupt or truncated: {error}.") from error
        except OSError as error:
            raise NewsmillError(f"Cannot read {get_display_name(path)}: {error.strerror}.") from error


def decode_blocks(stream: IO[bytes], head: bytes) -> Iterator[str]:
    """Yield the NFC text of `stream`, which starts with `head`, in blocks of whole lines with LF line endings.

    Raise `UnicodeError` for binary data and for an unsupported encoding.
    """
    encoding = detect_encoding(head)
    if encoding not in _ENCODINGS or "\0" in head.decode(encoding, "replace"):
        raise UnicodeError(encoding)
    with io.TextIOWrapper(stream, encoding) as file:
        while block := file.read(_BLOCK_SIZE) + file.readline():
            block = normalise_unicode(block.removeprefix("\ufeff"))
            if encoding == "iso8859-2" and C1_CONTROL.search(block):  # The letters of an MS-DOS code page.
                raise UnicodeError(encoding)
            yield block


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of the text file at `path`, in NFC and without line endings."""
    with open_bytes(path) as stream:
        for block in filter(None, decode_blocks(stream, stream.peek(_BLOCK_SIZE))):
            yield from block.removesuffix("\n").split("\n")


def read_json_lines(path: Path) -> Iterator[bytes]:
    """Yield the lines of `path` as UTF-8 bytes, without decoding a UTF-8 file. Line endings may be included."""
    with open_bytes(path) as stream, io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4])) as file:
        for line in stream if file.encoding == "utf-8" else map(str.encode, file):
            yield from line.splitlines() if b"\r" in line else (line,)


def batch_by_length[S: Sized](items: Iterable[S], max_length: int) -> Iterator[list[S]]:
    """Yield batches of `items`, each ending once its total length exceeds `max_length`.

    Each item counts as its length plus one.
    """
    batch, total_length = [], 0
    for item in items:
        batch.append(item)
        total_length += len(item) + 1
        if total_length > max_length:
            yield batch
            batch, total_length = [], 0
    if batch:
        yield batch
