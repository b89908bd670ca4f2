"""Writes JSON lines of articles as Parquet."""

from pathlib import Path

import pyarrow as pa
from pyarrow import json, parquet

_ROW_GROUP_BYTES = 16 << 20
_CHUNK_BYTES = 1 << 18  # The parser needs several times its input size, and page faults cost more than parsing.
_STRING, _STRING_LIST = pa.string(), pa.list_(pa.string())
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("url", "title", "published", "language", "author", "section"), _STRING),
        "keywords": _STRING_LIST,
        "text": _STRING,
        "spoken": _STRING,
        "summary": _STRING_LIST,
        "topics": _STRING_LIST,
        "guessed": _STRING_LIST,
        "topic_scores": pa.list_(pa.struct({"topic": _STRING, "score": pa.float64(), "origin": _STRING})),
        "entities": pa.list_(
            pa.struct(
                {
                    "text": _STRING,
                    "base": _STRING,
                    "full_name": _STRING,
                    "kind": _STRING,
                    "start": pa.int32(),
                    "end": pa.int32(),
                }
            )
        ),
    }
)
_PARSE_OPTIONS = json.ParseOptions(explicit_schema=SCHEMA, unexpected_field_behavior="error")


class ParquetFile:
    def __init__(self, path: Path, gzip: bool) -> None:
        self._writer = parquet.ParquetWriter(path, SCHEMA, compression="gzip" if gzip else "zstd", compression_level=1)
        self._buffer, self._tables, self._group_bytes = bytearray(), list[pa.Table](), 0

    def write(self, lines: bytes, /) -> None:
        self._buffer += lines
        self._group_bytes += len(lines)
        if self._group_bytes >= _ROW_GROUP_BYTES:
            self._write_row_group()
        elif len(self._buffer) >= _CHUNK_BYTES:
            self._parse_buffer()

    def _parse_buffer(self) -> None:
        if self._buffer:
            read_options = json.ReadOptions(use_threads=False, block_size=len(self._buffer))
            self._tables.append(json.read_json(pa.BufferReader(self._buffer), read_options, _PARSE_OPTIONS))
            self._buffer = bytearray()

    def _write_row_group(self) -> None:
        self._parse_buffer()
        if self._tables:
            self._writer.write_table(pa.concat_tables(self._tables).combine_chunks())
        self._tables, self._group_bytes = [], 0

    def close(self) -> None:
        with self._writer:
            self._write_row_group()
