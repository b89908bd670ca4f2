"""Times each command and DAG on a small and a large input, and each corpus page, and lists the slowest first.

It retrains the homes and changes their vocabulary, so pass homes that `benchmarks.growth` created.
"""

import argparse
import json
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.homes import time_newsmill, use_home
from benchmarks.measure import print_table
from newsmill.cli.progress import run_dag
from newsmill.formats.jsonlines import read_rows
from newsmill.local.services import open_airflow

CORPUS_COMMANDS = (
    "--help", "status", "retry", "sources list", "tree show", "tree suggest", "models list", "vocabulary list",
    "digest --since 2011-03-24 --until 2011-03-30", "export --topic sport --out {}/sport", "export --out {}/all",
    "export --format jsonl --topic sport --out {}/jsonl", "run",
    "tree export {}/tree.csv", "tree import {}/tree.csv", "evaluate export {}/sample.txt --lang cs --topic weather",
    "evaluate topics --lang cs", "retrain", "models show 1",
)  # fmt: skip
# These enqueue work for the next run, so they are timed after the pages.
ENQUEUEING_COMMANDS = (
    "models use shipped --lang cs --kind topics",
    "vocabulary import {}/words.csv --lang cs",
    "sources add {}/empty",
)
SAMPLE_TEXT = "Zítra bude zataženo, místy s deštěm.\nTeploty vystoupí na deset stupňů a vítr zesílí.\n"
_PATH_ARGUMENT_PATTERN = re.compile(r"(?: --out)? {}/\S+")
PAGE_PATHS = (
    "/", "/sources", "/topics", "/topic?key=sport", "/topic?key=weather", "/articles", "/articles?q=vládou",
    "/articles?q=fotbalisté+brankáři", "/articles?q=nikdejinde", "/articles?topic=sport&language=cs",
    "/articles?q=korun&topic=doprava&until=2011-03-10", "/articles/100", "/models",
)  # fmt: skip


def time_file_commands(
    articles_path: Path, archive_path: Path, work_directory: Path
) -> Iterator[tuple[str, float, float]]:
    rows = [{"title": row.title, "text": row.text} for row in read_rows(articles_path)]
    for size, selected_rows in (("small", rows[:1]), ("large", rows)):
        (work_directory / f"{size}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in selected_rows))
        (work_directory / f"{size}.txt").write_text("".join(row["text"] + "\n" for row in selected_rows))
    (work_directory / "small.html").write_text(f"<html><body><article><p>{rows[0]['text']}</p></article></body></html>")
    input_paths = {"clean": (work_directory / "small.html", archive_path)}
    for command, suffix in (("normalise", "txt"), ("lemmatise", "txt"), ("summarise", "jsonl"), ("classify", "jsonl")):
        input_paths[f"{command} --lang cs"] = (work_directory / f"small.{suffix}", work_directory / f"large.{suffix}")
    input_paths["entities --lang hu"] = (work_directory / "small.txt", work_directory / "large.txt")
    for command, (small_path, large_path) in input_paths.items():
        yield (
            f"`{command}`",
            min(time_newsmill(*command.split(), small_path) for _ in range(2)),
            time_newsmill(*command.split(), large_path),
        )


def time_home(home: Path, work_directory: Path) -> tuple[dict[str, float], dict[str, float]]:
    """Return the seconds for each command and for each page, measured with the scheduler already running."""
    (work_directory / "sample.txt").write_text(SAMPLE_TEXT * 50, encoding="utf-8")
    (work_directory / "words.csv").write_text("written,spoken\nUSA,ú es á\n", encoding="utf-8")
    (work_directory / "empty").mkdir()

    def time_commands(commands: Iterable[str]) -> dict[str, float]:
        return {command: time_newsmill(*command.format(work_directory).split()) for command in commands}

    def time_call(function: Callable[..., object], *arguments: object) -> float:
        start_time = time.monotonic()
        function(*arguments)
        return time.monotonic() - start_time

    with use_home(home):
        with open_airflow() as client:
            command_seconds = time_commands(CORPUS_COMMANDS)
            params = {"out": str(work_directory / "form"), "topics": ["sport"]}
            command_seconds["newsmill_export, sport"] = time_call(run_dag, client, "newsmill_export", params)

            def request_page(path: str) -> None:
                client.http.get(f"/newsmill{path}").raise_for_status()

            page_seconds = {path: median(time_call(request_page, path) for _ in range(3)) for path in PAGE_PATHS}
            command_seconds |= time_commands(ENQUEUEING_COMMANDS)
        return command_seconds | time_commands(["up", "down"]), page_seconds


def _build_comparison_rows(
    small_seconds: dict[str, float], large_seconds: dict[str, float]
) -> list[tuple[str, float, float]]:
    return [
        (f"`{_PATH_ARGUMENT_PATTERN.sub('', name)}`", small_seconds[name], large_seconds[name])
        for name in small_seconds
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", nargs=2, type=Path, metavar=("ARTICLES", "ARCHIVE"), help="Czech JSON Lines, a WARC")
    parser.add_argument(
        "--homes", nargs=2, type=Path, metavar=("SMALL", "LARGE"), help="two homes of Czech news from March 2011"
    )
    options = parser.parse_args()
    tables = []
    with tempfile.TemporaryDirectory() as small_work_directory, tempfile.TemporaryDirectory() as large_work_directory:
        if options.files:
            articles_path, archive_path = options.files
            tables.append(list(time_file_commands(articles_path, archive_path, Path(small_work_directory))))
        if options.homes:
            small_timings = time_home(options.homes[0], Path(small_work_directory))
            large_timings = time_home(options.homes[1], Path(large_work_directory))
            tables += map(_build_comparison_rows, small_timings, large_timings, strict=True)
    for rows in tables:
        print_table(("", "Small, s", "Large, s"), sorted(rows, key=lambda row: -row[2]))


if __name__ == "__main__":
    main()
