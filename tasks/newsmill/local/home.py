"""The home directory, and the file locks through which concurrent commands share its services."""

import fcntl
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.formats.atomic_write import write_atomically

_MIN_FREE_BYTES = 64 << 20


@dataclass(frozen=True, slots=True)
class Home:
    path: Path

    def ensure_directory(self, name: str) -> Path:
        """Return the subdirectory `name`, creating it with mode 0700. Existing directories keep their permissions."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / name).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise NewsmillError(
                f"Cannot use {self.path} as newsmill's home ({error.strerror}). Set NEWSMILL_HOME to another directory."
            ) from error
        return self.path / name

    def check_disk_space(self) -> None:
        """Raise `NewsmillError` while Postgres still has enough disk space to shut down and restart."""
        if shutil.disk_usage(self.path).free < _MIN_FREE_BYTES:
            raise NewsmillError(f"The disk that contains {self.path} is full. Free some space and rerun the command.")

    @contextmanager
    def lock_service(self, service: str) -> Iterator[None]:
        """Hold the exclusive lock that serialises starting and stopping `service`."""
        with (self.ensure_directory("run") / f"{service}.gate").open("a") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            yield

    def _is_in_use(self, service: str) -> bool:
        with (self.ensure_directory("run") / f"{service}.users").open("a") as usage_lock_file:
            try:
                fcntl.flock(usage_lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    @contextmanager
    def use_service[T](self, service: str, start: Callable[[bool], T], stop: Callable[[], None]) -> Iterator[T]:
        """Hold a shared lock on `service`, and yield the result of `start`. The last user to exit calls `stop`.

        `start` receives whether this command is the only user. The kernel releases the lock of a killed command.
        """
        usage_lock_file = (self.ensure_directory("run") / f"{service}.users").open("a")
        try:
            with self.lock_service(service):
                is_only_user = not self._is_in_use(service)
                fcntl.flock(usage_lock_file, fcntl.LOCK_SH)
                start_result = start(is_only_user)
            yield start_result
        finally:
            with self.lock_service(service):
                usage_lock_file.close()
                if not self._is_in_use(service):
                    stop()


def write_private_file(path: Path, text: str) -> None:
    """Replace `path` atomically with a file of mode 0600 that contains `text`."""
    write_atomically(path, text.encode(), mode=0o600)
