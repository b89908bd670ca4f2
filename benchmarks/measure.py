"""Timing and table output for the benchmarks."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

# A small intermediate process starts the command, since a child's peak memory includes its parent's.
_RESOURCE_USAGE_SCRIPT = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)
sys.exit(status != 0)
"""


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    start_time = time.process_time()
    function()
    return time.process_time() - start_time


def measure_command(arguments: Sequence[object]) -> tuple[float, int]:
    """Run a command, and return its CPU-seconds and its peak memory in MB."""
    output = subprocess.check_output([sys.executable, "-c", _RESOURCE_USAGE_SCRIPT, *map(str, arguments)], text=True)
    cpu_seconds, peak_megabytes = output.split()[-2:]
    return float(cpu_seconds), int(peak_megabytes)


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 2 else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print `header` and `rows` as a Markdown table."""
    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(map(_format_cell, row)), "|", flush=True)
    print()
