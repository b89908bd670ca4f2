"""The model file format: a zip archive of numpy arrays and one JSON header. Loading a model never executes code."""

import io
import json
import struct
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from newsmill.errors import NewsmillError
from newsmill.formats.atomic_write import write_atomically

FORMAT_VERSION = 1
_HEADER_NAME = "header.json"
_LOCAL_HEADER = struct.Struct("<26x2H")  # Ends with the lengths of the member's name and extra field.
_IsalError = cast(type[Exception], isal_zlib.error)  # The type stub declares it as an instance.
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    _IsalError,
    struct.error,
    KeyError,
    NotImplementedError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, slots=True)
class ModelFile:
    kind: str  # topics, lemmas or entities.
    language: str
    meta: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]


def pack_model(model: ModelFile) -> bytes:
    """Serialise `model`. The output is deterministic."""
    header = {"format": FORMAT_VERSION, "kind": model.kind, "language": model.language, "meta": model.meta}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def create_entry(name: str) -> zipfile.ZipInfo:
            info = zipfile.ZipInfo(name)
            info.compress_type = zipfile.ZIP_DEFLATED
            return info

        archive.writestr(create_entry(_HEADER_NAME), json.dumps(header, ensure_ascii=False))
        for name, array in model.arrays.items():
            with archive.open(create_entry(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
    return buffer.getvalue()


def _inflate_member(data: bytes, member: zipfile.ZipInfo) -> io.BytesIO:
    """Decompress `member` of the archive `data`, three times as fast as `zipfile`.

    This is part of the start-up time of every task and file command.
    """
    start = member.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(data, member.header_offset))
    content = isal_zlib.decompress(memoryview(data)[start : start + member.compress_size], -15)
    if isal_zlib.crc32(content) != member.CRC:
        raise zipfile.BadZipFile(member.filename)
    return io.BytesIO(content)


def unpack_model(data: bytes, kind: str | None = None, name: str = "The model") -> ModelFile:
    """Deserialise a model, which must be of `kind` if that is given. `name` identifies it in error messages."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            header = json.load(_inflate_member(data, archive.getinfo(_HEADER_NAME)))
            if header["format"] > FORMAT_VERSION:
                raise NewsmillError(f"{name} was written by a newer newsmill. Upgrade newsmill to use it.")
            if kind not in (None, header["kind"]):
                raise NewsmillError(f"{name} is a model of {header['kind']}, but this command needs one of {kind}.")
            arrays = {
                member.removesuffix(".npy"): np.lib.format.read_array(_inflate_member(data, info), allow_pickle=False)
                for info in archive.infolist()
                if (member := info.filename) != _HEADER_NAME
            }
            return ModelFile(header["kind"], header["language"], header["meta"], arrays)
    except _CORRUPTION_ERRORS as error:
        raise NewsmillError(
            f"{name} is not a newsmill model, or is corrupt. Create one with `newsmill train`."
        ) from error


def read_model(path: Path, kind: str | None = None, language: str | None = None) -> ModelFile:
    """Read the model at `path`, which must match `kind` and `language` if they are given."""
    model = unpack_model(path.read_bytes(), kind, str(path))
    if language not in (None, model.language):
        raise NewsmillError(f"{path} was trained for {model.language}, not {language}. Pass --lang {model.language}.")
    return model


def is_model_file(path: Path) -> bool:
    """Return whether `path` is a model file of any kind and format version."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _HEADER_NAME in archive.namelist()
    except zipfile.BadZipFile:
        return False


def write_model(path: Path, model: ModelFile) -> None:
    """Write `model` to `path` atomically, so that a failure leaves an existing file unchanged."""
    try:
        write_atomically(path, pack_model(model))
    except OSError as error:
        raise NewsmillError(f"Cannot write {path}: {error.strerror}.") from error
