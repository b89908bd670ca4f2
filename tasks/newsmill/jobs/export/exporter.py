"""Export of a selection of the corpus to a directory."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from sqlalchemy import Connection

from newsmill.export.options import ExportOptions
from newsmill.export.output_directory import check_destination, create_directory_atomically
from newsmill.export.writers import write_files
from newsmill.filters.annotations import FilterStatistics
from newsmill.filters.kinds import FilterKind
from newsmill.jobs.export.items import ItemReader
from newsmill.jobs.export.manifests import (
    Manifest,
    collect_versions,
    compute_fingerprint,
    create_manifest,
    serialise_omitted_counts,
    write_manifest,
)
from newsmill.jobs.export.selection import SelectionRequest, create_empty_selection_error, resolve_selection
from newsmill.jobs.export.snapshot import open_snapshot
from newsmill.progress import track_progress
from newsmill.store.export.selection import count_omitted_articles, has_articles


def export_corpus(
    db: Connection, output_directory: Path, request: SelectionRequest, options: ExportOptions
) -> Manifest:
    """Write the export to `output_directory` and return its manifest. Commits the open transaction of `db` first."""
    output_directory = output_directory.expanduser().resolve()
    with open_snapshot(db):
        resolved_selection = resolve_selection(db, request)
        selection, manifest = resolved_selection.selection, create_manifest(resolved_selection, asdict(options))
        check_destination(output_directory, manifest)
        omitted_counts, reader = count_omitted_articles(db, selection), ItemReader(db, options)
        if not has_articles(db, selection):
            raise create_empty_selection_error(resolved_selection, omitted_counts)
        with create_directory_atomically(output_directory) as staging_directory, ExitStack() as stack:
            if sample := resolved_selection.sample:
                from newsmill.jobs.export.similar_text import open_similar_items  # It loads numba.

                items, manifest["ranking"] = stack.enter_context(
                    open_similar_items(db, resolved_selection, sample, reader, staging_directory)
                )
            else:
                items = reader.iter_items(selection)
            file_counts = write_files(
                track_progress(items, "Exporting articles"), reader.filter_statistics, staging_directory, options
            )
            manifest |= {
                "versions": collect_versions(db, sorted(reader.languages)),
                "articles": sum(counts["articles"] for counts in file_counts.values()),
                "articles_left_out": serialise_omitted_counts(omitted_counts),
                "text_left_out": {}
                if options.format.has_whole_articles
                else _summarise_filters(reader.filter_statistics),
                "files": {
                    name: counts | compute_fingerprint(staging_directory / name) for name, counts in file_counts.items()
                },
            }
            write_manifest(staging_directory, manifest)
    return manifest


def _summarise_filters(statistics: FilterStatistics) -> dict[str, dict[str, int]]:
    return {
        str(kind): {"sentences": statistics.sentence_counts[kind], "words": statistics.word_counts[kind]}
        for kind in FilterKind
    }
