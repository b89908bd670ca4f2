"""Progress reports of long jobs. The caller chooses how they are shown."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

type ProgressHandler = Callable[[str, int, int | None], None]  # Takes a description, a completed count and a total.

_REPORT_INTERVAL_SECONDS = 10
_handler: ContextVar[ProgressHandler] = ContextVar("progress_handler", default=lambda *_: None)


@contextmanager
def use_progress_handler(handler: ProgressHandler) -> Iterator[None]:
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)


def track_progress[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, reporting how many are completed to the active handler."""
    handler = _handler.get()
    for completed_count, item in enumerate(items):
        handler(description, completed_count, total)
        yield item


def create_line_handler(write_line: Callable[[str], object]) -> ProgressHandler:
    """Return a handler for logs and pipes, which calls `write_line` at most once in `_REPORT_INTERVAL_SECONDS`."""
    last_report_time = time.monotonic()

    def report_progress(description: str, completed_count: int, total: int | None) -> None:
        nonlocal last_report_time
        if time.monotonic() - last_report_time >= _REPORT_INTERVAL_SECONDS:
            last_report_time = time.monotonic()
            write_line(
                f"{description}: {completed_count / total:.0%}" if total else f"{description}: {completed_count:,}"
            )

    return report_progress
