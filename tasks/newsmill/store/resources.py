"""Stored models, vocabularies and topic trees, and which of them are active."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select, update

from newsmill.store import work_queue
from newsmill.store.tables import resources

ALL_LANGUAGES = ""
type ActiveResourceIds = Mapping[tuple[str, str], int]  # Keyed by kind and language.


@dataclass(frozen=True, slots=True)
class Resource:
    id: int
    kind: str
    language: str
    created_at: datetime
    is_active: bool
    details: dict[str, Any]


def add_resource(db: Connection, kind: str, language: str, data: bytes, details: Mapping[str, object]) -> int:
    """Store an inactive resource and return its id."""
    statement = insert(resources).values(kind=kind, language=language, data=data, details=details)
    return int(db.execute(statement.returning(resources.c.id)).scalar_one())


def activate_resource(db: Connection, resource_id: int) -> None:
    """Activate `resource_id`, deactivating the previous resource of its kind and language."""
    work_queue.lock_all_pages(db)
    row = db.execute(select(resources.c.kind, resources.c.language).where(resources.c.id == resource_id)).one()
    deactivate_resource(db, row.kind, row.language)
    db.execute(update(resources).where(resources.c.id == resource_id).values(is_active=True))


def deactivate_resource(db: Connection, kind: str, language: str) -> None:
    db.execute(
        update(resources)
        .where(resources.c.is_active, resources.c.kind == kind, resources.c.language == language)
        .values(is_active=False)
    )


def read_active_resource_ids(db: Connection) -> ActiveResourceIds:
    query = select(resources.c.kind, resources.c.language, resources.c.id).where(resources.c.is_active)
    return {(row.kind, row.language): row.id for row in db.execute(query)}


def get_resource_id(active_ids: ActiveResourceIds, kind: str, language: str) -> int | None:
    """Return the id of the active `kind` resource for `language`, falling back to the one for all languages."""
    return active_ids.get((kind, language), active_ids.get((kind, ALL_LANGUAGES)))


def read_resource_data(db: Connection, resource_id: int) -> bytes:
    return bytes(db.execute(select(resources.c.data).where(resources.c.id == resource_id)).scalar_one())


def list_resources(db: Connection, *kinds: str) -> list[Resource]:
    columns = [resources.c[field.name] for field in fields(Resource)]
    query = select(*columns).where(resources.c.kind.in_(kinds)).order_by(resources.c.id)
    return [Resource(**row) for row in db.execute(query).mappings()]


def replace_resource(db: Connection, resource_id: int, data: bytes, details: Mapping[str, object]) -> None:
    """Overwrite `resource_id`. It must never have been active, since layer versions refer to resources by id."""
    db.execute(update(resources).where(resources.c.id == resource_id).values(data=data, details=details))
