"""The `demo` command: the whole pipeline on a fictional newspaper."""

import os
import shlex
import shutil
import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from newsmill.errors import NewsmillError

app = typer.Typer()
_TOPIC, _MARKER_FILE_NAME = "weather", "made-by-newsmill-demo"


def _has_user_data() -> bool:
    """Return whether the demo corpus has sources or pages that the user added later, such as in the web UI."""
    from newsmill.demo.newspaper import EDITIONS, count_served_pages
    from newsmill.local.services import open_corpus
    from newsmill.store.corpus.counts import count_pages
    from newsmill.store.ingest.sources import list_saved_sources

    with open_corpus() as db:
        return len(list_saved_sources(db)) > len(EDITIONS) or count_pages(db).page_count > count_served_pages()


def _reset_demo_home(home: Path) -> None:
    """Switch the environment to `home` with default settings, and delete the previous demo in it."""
    from newsmill.local.services import stop_services

    if home.exists() and any(home.iterdir()) and not (home / _MARKER_FILE_NAME).exists():
        raise NewsmillError(f"{home} holds something other than a demo. Choose another directory with --home.")
    for name in [name for name in os.environ if name.upper().startswith("NEWSMILL_")]:
        del os.environ[name]
    os.environ |= {"NEWSMILL_HOME": str(home), "NEWSMILL_HOST_DELAY": "0"}
    if (home / _MARKER_FILE_NAME).exists() and _has_user_data():
        raise NewsmillError(f"{home} holds news of your own, so remove it yourself or choose another with --home.")
    stop_services()
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / _MARKER_FILE_NAME).touch()


def _print_export(output_directory: Path) -> None:
    from newsmill.export.options import ExportOptions
    from newsmill.formats.text_files import read_lines
    from newsmill.jobs.export.exporter import export_corpus
    from newsmill.jobs.export.selection import SelectionRequest
    from newsmill.local.services import open_corpus

    with open_corpus() as db:
        export_corpus(db, output_directory, SelectionRequest(topics=[_TOPIC]), ExportOptions())
    for path in sorted(output_directory.rglob("*.txt")):
        print(f"\n{path}", *(f"  {line}" for line in islice(read_lines(path), 3)), sep="\n")


def _print_language_model(output_directory: Path) -> None:
    from importlib.resources import as_file, files

    from newsmill.cli.formatting.export import describe_language_model
    from newsmill.cli.progress_bar import show_progress
    from newsmill.jobs.export.language_model import build_language_model
    from newsmill.jobs.export.selection import SelectionRequest
    from newsmill.lm.options import ModelOptions
    from newsmill.local.services import open_corpus

    with as_file(files("newsmill.demo") / "forecast.txt") as sample_path, open_corpus() as db, show_progress():
        request = SelectionRequest("cs", sample_path=sample_path)
        manifest = build_language_model(db, output_directory, request, ModelOptions())
    print(*describe_language_model(output_directory, manifest), sep="\n")


@app.command("demo")
def run_demo(
    home: Annotated[Path | None, typer.Option(metavar="DIR", help="The demo's home, recreated on each run.")] = None,
) -> None:
    """Go from a fictional newspaper to a language model."""
    from platformdirs import user_data_path

    from newsmill.cli.formatting.models import describe_retrainings
    from newsmill.cli.formatting.status import describe_corpus
    from newsmill.cli.progress import run_dag
    from newsmill.demo.newspaper import serve_newspaper
    from newsmill.jobs.ingest.sources import add_source
    from newsmill.local.services import open_airflow, open_corpus
    from newsmill.store.ingest.sources import set_paused
    from newsmill.store.topics.retrainings import list_run_retrainings

    home = (home or user_data_path("newsmill-demo")).expanduser().resolve()
    _reset_demo_home(home)
    print("Starting Postgres, Airflow and a newspaper on loopback.", flush=True)
    with serve_newspaper() as feed_urls, open_airflow() as client, open_corpus() as db:
        sources = [add_source(db, feed_url)[0] for feed_url in feed_urls]
        db.commit()
        print("\n1. The daily DAG fetches and processes the Czech and Hungarian editions.", flush=True)
        run_dag(client, "newsmill_daily", {})
        print(*describe_corpus(db), sep="\n")
        for source in sources:
            set_paused(db, source.id, True)  # The newspaper's server stops with the demo.
        db.commit()
        print("\n2. The retraining DAG learns topics from the publisher's tags.", flush=True)
        run_id = run_dag(client, "newsmill_retrain", {})
        print(*describe_retrainings(list_run_retrainings(db, run_id)), sep="\n")
        print(f"\n3. The export of the topic “{_TOPIC}”, as it is spoken:")
        _print_export(home / "export")
        print("\n4. A Czech language model, adapted to the transcript of a weather forecast:", flush=True)
        _print_language_model(home / "lm")
    command = f"NEWSMILL_HOME={shlex.quote(str(home))} {shlex.quote(sys.argv[0])}"
    print("\nEverything has stopped. To open this corpus in the web UI, and to close it again:")
    print(f"  {command} up\n  {command} down")
