"""Runs and times the installed `newsmill` command on temporary homes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NEWSMILL_EXECUTABLE = Path(sys.executable).with_name("newsmill")


def run_newsmill(*arguments: object) -> str:
    result = subprocess.run([NEWSMILL_EXECUTABLE, *map(str, arguments)], capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"newsmill {arguments[0]} failed: {result.stderr}")
    return result.stdout


def time_newsmill(*arguments: object) -> float:
    """Run the command, and return its wall-clock time in seconds."""
    start_time = time.monotonic()
    run_newsmill(*arguments)
    return time.monotonic() - start_time


@contextmanager
def use_home(persistent_home: Path | None = None) -> Iterator[Path]:
    """Set `NEWSMILL_HOME` to `persistent_home` or to a temporary directory, and stop its services on exit."""
    with tempfile.TemporaryDirectory(prefix="newsmill-benchmark-") as temporary_directory:
        os.environ.pop("NEWSMILL_DATABASE_URL", None)
        os.environ["NEWSMILL_HOME"] = str(home := persistent_home or Path(temporary_directory, "home"))
        try:
            yield home
        finally:
            run_newsmill("down")
