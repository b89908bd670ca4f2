"""Creates an export's directory atomically, without overwriting other content."""

import errno
import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from newsmill.errors import NewsmillError

MANIFEST_FILE_NAME = "manifest.json"


def compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _build_conflict_error(output_directory: Path) -> NewsmillError:
    return NewsmillError(f"{output_directory} already has other content. Remove it or choose another directory.")


def check_destination(output_directory: Path, expected_entries: Mapping[str, object]) -> None:
    """Raise `NewsmillError` unless `output_directory` is missing, empty, or an export with `expected_entries`.

    The entries are compared with those of its manifest.
    """
    if not output_directory.exists():
        return
    if not output_directory.is_dir():
        raise NewsmillError(f"{output_directory} is a file. Choose a new or empty directory.")
    if any(output_directory.iterdir()):
        with suppress(OSError, ValueError, TypeError, KeyError):
            manifest = json.loads((output_directory / MANIFEST_FILE_NAME).read_bytes())
            if all(manifest[name] == value for name, value in expected_entries.items()):
                return
        raise _build_conflict_error(output_directory)
    if output_directory.is_mount() or output_directory.samefile(os.curdir):
        raise NewsmillError(
            f"{output_directory} is a mount point or the working directory and cannot be replaced. "
            "Choose a directory inside it."
        )


@contextmanager
def _lock_staging_directory(output_directory: Path) -> Iterator[Path]:
    """Yield an empty, locked, hidden directory next to `output_directory`.

    If an export is killed, its lock is released and the next export deletes its files.
    """
    staging_directory = output_directory.with_name(f".{output_directory.name}.newsmill-partial")
    staging_directory.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(staging_directory, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_lock_held = os.path.samestat(os.fstat(descriptor), staging_directory.lstat())
        except BlockingIOError, FileNotFoundError:
            is_lock_held = False
        if not is_lock_held:
            raise NewsmillError(
                f"Another export is writing {output_directory}. Wait for it or choose another directory."
            )
        try:
            shutil.rmtree("export", ignore_errors=True, dir_fd=descriptor)
            (staging_directory / "export").mkdir()
            yield staging_directory / "export"
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)
    finally:
        os.close(descriptor)


def _sync_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _has_same_files(output_directory: Path, staging_directory: Path) -> bool:
    """Return whether `output_directory` already has every file of `staging_directory`, as after a task retry."""
    pairs = [
        (path, output_directory / path.relative_to(staging_directory))
        for path in staging_directory.rglob("*")
        if path.is_file()
    ]
    return all(
        existing_path.is_file() and compute_checksum(existing_path) == compute_checksum(new_path)
        for new_path, existing_path in pairs
    )


@contextmanager
def create_directory_atomically(output_directory: Path) -> Iterator[Path]:
    """Yield a staging directory, which is renamed to `output_directory` if the block raises no exception."""
    with _lock_staging_directory(output_directory) as staging_directory:
        if output_directory.is_dir():
            shutil.copymode(output_directory, staging_directory)
        yield staging_directory
        for path in (*staging_directory.rglob("*"), staging_directory):
            _sync_to_disk(path)
        try:
            staging_directory.rename(output_directory)  # Fails unless the target is missing or an empty directory.
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
            if not _has_same_files(output_directory, staging_directory):
                raise _build_conflict_error(output_directory) from None
        _sync_to_disk(output_directory.parent)
