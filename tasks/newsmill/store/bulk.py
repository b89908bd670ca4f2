"""Bulk transfer of rows and arrays. Binary COPY avoids the hex encoding of bytea parameters and results."""

import io
import struct
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
import psycopg2
from sqlalchemy import BigInteger, ColumnElement, Connection, Text, any_, cast, literal
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.exc import DBAPIError

type ColumnValue = int | str | bytes | datetime | None

_COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_NULL_FIELD, _COPY_TRAILER = b"\xff" * 4, b"\xff" * 2
_FIELD_LENGTH = struct.Struct("!i")
_BIGINT_OID = 20
_POSTGRES_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)


def _encode_value(value: int | str | bytes | datetime) -> bytes:
    if isinstance(value, datetime):
        value = (value - _POSTGRES_EPOCH) // timedelta(microseconds=1)
    if isinstance(value, int):
        return struct.pack("!q", value)
    return value.encode() if isinstance(value, str) else value


def format_array_literal(numbers: Iterable[int]) -> str:
    """Format `numbers` as an array literal, which Postgres parses several times faster than the driver's ARRAY[...]."""
    return f"{{{msgspec.json.encode(list(numbers)).decode()[1:-1]}}}"


def build_id_array(ids: Iterable[int]) -> ColumnElement[Sequence[int]]:
    """Return `ids` as a single bigint[] parameter of a Core statement."""
    return cast(literal(format_array_literal(ids), Text), ARRAY(BigInteger))


def match_ids(column: ColumnElement[Any], ids: Iterable[int]) -> ColumnElement[bool]:
    """Return the condition that `column` is in `ids`. Unlike `in_`, it binds one parameter for any number of ids."""
    return column == any_(build_id_array(ids))


def encode_bigint_array(numbers: Collection[bytes]) -> bytes:
    """Encode a bigint[] value for `copy_rows`. Each of `numbers` is eight big-endian bytes."""
    header = struct.pack("!5i", 1, 0, _BIGINT_OID, len(numbers), 1)  # Dimensions, nulls, type, length and first index.
    return struct.pack("!i", 8).join([header, *numbers])


def copy_rows(db: Connection, table: str, columns: Sequence[str], rows: Iterable[Sequence[ColumnValue]]) -> None:
    """Append `rows` to `columns` of type bigint, text, bytea or timestamptz, in the open transaction."""
    chunks, field_count = [_COPY_HEADER], struct.pack("!h", len(columns))
    for row in rows:
        chunks.append(field_count)
        for value in row:
            chunks += (_NULL_FIELD,) if value is None else (struct.pack("!i", len(data := _encode_value(value))), data)
    chunks.append(_COPY_TRAILER)
    _execute_copy(db, f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT binary)", io.BytesIO(b"".join(chunks)))


def select_binary_rows(db: Connection, query: str, *values: str) -> Iterator[list[memoryview]]:
    """Yield the rows of `query` in Postgres's binary format. `values` fill its `%s`, and no column may be NULL."""
    _execute_copy(db, f"COPY ({query}) TO STDOUT (FORMAT binary)", stream := io.BytesIO(), values)
    data, offset = memoryview(stream.getvalue()), len(_COPY_HEADER)
    columns = range(int.from_bytes(data[offset : offset + 2]))
    while offset < len(data) - len(_COPY_TRAILER):
        row, offset = [], offset + 2
        for _ in columns:
            start = offset + _FIELD_LENGTH.size
            offset = start + _FIELD_LENGTH.unpack_from(data, offset)[0]
            row.append(data[start:offset])
        yield row


def decode_timestamp(column: memoryview) -> datetime:
    return _POSTGRES_EPOCH + timedelta(microseconds=int.from_bytes(column, signed=True))


def _execute_copy(db: Connection, statement: str, stream: io.BytesIO, values: Sequence[str] = ()) -> None:
    cursor: Any = db.connection.cursor()
    try:
        cursor.copy_expert(cursor.mogrify(statement, values), stream, size=1 << 20)
    except psycopg2.Error as error:
        raise DBAPIError.instance(statement, None, error, psycopg2.Error) from error
