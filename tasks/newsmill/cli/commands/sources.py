"""The `sources` commands."""

import sys
from getpass import getpass
from pathlib import Path
from typing import Annotated

import typer

from newsmill.errors import NewsmillError
from newsmill.masking import mask_secrets

app = typer.Typer()
sources_app = typer.Typer(help="Manage the newspapers and archives that the daily run reads.", no_args_is_help=True)
app.add_typer(sources_app, name="sources")

SourceIdentifiers = Annotated[
    list[str], typer.Argument(metavar="SOURCE", help="Numbers from `sources list`, or locations.")
]


@sources_app.command("add")
def add_sources(
    locations: Annotated[
        list[str] | None,
        typer.Argument(help="Front pages, feeds, sitemaps, directories, or patterns such as crawls/{date}.warc.gz."),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="OPML, or a file with a URL on each line.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day, month or year to include.")] = None,
) -> None:
    """Add sources. Nothing is fetched until the next run."""
    from newsmill.collect.discovery.source_lists import is_source_list, read_source_list
    from newsmill.date_range import parse_period_bounds
    from newsmill.jobs.ingest.sources import add_source
    from newsmill.local.services import open_corpus

    source_locations, first_day = read_source_list(file) if file else [], parse_period_bounds(since)[0]
    for location in locations or ():
        source_locations += read_source_list(Path(location)) if is_source_list(location) else [location]
    if not source_locations:
        raise NewsmillError("Give the URL of a newspaper, a feed or a sitemap, or a list of them with --file.")
    with open_corpus() as db:
        results = [add_source(db, location, first_day) for location in source_locations]
    for source, is_new in results:
        print(f"{'Added' if is_new else 'Already there:'} {mask_secrets(source.location)}")


@sources_app.command("list")
def list_sources(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each.")] = False) -> None:
    """Show each source and its health."""
    from dataclasses import asdict

    from newsmill.cli.formatting.sources import format_source_health
    from newsmill.formats.jsonlines import print_rows
    from newsmill.local.services import open_corpus
    from newsmill.store.ingest.health import get_source_health

    with open_corpus() as db:
        health_reports = get_source_health(db)
    if as_json:
        print_rows(asdict(report) | {"state": report.state} for report in health_reports)
    else:
        print(*format_source_health(health_reports), sep="\n")


@sources_app.command("remove")
def remove_sources(identifiers: SourceIdentifiers) -> None:
    """Remove sources. Their articles stay."""
    _update_sources(identifiers, "Removed", None)


@sources_app.command("pause")
def pause_sources(identifiers: SourceIdentifiers) -> None:
    """Stop polling sources."""
    _update_sources(identifiers, "Paused", True)


@sources_app.command("resume")
def resume_sources(identifiers: SourceIdentifiers) -> None:
    """Resume polling paused sources."""
    _update_sources(identifiers, "Resumed", False)


@sources_app.command("cookie")
def set_cookie(
    identifier: Annotated[str, typer.Argument(metavar="SOURCE", help="A number from `sources list`, or a location.")],
    site: Annotated[str | None, typer.Option(help="The site that receives it, if not the source's own.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Delete the cookie.")] = False,
) -> None:
    """Set a source's cookie from a hidden prompt or standard input."""
    from newsmill.jobs.ingest.sources import find_source, set_source_cookie
    from newsmill.local.services import open_corpus
    from newsmill.store.ingest import sources

    text = "" if clear else getpass("Cookie: ") if sys.stdin.isatty() else sys.stdin.read()
    with open_corpus() as db:
        source = find_source(db, identifier)
        if clear:
            sources.set_cookie(db, source.id, None)
            message = f"Deleted the cookie of {mask_secrets(source.location)}"
        else:
            message = f"Saved the cookie for {set_source_cookie(db, source, text, site)} and its subdomains."
    print(message)


def _update_sources(identifiers: list[str], action: str, is_paused: bool | None) -> None:
    """Set `is_paused` on the sources, or remove them if it is None, and print `action` for each."""
    from newsmill.jobs.ingest.sources import find_source
    from newsmill.local.services import open_corpus
    from newsmill.store.ingest.sources import remove_source, set_paused

    with open_corpus() as db:
        sources = [find_source(db, identifier) for identifier in identifiers]
        for source in sources:
            if is_paused is None:
                remove_source(db, source.id)
            else:
                set_paused(db, source.id, is_paused)
    for source in sources:
        print(action, mask_secrets(source.location))
