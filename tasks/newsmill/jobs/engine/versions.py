"""Computes the current version of each layer, and enqueues the layers that have another."""

from collections.abc import Mapping

from sqlalchemy import Connection

from newsmill.jobs.engine.stage import Stage
from newsmill.jobs.pipeline import STAGES
from newsmill.store import layers, resources, work_queue


def get_version(stage: Stage, language: str, active_ids: resources.ActiveResourceIds) -> str:
    """Return the code version of `stage` with the ids of its active resources, such as `1 topics:12 tree:4`."""
    resource_ids = ((kind, resources.get_resource_id(active_ids, kind, language)) for kind in stage.resource_kinds)
    return " ".join(
        [str(stage.version), *(f"{kind}:{resource_id}" for kind, resource_id in resource_ids if resource_id)]
    )


def _find_changed_stages(db: Connection) -> list[tuple[Stage, dict[str, str]]]:
    """Return each stage whose versions differ from those last enqueued, with its current version by language."""
    active_ids, enqueued_versions = resources.read_active_resource_ids(db), layers.read_enqueued_versions(db)
    changed_stages: list[tuple[Stage, dict[str, str]]] = []
    for stage in STAGES:
        languages = {
            resources.ALL_LANGUAGES,
            *(language for kind, language in active_ids if kind in stage.resource_kinds),
        }
        versions = {language: get_version(stage, language, active_ids) for language in languages}
        if versions != enqueued_versions.get(stage.name):
            changed_stages.append((stage, versions))
    return changed_stages


def enqueue_stale_layers(db: Connection) -> int:
    """Enqueue the layers with an outdated version, and return the total queue length of the changed stages.

    No layer is scanned unless a stage's code version or resources have changed.
    """
    if not _find_changed_stages(db):
        return 0
    work_queue.lock_all_pages(db)
    for stage in STAGES:
        if stage.refresh_index:
            stage.refresh_index(db, stage.version)
    return sum(
        layers.enqueue_stale_pages(db, stage.name, stage.upstream, versions)
        for stage, versions in _find_changed_stages(db)
    )


def switch_resource(db: Connection, resource_id: int) -> int:
    """Activate `resource_id`, and return the number of layers now queued for the stages that use it."""
    resources.activate_resource(db, resource_id)
    return enqueue_stale_layers(db)


def install_resource(db: Connection, kind: str, language: str, data: bytes, details: Mapping[str, object]) -> int:
    """Store and activate a resource, and return the number of layers now queued for the stages that use it."""
    return switch_resource(db, resources.add_resource(db, kind, language, data, details))
