"""The parts that the manifests of exports and of language models share."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from newsmill.export.output_directory import MANIFEST_FILE_NAME, compute_checksum
from newsmill.jobs.engine.versions import get_version
from newsmill.jobs.export.selection import ResolvedSelection
from newsmill.jobs.pipeline import STAGES
from newsmill.store.export.selection import OmittedCounts, count_stale_pages
from newsmill.store.resources import read_active_resource_ids

MANIFEST_FORMAT = 1
type Manifest = dict[str, Any]


def create_manifest(resolved_selection: ResolvedSelection, options: dict[str, Any]) -> Manifest:
    """Return the entries that are known before any text is read, as they are after a JSON round trip."""
    options_entry = json.loads(json.dumps(options))
    return {"manifest": MANIFEST_FORMAT, "selection": resolved_selection.manifest_entry, "options": options_entry}


def collect_versions(db: Connection, languages: Iterable[str]) -> dict[str, object]:
    active_ids = read_active_resource_ids(db)
    stage_versions = {
        language: {stage.name: get_version(stage, language, active_ids) for stage in STAGES} for language in languages
    }
    return {"newsmill": version("newsmill"), "stages": stage_versions, "pages_out_of_date": count_stale_pages(db)}


def serialise_omitted_counts(counts: OmittedCounts) -> dict[str, int]:
    return {"duplicates": counts.duplicate_count, "pending": counts.pending_count, "failed": counts.failed_count}


def compute_fingerprint(path: Path) -> dict[str, Any]:
    return {"bytes": path.stat().st_size, "sha256": compute_checksum(path)}


def write_manifest(directory: Path, manifest: Manifest) -> None:
    content = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
    (directory / MANIFEST_FILE_NAME).write_text(content, encoding="utf-8")
