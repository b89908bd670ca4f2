"""Atomic file writes: a reader sees the old file or the complete new one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replace_atomically(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Yield a temporary path to write to, and rename it to `path` if the block raises no exception.

    If `mode` is given, the temporary file is created with those permissions, less the umask, before it is yielded.
    On failure the temporary file is removed and `path` is unchanged.
    """
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        if mode is not None:
            # A file left by a killed process with the same id would keep its old permissions.
            temporary_path.unlink(missing_ok=True)
            temporary_path.touch(mode, exist_ok=False)
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace the file at `path` with one that contains `data` and, if given, has the permissions `mode`."""
    with replace_atomically(path, mode) as temporary_path:
        temporary_path.write_bytes(data)
