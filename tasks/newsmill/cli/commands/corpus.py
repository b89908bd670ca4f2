"""The `run`, `status` and `retry` commands."""

import json
import time
from datetime import timedelta
from typing import Annotated

import typer

from newsmill.errors import NewsmillError

app = typer.Typer()


@app.command("run")
def run_pipeline(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(help="Archives, directories, JSON Lines files or URLs. None: the saved sources."),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day, month or year to include.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day, month or year to include.")] = None,
) -> None:
    """Ingest pages and process all queued work."""
    from newsmill.cli.formatting.sources import format_ingest_errors
    from newsmill.cli.formatting.status import describe_corpus
    from newsmill.cli.progress import run_dag
    from newsmill.jobs.ingest.inputs import build_params
    from newsmill.local.services import open_airflow, open_corpus
    from newsmill.store.ingest.families import count_replaced_revisions

    params, start_time = build_params(inputs or [], since, until), time.monotonic()
    with open_airflow() as client:
        failure = None
        with open_corpus() as db:
            earlier_replaced_count = count_replaced_revisions(db)
        try:
            run_dag(client, "newsmill_backfill" if inputs else "newsmill_daily", params if inputs else {})
        except NewsmillError as error:
            failure = error  # Print the counts and the ingest errors before raising.
        with open_corpus() as db:
            print(
                *describe_corpus(db, count_replaced_revisions(db) - earlier_replaced_count),
                *format_ingest_errors(db, timedelta(seconds=time.monotonic() - start_time)),
                sep="\n",
            )
    if failure:
        raise failure


@app.command("status")
def print_status(as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False) -> None:
    """Count the corpus's pages by their state."""
    from newsmill.local.services import open_corpus
    from newsmill.store.corpus.counts import count_pages

    with open_corpus() as db:
        if as_json:
            print(json.dumps(count_pages(db).to_dict()))
        else:
            from newsmill.cli.formatting.sources import format_ingest_errors
            from newsmill.cli.formatting.status import describe_corpus

            print(*describe_corpus(db), *format_ingest_errors(db), sep="\n")


@app.command("retry")
def retry_failed_pages() -> None:
    """Queue the failed articles and links again."""
    from newsmill.local.services import open_corpus
    from newsmill.store.ingest.link_retries import retry_failed_links
    from newsmill.store.work_queue import retry_failures

    with open_corpus() as db:
        link_count = retry_failed_links(db)
        db.commit()  # The crawler locks pages before links, so the opposite order in one transaction could deadlock.
        page_count = link_count + retry_failures(db)
    print(f"Queued {page_count:,} again. The next run processes them." if page_count else "Nothing has failed.")
