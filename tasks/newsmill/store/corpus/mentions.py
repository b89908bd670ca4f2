"""Queries on the entities that each article mentions."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, Text, cast, exists, func, select
from sqlalchemy.dialects.postgresql import ARRAY

from newsmill.entities.inflection import generate_mention_keys, make_mention_key
from newsmill.entities.persons import extract_surname
from newsmill.languages.resources import list_languages
from newsmill.records import Entity
from newsmill.store.connection import execute_sql
from newsmill.store.tables import articles, mentions


def index_mentions(db: Connection, results: Mapping[int, list[Entity]]) -> None:
    execute_sql(db, "DELETE FROM mentions WHERE page_id = ANY(:page_ids)", page_ids=list(results))
    counts: Counter[tuple[int, str, str]] = Counter()
    base_forms: dict[tuple[int, str, str], str] = {}
    for page_id, entities in results.items():
        for entity in entities:
            base_form = entity.full_name or entity.base
            mention = (page_id, entity.kind, make_mention_key(base_form))
            counts[mention] += 1
            base_forms.setdefault(mention, base_form)
    if counts:
        page_ids, kinds, keys = map(list, zip(*counts, strict=True))
        execute_sql(
            db,
            "INSERT INTO mentions SELECT * FROM unnest(:page_ids, :kinds, :keys, :base_forms, :counts)",
            page_ids=page_ids,
            kinds=kinds,
            keys=keys,
            base_forms=list(base_forms.values()),
            counts=list(counts.values()),
        )


def find_person_keys(db: Connection, keys: Sequence[str], language: str | None = None) -> set[str]:
    """Return the stored keys of the persons whose whole name or surname is one of `keys`."""
    key_words = func.string_to_array(mentions.c.key, " ", type_=ARRAY(Text))
    last_words = sorted({key.rpartition(" ")[2] for key in keys})
    query = (
        select(mentions.c.key, articles.c.language)
        .join_from(mentions, articles)
        .where(mentions.c.kind == "PER", key_words.overlap(cast(last_words, ARRAY(Text))))
        .distinct()
    )
    return {
        row.key
        for row in db.execute(query.where(articles.c.language == language) if language else query)
        if row.key in keys or extract_surname(row.key, row.language) in keys
    }


def _find_stored_keys(db: Connection, keys: Sequence[str], language: str | None) -> set[str]:
    candidates = func.unnest(keys).table_valued("mention_key").render_derived()
    query = select(candidates.c.mention_key).where(exists().where(mentions.c.key == candidates.c.mention_key))
    return {*db.scalars(query), *find_person_keys(db, keys, language)}


def find_mention_keys(db: Connection, name: str, language: str | None = None) -> list[str]:
    """Return the stored keys of `name`, or else of its possible base forms. A surname matches its full names."""
    candidate_keys = generate_mention_keys(name, language)
    stored_keys = _find_stored_keys(db, candidate_keys[:1], language) or _find_stored_keys(db, candidate_keys, language)
    # An article that has only "Kozinovi" may be stored under Kozin, of which "Kozina" is a form too.
    for language_code in list_languages("name_declension.toml"):
        if language in (None, language_code) and find_person_keys(db, candidate_keys[:1], language_code):
            stored_keys |= find_person_keys(db, generate_mention_keys(name, language_code), language_code)
    return sorted(stored_keys)
