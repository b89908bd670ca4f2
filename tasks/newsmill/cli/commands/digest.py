"""The `digest` command."""

import sys
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from newsmill.cli.options import OptionalLanguage

app = typer.Typer()


class OutputFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"


@app.command("digest")
def print_digest(
    topic: Annotated[str | None, typer.Option(metavar="T", help="A topic's key, name or keyword.")] = None,
    since: Annotated[
        str, typer.Option(metavar="WHEN", help="A day, month or year, or a span such as 7d or 2w.")
    ] = "7d",
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day, month or year, if not today.")
    ] = None,
    language: OptionalLanguage = None,
    stories: Annotated[int, typer.Option(metavar="N", min=1, max=200, help="How many stories.")] = 10,
    sentences: Annotated[int, typer.Option(metavar="N", min=1, max=20, help="Sentences for each.")] = 3,
    output_format: Annotated[OutputFormat, typer.Option("--format", case_sensitive=False)] = OutputFormat.TEXT,
) -> None:
    """Print the most covered stories of a period."""
    from newsmill.jobs.corpus.digests import build_digest
    from newsmill.local.services import open_corpus
    from newsmill.store.topics.assignments import get_latest_day
    from newsmill.summaries.periods import parse_period
    from newsmill.summaries.rendering import render_markdown, render_text

    first_day, last_day = parse_period(since, until, datetime.now().astimezone().date())
    with open_corpus() as db:
        digest = build_digest(db, first_day, last_day, topic, language, stories, sentences)
        latest_day = get_latest_day(db, last_day)
    print(*(render_markdown if output_format is OutputFormat.MARKDOWN else render_text)(digest), sep="\n")
    if latest_day and latest_day < first_day:
        print(f"The newest article before this period is from {latest_day}. Try --until {latest_day}.", file=sys.stderr)
