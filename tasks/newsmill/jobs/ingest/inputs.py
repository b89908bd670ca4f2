"""Planning of a run on user-supplied inputs: files go to the importer, and other URLs to the crawler."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from newsmill.date_range import ALL_DATES, DateRange, is_date_pattern, parse_date_range
from newsmill.errors import NewsmillError
from newsmill.jobs.ingest import archives
from newsmill.jobs.ingest.locations import (
    check_location_exists,
    check_scheme,
    find_files,
    is_crawlable,
    is_local,
    normalise_location,
)
from newsmill.store.connection import connect
from newsmill.store.ingest import sources
from newsmill.store.ingest.archives import ArchiveFile, enqueue_files
from newsmill.urls import is_http_url

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Inputs:
    files: list[str]
    urls: list[str]
    date_range: DateRange


def parse_params(params: Mapping[str, Any]) -> Inputs:
    """Parse the backfill DAG's `params`."""
    locations = dict.fromkeys(normalise_location(line) for line in params.get("inputs") or () if line.strip())
    files, urls = (
        [location for location in locations if not is_crawlable(location)],
        list(filter(is_crawlable, locations)),
    )
    return Inputs(files, urls, parse_date_range(params.get("since"), params.get("until")))


def build_params(raw_locations: Sequence[str], since: str | None = None, until: str | None = None) -> dict[str, Any]:
    """Build the backfill DAG's parameters from command-line values, validating them before Airflow starts."""
    for raw_location in raw_locations:
        check_scheme(raw_location)
    locations, date_range = list(map(normalise_location, raw_locations)), parse_date_range(since, until)
    if date_range and not locations:
        raise NewsmillError("`--since` and `--until` require an input. Give the archives or the site to select from.")
    for location in locations:
        if not is_crawlable(location) and (is_local(location) or is_http_url(location)):
            _find_first_file(location, date_range)
    return {
        "inputs": locations,
        "since": date_range.since and str(date_range.since),
        "until": date_range.until and str(date_range.until),
    }


def _find_first_file(location: str, date_range: DateRange) -> ArchiveFile:
    check_location_exists(location)
    if (file := next(find_files(location, date_range.since, date_range.until), None)) is None:
        raise NewsmillError(f"No WARC, ARC, HTML or JSON Lines file was found at {location}.")
    return file


def plan_import(run_id: str, params: Mapping[str, Any]) -> list[int]:
    inputs = parse_params(params)
    if not (inputs.files or inputs.urls):
        return []
    pattern_files, other_files = list[ArchiveFile](), list[ArchiveFile]()
    for location in inputs.files:
        files = list(find_files(location, inputs.date_range.since, inputs.date_range.until)) or [
            _find_first_file(location, inputs.date_range)
        ]
        (pattern_files if is_date_pattern(location) else other_files).extend(
            files
        )  # The date range has already selected a pattern's files, so it does not filter their records.
    log.info("The inputs match %d files.", len(pattern_files) + len(other_files))
    with connect() as db:
        enqueue_files(db, run_id, pattern_files, ALL_DATES)
        enqueue_files(db, run_id, other_files, inputs.date_range)
        return archives.plan_shards(db, run_id)


def plan_fetch(params: Mapping[str, Any]) -> list[int]:
    if not (inputs := parse_params(params)).urls:
        return []
    from newsmill.jobs.ingest import polling  # A run with only files need not import the crawler.

    with connect() as db:
        input_sources = [sources.add_source(db, url, is_saved=False)[0] for url in sorted(inputs.urls)]
        return polling.enqueue_sources(db, input_sources, inputs.date_range)


def get_source_ids(params: Mapping[str, Any]) -> list[int]:
    with connect() as db:
        return sources.get_unsaved_source_ids(db, parse_params(params).urls)
