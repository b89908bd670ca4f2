"""The corpus's vocabularies: each language has one active table, and all earlier tables are kept."""

from dataclasses import dataclass

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.jobs.engine.versions import install_resource
from newsmill.languages import SPOKEN_LANGUAGES
from newsmill.normalise.vocabulary import Entries, load_starter_entries, pack_entries, unpack_entries
from newsmill.store import resources, work_queue

_RESOURCE_KIND = "vocabulary"


@dataclass(frozen=True, slots=True)
class VocabularyChange:
    added_count: int
    changed_count: int
    removed_count: int
    stale_count: int  # Articles that the next run normalises again.


@dataclass(frozen=True, slots=True)
class VocabularyListing:
    number: int  # Zero for a starter table.
    language: str
    entry_count: int
    origin: str
    is_active: bool


def load_active_entries(db: Connection, language: str) -> dict[str, str]:
    resource_id = resources.read_active_resource_ids(db).get((_RESOURCE_KIND, language))
    return (
        unpack_entries(resources.read_resource_data(db, resource_id)) if resource_id else load_starter_entries(language)
    )


def load_entries_by_number(db: Connection, language: str, number: int) -> dict[str, str]:
    if not any(table.number == number and table.language == language for table in list_vocabularies(db)):
        raise NewsmillError(f"There is no table {number} for {language}. `newsmill vocabulary list` shows them.")
    return unpack_entries(resources.read_resource_data(db, number)) if number else load_starter_entries(language)


def import_entries(
    db: Connection, language: str, entries: Entries, origin: str, should_merge: bool = False
) -> VocabularyChange:
    """Activate `entries` as the vocabulary of `language`, merged into the active one if `should_merge`."""
    work_queue.lock_all_pages(db)  # Serialises concurrent imports, so that the second sees the first.
    old_entries = load_active_entries(db, language)
    new_entries = {**old_entries, **entries} if should_merge else entries
    if new_entries == old_entries:
        return VocabularyChange(0, 0, 0, 0)
    stale_count = install_resource(
        db, _RESOURCE_KIND, language, pack_entries(new_entries), {"entries": len(new_entries), "origin": origin}
    )
    changed_count = sum(
        old_entries[written_form] != new_entries[written_form]
        for written_form in old_entries.keys() & new_entries.keys()
    )
    return VocabularyChange(
        len(new_entries.keys() - old_entries.keys()),
        changed_count,
        len(old_entries.keys() - new_entries.keys()),
        stale_count,
    )


def list_vocabularies(db: Connection) -> list[VocabularyListing]:
    stored_tables = [
        VocabularyListing(
            resource.id,
            resource.language,
            resource.details["entries"],
            f"{resource.details['origin']}, {resource.created_at:%Y-%m-%d}",
            resource.is_active,
        )
        for resource in resources.list_resources(db, _RESOURCE_KIND)
    ]
    customised_languages = {table.language for table in stored_tables if table.is_active}
    starter_tables = [
        VocabularyListing(
            0, language, len(load_starter_entries(language)), "starter table", language not in customised_languages
        )
        for language in SPOKEN_LANGUAGES
    ]
    return sorted(starter_tables + stored_tables, key=lambda table: (table.language, table.number))
