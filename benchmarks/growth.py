"""Measures how costs grow with the corpus. Each step is a directory of archives, imported in order into one home."""

import argparse
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.homes import run_newsmill, time_newsmill, use_home
from benchmarks.measure import print_table
from newsmill.local.services import open_corpus
from newsmill.store.connection import execute_sql


@contextmanager
def monitor_peak_memory(home: Path) -> Iterator[list[int]]:
    """Sample the resident memory of Airflow's processes. Yield a one-element list with the peak in bytes."""
    peak_bytes, stop_event = [0], threading.Event()

    def sample_memory() -> None:
        while not stop_event.wait(0.5):
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    if Path(process.cwd()) == home / "airflow":
                        peak_bytes[0] = max(peak_bytes[0], process.memory_info().rss)

    (sampler_thread := threading.Thread(target=sample_memory)).start()
    try:
        yield peak_bytes
    finally:
        stop_event.set()
        sampler_thread.join()


def print_table_sizes() -> None:
    with open_corpus() as db:
        article_count, word_count = execute_sql(db, "SELECT count(*), sum(words) FROM articles").one()
        table_sizes = execute_sql(
            db, "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables ORDER BY 2 DESC"
        ).all()
    rows = [
        (table_name, size_bytes // article_count)
        for table_name, size_bytes in table_sizes
        if size_bytes >= 50 * article_count
    ]
    print_table(
        ("Table", "Bytes an article"),
        [*rows, ("all", sum(size_bytes for _, size_bytes in table_sizes) // article_count)],
    )
    print(f"{article_count:,} articles of {word_count // article_count} words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", type=Path)
    parser.add_argument("--home", type=Path, help="a persistent home to import into, for use by `benchmarks.commands`")
    options = parser.parse_args()

    def count_pages() -> int:
        return int(json.loads(run_newsmill("status", "--json"))["pages"])

    def measure_step(step_directory: Path) -> tuple[object, ...]:
        initial_page_count = count_pages()
        with monitor_peak_memory(home) as peak_bytes:
            seconds = time_newsmill("run", step_directory)
        added_page_count = count_pages() - initial_page_count
        return (
            initial_page_count,
            added_page_count,
            seconds,
            added_page_count / seconds,
            peak_bytes[0] >> 20,
            time_newsmill("status"),
        )

    with use_home(options.home) as home:
        run_newsmill("run")
        header = ("Pages before", "Added", "Seconds", "Pages a second", "Largest process, MB", "`status`, s")
        print_table(header, map(measure_step, options.steps))
        print_table_sizes()


if __name__ == "__main__":
    main()
