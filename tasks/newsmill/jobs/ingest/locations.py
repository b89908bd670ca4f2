"""Resolution of input locations to files: paths, directories, globs, date patterns and object storage."""

import difflib
import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import unquote_to_bytes, urlsplit

from newsmill.collect.archives.reader import ARCHIVE_NAME, find_page_files, is_page_file
from newsmill.date_range import fill_pattern, get_pattern_prefix, is_date_pattern, iter_days
from newsmill.errors import NewsmillError
from newsmill.store.connection import sanitise_text
from newsmill.store.ingest.archives import ArchiveFile
from newsmill.urls import is_http_url, normalise_url

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
_SCHEME_PREFIX = re.compile(r"(?:https?://)?([a-z]{3,7})(?:[:;]/*|/{2,})(?=[^/])", re.IGNORECASE)
_GLOB_CHARACTER = re.compile(r"[*?[]")
_DEFAULT_DOWNLOAD_BYTES = 1 << 30


@dataclass(frozen=True, slots=True)
class OpenFile:
    stream: IO[bytes]
    url: str
    modified_at: datetime
    fingerprint: str | None


def is_local(location: str) -> bool:
    return not _SCHEME.match(location) or location.startswith("file://")


def is_crawlable(location: str) -> bool:
    """Return whether `location` is a URL for the crawler, as opposed to a file to import."""
    return is_http_url(location) and not (is_date_pattern(location) or ARCHIVE_NAME.search(urlsplit(location).path))


def check_scheme(raw_location: str) -> None:
    """Raise `NewsmillError` if `raw_location` has a misspelling of `http://` or `https://`, or an unknown scheme."""
    if os.path.lexists(raw_location):
        return
    if match := _SCHEME_PREFIX.match(location := raw_location.strip()):
        is_valid = match[0].lower() in ("http://", "https://")
        has_port = match[0].endswith(":") and is_http_url(location)
        if not (is_valid or has_port) and difflib.get_close_matches(match[1].lower(), ["http", "https"]):
            raise NewsmillError(f"{location} is not a valid URL. Did you mean https://{location[match.end() :]}?")
    # With a connection id, as in `scheme://connection@bucket`, an Airflow provider may supply the scheme.
    if not (is_local(location) or is_http_url(location) or "@" in location):
        from fsspec import available_protocols

        if (scheme := location.partition("://")[0].lower()) not in (*available_protocols(), "abfss"):
            raise NewsmillError(f'{location} has the unknown scheme "{scheme}". Give an http(s) or object storage URL.')


def normalise_location(location: str) -> str:
    """Return `location` in a canonical form that does not depend on the working directory."""
    if not (location := location if os.path.lexists(location) else location.strip()) or "\0" in location:
        raise NewsmillError("An input is empty. Give a path or a URL.")
    if is_http_url(location):
        if not (url := normalise_url(fill_pattern(location, date(2000, 1, 1)))):
            raise NewsmillError(f"{location} is not a valid URL.")
        if "@" in urlsplit(location).netloc:
            raise NewsmillError(f"{url} was given with credentials, but only public URLs are supported.")
        return location if is_date_pattern(location) else url
    return _to_location(_to_path(location).expanduser().resolve()) if is_local(location) else location


def _to_location(path: Path) -> str:
    return str(path) if sanitise_text(str(path)) == str(path) else path.as_uri()  # A non-UTF-8 name is stored as a URI.


def _to_path(location: str) -> Path:
    if location.startswith("file://"):
        return Path(os.fsdecode(unquote_to_bytes(location.removeprefix("file://").removeprefix("localhost"))))
    if is_local(location):
        return Path(location)
    from airflow.sdk import ObjectStoragePath

    path = ObjectStoragePath(location)
    try:
        path.fs  # noqa: B018
    except (ValueError, ImportError, NotImplementedError) as error:
        raise NewsmillError(f"Cannot open {location}: install Airflow's provider for it ({error}).") from error
    return cast(Path, path)


def _stat_file(path: Path) -> tuple[ArchiveFile, datetime]:
    stat: Any = path.stat()
    version = stat.st_mtime_ns if isinstance(path, Path) else cast(Any, path).ukey()
    modified_seconds = stat.st_mtime.timestamp() if isinstance(stat.st_mtime, datetime) else stat.st_mtime
    modified_at = datetime.fromtimestamp(modified_seconds, UTC) if modified_seconds else datetime.now(UTC)
    return ArchiveFile(_to_location(path), stat.st_size, f"{stat.st_size} {version}"), modified_at


def _to_archive_file(path: Path) -> ArchiveFile:
    try:
        return _stat_file(path)[0]
    except OSError:
        # The error is recorded when the file is opened, so the other files are still imported.
        return ArchiveFile(_to_location(path), 0, None)


def _get_base_directory(location: str) -> str:
    return _GLOB_CHARACTER.split(get_pattern_prefix(location))[0].rpartition("/")[0] + "/"


def _expand_glob(location: str) -> list[Path]:
    if is_local(location):
        return sorted(map(Path, glob.glob(location, recursive=True)))
    directory = _get_base_directory(location)
    return sorted(_to_path(directory).glob(location.removeprefix(directory)), key=str)


def _find_paths(location: str) -> Iterator[Path]:
    # In a URL a question mark starts the query, so only a local path can contain a literal one.
    if (is_local(location) or not _GLOB_CHARACTER.search(location)) and (path := _to_path(location)).exists():
        if not (path.is_dir() or path.is_file()):
            raise NewsmillError(f"{location} is a pipe or a device, which a worker cannot open. Save it to a file.")
        yield from find_page_files(path) if path.is_dir() else [path]
    elif _GLOB_CHARACTER.search(location):
        for path in _expand_glob(location):
            yield from find_page_files(path) if path.is_dir() else filter(is_page_file, [path])


def find_files(location: str, since: date | None = None, until: date | None = None) -> Iterator[ArchiveFile]:
    """Yield the existing files at `location`. A date pattern is expanded from `since` to `until` or today."""
    locations = [location]
    if is_date_pattern(location):
        if since is None:
            raise NewsmillError(f"{location} has a {{date}}, so it needs the first day of a range (--since).")
        days = iter_days(since, until or datetime.now(UTC).date())
        locations = list(dict.fromkeys(fill_pattern(location, day) for day in days))
    try:
        for expanded_location in locations:
            yield from (
                [ArchiveFile(expanded_location, _DEFAULT_DOWNLOAD_BYTES, None)]
                if is_http_url(expanded_location)
                else map(_to_archive_file, _find_paths(expanded_location))
            )
    except PermissionError as error:
        raise NewsmillError(f"Cannot read {error.filename or location}: {error.strerror or error}.") from error


def check_location_exists(location: str) -> None:
    """Raise `NewsmillError` if a local path, or the base directory of a glob or pattern, does not exist."""
    if is_local(location) and not _to_path(location).exists():
        required_path = (
            _get_base_directory(location) if is_date_pattern(location) or _GLOB_CHARACTER.search(location) else location
        )
        if not _to_path(required_path).exists():
            raise NewsmillError(f"{required_path} does not exist.")


@contextmanager
def open_file(location: str) -> Iterator[OpenFile]:
    path = _to_path(location)
    file, modified_at = _stat_file(path)
    with path.open("rb") as stream:
        yield OpenFile(stream, path.as_uri() if is_local(location) else location, modified_at, file.fingerprint)
