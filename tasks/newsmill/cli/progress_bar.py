"""Shows the progress reports of a job that runs in this process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from newsmill.progress import create_line_handler, use_progress_handler


@contextmanager
def show_progress() -> Iterator[None]:
    """Show a progress bar on standard error if it is a terminal, and otherwise an occasional line."""
    if not sys.stderr.isatty():
        with use_progress_handler(create_line_handler(lambda line: print(line, file=sys.stderr))):
            yield
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task_id = progress.add_task("Starting", total=None)

        def update_bar(description: str, completed_count: int, total: int | None) -> None:
            label = description if total else f"{description}: {completed_count:,}"
            progress.update(task_id, description=label, completed=completed_count if total else 0, total=total)

        with use_progress_handler(update_bar):
            yield
