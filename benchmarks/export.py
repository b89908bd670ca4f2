"""Measure export speed and memory, and the perplexity gain of a selection by topic.

python -m benchmarks.export TRAIN.jsonl [--test TEST.jsonl --topics spo met ...] [--articles 200000]
"""

import argparse
import gc
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.corpus import Corpus, generate_synthetic_articles, open_temporary_corpus, to_articles
from benchmarks.measure import measure_command, print_table
from newsmill.export.options import ExportOptions
from newsmill.formats.jsonlines import Row, read_rows
from newsmill.jobs.engine.runner import run_stage
from newsmill.jobs.engine.versions import install_resource
from newsmill.jobs.export.evaluation import evaluate_export
from newsmill.jobs.export.exporter import export_corpus
from newsmill.jobs.export.selection import SelectionRequest
from newsmill.jobs.pipeline import list_downstream_stages
from newsmill.store.connection import execute_sql
from newsmill.topics.taxonomy.tree import Topic, Tree

type TableRow = tuple[object, ...]
_OPTIONS_BY_FLAGS = {
    "": ExportOptions.parse("text"),
    "--gzip": ExportOptions.parse("text", gzip=True),
    "--split 90/5/5": ExportOptions.parse("text", split="90/5/5"),
    **{f"--format {name}": ExportOptions.parse(name) for name in ("frequencies", "lemmas", "jsonl", "parquet")},
}


def measure_speeds(corpus: Corpus, output_directory: Path) -> Iterator[TableRow]:
    """Yield each format's words per CPU-second in a warm process, and the whole command's CPU time and peak memory.

    CPU time includes Postgres.
    """
    query = "SELECT sum(words) FROM articles WHERE page_id NOT IN (SELECT page_id FROM duplicates)"
    word_count, peak_sizes = execute_sql(corpus.db, query).scalar_one(), list[int]()

    def run_command(flags: str) -> None:
        newsmill = Path(sys.executable).with_name("newsmill")
        peak_sizes.append(measure_command([newsmill, "export", "--out", output_directory, *flags.split()])[1])

    def measure_seconds(job: Callable[[], object]) -> float:
        shutil.rmtree(output_directory)
        return corpus.measure_cpu_seconds(job)

    gc.freeze()  # Excludes the stages' models and the input rows from collection, since a real export has neither.
    export_corpus(corpus.db, output_directory, SelectionRequest(), ExportOptions())
    print(
        json.dumps(json.loads((output_directory / "manifest.json").read_text())["text_left_out"]),
        f"of {word_count:,} words\n",
    )
    for flags, export_options in _OPTIONS_BY_FLAGS.items():
        warm_seconds = median(
            measure_seconds(partial(export_corpus, corpus.db, output_directory, SelectionRequest(), export_options))
            for _ in range(3)
        )
        command_seconds = measure_seconds(partial(run_command, flags))
        yield flags or "text", word_count / warm_seconds / 1e6, command_seconds, peak_sizes[-1]


def apply_gold_labels(corpus: Corpus, page_ids: Sequence[int], rows: Sequence[Row]) -> None:
    """Install a tree of the labels in `rows`, and store each article's labels as a correction."""
    keys = sorted({key for row in rows for key in row.get("topics")})
    install_resource(corpus.db, "tree", "", Tree(Topic(key, None, {"en": key}) for key in keys).dump(), {})
    for page_id, row in zip(page_ids, rows, strict=True):
        statement = "INSERT INTO corrections (page_id, topics) VALUES (:id, :topics)"
        execute_sql(corpus.db, statement, id=page_id, topics=row.get("topics"))


def measure_perplexities(corpus: Corpus, sample_paths: dict[str, Path], use_gold_labels: bool) -> Iterator[TableRow]:
    for topic, sample_path in sample_paths.items():
        request = (
            SelectionRequest("cs", topics=[topic])
            if use_gold_labels
            else SelectionRequest("cs", topic_sample_path=sample_path)
        )
        resolved_selection, comparison = evaluate_export(corpus.db, sample_path, request)
        scores = comparison.selection, comparison.random_selection, comparison.whole_corpus, comparison.interpolation
        yield (
            topic if use_gold_labels else f"{topic}: {', '.join(resolved_selection.sample_topics)}",
            comparison.sample_word_count,
            comparison.selection.word_count,
            *(score.perplexity for score in scores),
            f"{1 - comparison.interpolation.perplexity / comparison.whole_corpus.perplexity:.1%}",
            " / ".join(f"{score.oov_rate:.1%}" for score in scores[:3]),
        )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("--test", type=Path, help="Compare perplexities on this file's articles, without timing.")
    parser.add_argument("--topics", nargs="+", default=["spo", "met", "zdr", "dpr", "sko", "ene", "bur", "pol"])
    parser.add_argument("--articles", type=int, default=0, help="Add synthetic articles up to this total.")
    arguments = parser.parse_args(argv)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    rows = list(read_rows(arguments.train))
    real_articles = to_articles(rows, "cs")
    with open_temporary_corpus() as corpus, tempfile.TemporaryDirectory() as temporary_directory:
        page_ids = corpus.add_articles(real_articles, "normalise")
        corpus.add_articles(
            islice(generate_synthetic_articles(real_articles), max(arguments.articles - len(real_articles), 0)),
            "normalise",
        )
        for stage in list_downstream_stages("clean"):
            run_stage(stage)
        if not arguments.test:
            header = ["export", "million words a CPU-second", "whole command, CPU-seconds", "peak MB"]
            print_table(header, measure_speeds(corpus, Path(temporary_directory) / "out"))
            return
        test_rows, sample_paths = (
            list(read_rows(arguments.test)),
            {topic: Path(temporary_directory) / topic for topic in arguments.topics},
        )
        for topic, path in sample_paths.items():
            path.write_text("\n".join(row.text for row in test_rows if topic in row.get("topics")), encoding="utf-8")
        header = ["sample", "words", "selected", "selection", "random", "whole", "interpolated", "gain", "unknown"]
        print_table(header, measure_perplexities(corpus, sample_paths, use_gold_labels=False))
        apply_gold_labels(corpus, page_ids, rows)
        print_table(header, measure_perplexities(corpus, sample_paths, use_gold_labels=True))


if __name__ == "__main__":
    main()
