"""Decompression with bounded memory use."""

import io
import re
import zlib
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import suppress
from typing import IO, Any, cast

import brotli
from isal import isal_zlib

from newsmill.errors import NewsmillError
from newsmill.formats.limits import MB, TooLargeError

GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES, _PROBE_BYTES = 1 << 16, 1024
_RECORD_END, _TRUNCATION_MESSAGE = b"\r\n\r\n", "it is truncated"
_IsalError = cast(type[Exception], isal_zlib.error)  # The type stub declares it as an instance.


class CorruptDataError(NewsmillError):
    """The data is invalid for its format."""


class SkippedRecordsError(CorruptDataError):
    """Raised at the end of a file in which corrupt regions were skipped. The message is their count."""


class _BlockReader(io.RawIOBase):
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self.blocks, self.unread_bytes = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.unread_bytes = self.unread_bytes or memoryview(next(self.blocks, b""))
        size = min(len(buffer), len(self.unread_bytes))
        buffer[:size], self.unread_bytes = self.unread_bytes[:size], self.unread_bytes[size:]
        return size


def to_stream(blocks: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_BlockReader(blocks), _BLOCK_BYTES)


def iter_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(_BLOCK_BYTES), b"")


def decompress_gzip_stream(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the data before any corruption and, for a WARC gzipped per record, the valid records after it.

    `gzip.open` would return a corrupt record before verifying its checksum, and lose valid records in its buffer.
    """
    data, output_suffix, gap_count = b"", _RECORD_END, 0
    while data := data or stream.read(_BLOCK_BYTES):
        if not (data := data.lstrip(b"\0")):  # Padding between members.
            continue
        member = _GzipMember(stream, data)
        for block in member.iter_blocks():
            output_suffix = (output_suffix + block[-4:])[-4:]
            yield block
        if not member.error_message:
            data = member.unused_data
        elif (
            output_suffix == _RECORD_END
            and not member.is_large
            and (data := _find_next_record(member.unused_data, stream))
        ):
            gap_count += 1
        else:
            yield from member.buffered_blocks if member.error_message == _TRUNCATION_MESSAGE else ()
            raise CorruptDataError(member.error_message + (", and earlier records were skipped" if gap_count else ""))
    if gap_count:
        raise SkippedRecordsError("one region" if gap_count == 1 else f"{gap_count:,} regions")


class _GzipMember:
    """One gzip member. Up to 4 MB, its output is buffered until the checksum is verified."""

    def __init__(self, stream: IO[bytes], initial_data: bytes) -> None:
        self.stream, self.unused_data, self.error_message, self.is_large = stream, initial_data, "", False
        self.buffered_blocks: list[bytes] = []

    def iter_blocks(self) -> Iterator[bytes]:
        """Yield the decompressed blocks.

        Afterwards `unused_data` holds the input read after the member or, if `error_message` is set, after its first
        byte.
        """
        decompressor, data, input_blocks, buffered_bytes = (
            isal_zlib.decompressobj(31),
            self.unused_data,
            [self.unused_data],
            0,
        )
        while not (decompressor.eof or self.error_message):
            if buffered_bytes > 4 * MB:
                yield from self.buffered_blocks
                self.buffered_blocks, input_blocks, buffered_bytes, self.is_large = [], [], 0, True
            if not data:
                input_blocks.append(data := self.stream.read(_BLOCK_BYTES))
            try:
                self.buffered_blocks.append(block := decompressor.decompress(data, MB))
            except _IsalError:
                self.error_message = "its compressed data is corrupt"
            else:
                self.error_message = "" if data or block or decompressor.eof else _TRUNCATION_MESSAGE
                data, buffered_bytes = decompressor.unconsumed_tail, buffered_bytes + max(len(block), len(data))
        self.unused_data = b"".join(input_blocks)[1:] if self.error_message else decompressor.unused_data
        yield from () if self.error_message else self.buffered_blocks


def _find_next_record(data: bytes, stream: IO[bytes]) -> bytes:
    """Return the buffered input from the next gzip member that starts a WARC record, or `b""` if there is none."""
    while True:
        data += (block := stream.read(_BLOCK_BYTES))
        end = max(len(data) - _PROBE_BYTES, 0) if block else len(data)
        for start in (match.start() for match in re.finditer(GZIP_MAGIC + b"\x08", data) if match.start() < end):
            with suppress(zlib.error):
                if zlib.decompressobj(31).decompress(data[start : start + _PROBE_BYTES], 5) == b"WARC/":
                    return data[start:]
        if not block:
            return b""
        data = data[end:]


def _decompress_gzip(body: bytes, max_bytes: int) -> tuple[bytes, bool]:
    # Servers append comments after the first gzip member, so the remainder is ignored.
    decompressor = isal_zlib.decompressobj(31)
    return decompressor.decompress(body, max_bytes), decompressor.eof


def _decompress_deflate(body: bytes, max_bytes: int) -> tuple[bytes, bool]:
    # Servers send deflate both with and without the zlib header.
    has_header = body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
    decompressor = zlib.decompressobj(15 if has_header else -15)
    return decompressor.decompress(body, max_bytes), decompressor.eof


def _decompress_brotli(body: bytes, max_bytes: int) -> tuple[bytes, bool]:
    decompressor = brotli.Decompressor()
    return decompressor.process(body, output_buffer_limit=max_bytes), decompressor.is_finished()


def _decompress_zstd(body: bytes, max_bytes: int) -> tuple[bytes, bool]:
    decompressor = zstd.ZstdDecompressor()
    return decompressor.decompress(body, max_bytes), decompressor.eof


_DECODERS = {
    "gzip": _decompress_gzip,
    "deflate": _decompress_deflate,
    "br": _decompress_brotli,
    "zstd": _decompress_zstd,
}


def decompress_body(body: bytes, content_encoding: str, max_bytes: int) -> bytes:
    """Decode `body` by `content_encoding`, tolerating a header that outlived the encoding, and unlabelled gzip."""
    for coding in (*reversed(content_encoding.lower().replace("x-gzip", "gzip").split(",")[:3]), "gzip"):
        decoder = _DECODERS.get(coding.strip())
        if not (body and decoder) or (decoder is _decompress_gzip and not body.startswith(GZIP_MAGIC)):
            continue
        try:
            decoded_body, is_complete = decoder(body, max_bytes + 1)
        except _IsalError, zlib.error, brotli.error, zstd.ZstdError:
            decoded_body, is_complete = b"", False
        if is_complete or len(decoded_body) > max_bytes:
            body = decoded_body
        elif not body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise CorruptDataError("its compressed body is corrupt")
        if len(body) > max_bytes:
            break
    if len(body) > max_bytes:
        raise TooLargeError(max_bytes)
    return body
