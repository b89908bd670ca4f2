"""Queries on page families: the pages whose URLs differ only in the scheme, `www.` or credentials, and those
split from them.

Each function that writes requires the caller to hold the page locks.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, LargeBinary, any_, delete, exists, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from newsmill.records import Page, RevisionAnalysis
from newsmill.store.bulk import match_ids
from newsmill.store.connection import execute_sql
from newsmill.store.ingest.pages import compute_alias_keys, select_revisions
from newsmill.store.tables import continuations, corrections, page_families, pages, revisions

_SPLIT_KEY_PREFIX = b"split page "
_decode_analysis = msgspec.msgpack.Decoder(RevisionAnalysis).decode


class Member(NamedTuple):
    page_id: int
    url: str
    base_url: str  # The URL that its revisions were saved under. `url` may add a fragment.
    is_replaced: bool


class Revision(NamedTuple):
    """Sorts like the current revision of a page: the greatest is the newest."""

    last_seen: datetime
    digest: bytes
    first_seen: datetime
    page_id: int
    analysis: RevisionAnalysis | None


def find_families(db: Connection, page_ids: Sequence[int]) -> list[list[Member]]:
    """Return the families of `page_ids` that have several revisions, except those reached only by a split page."""
    query = """SELECT id, key, coalesce(base_url, url) AS base_url,
                      family_key IS NOT NULL
                      OR (SELECT count(*) FROM revisions r WHERE r.page_id = id) > 1 AS is_revised
               FROM pages LEFT JOIN page_families ON page_id = id WHERE id = ANY(:page_ids)"""
    revised_keys, family_keys = set[bytes](), dict[bytes, bytes]()
    for row in execute_sql(db, query, page_ids=list(page_ids)):
        if not bytes(row.key).startswith(_SPLIT_KEY_PREFIX):
            keys = compute_alias_keys(row.base_url)
            family_keys |= dict.fromkeys(keys, keys[0])
            revised_keys |= {keys[0]} if row.is_revised else set()
    member_ids = defaultdict(set)
    alias_query = select(pages.c.id, pages.c.key).where(
        pages.c.key == any_(literal([*family_keys], ARRAY(LargeBinary)))
    )
    for row in db.execute(alias_query):
        member_ids[family_keys[bytes(row.key)]].add(row.id)
    revised_keys.update(key for key, ids in member_ids.items() if len(ids) > 1)
    return [_read_members(db, key, member_ids[key]) for key in sorted(revised_keys)]


def _read_members(db: Connection, family_key: bytes, alias_ids: Collection[int]) -> list[Member]:
    recorded_ids = db.scalars(select(page_families.c.page_id).where(page_families.c.family_key == family_key))
    query = (
        select(
            pages.c.id,
            pages.c.url,
            func.coalesce(page_families.c.base_url, pages.c.url),
            func.coalesce(page_families.c.is_replaced, False),
        )
        .outerjoin_from(pages, page_families)
        .where(match_ids(pages.c.id, {*alias_ids, *recorded_ids}))
        .order_by(pages.c.id)
    )
    return list(map(Member._make, db.execute(query)))


def list_revisions(db: Connection, page_ids: Collection[int]) -> list[Revision]:
    query = select(*revisions.c[Revision._fields]).where(match_ids(revisions.c.page_id, page_ids))
    return [
        Revision(
            row.last_seen, row.digest, row.first_seen, row.page_id, row.analysis and _decode_analysis(row.analysis)
        )
        for row in db.execute(query)
    ]


def read_revision_pages(db: Connection, revision_list: Sequence[Revision]) -> Iterator[Page]:
    """Yield the content of each of `revision_list`, in order."""
    digests = ",".join(f"'\\x{revision.digest.hex()}'" for revision in revision_list)
    from_clause = f"""unnest(CAST(%s AS bigint[]), CAST(ARRAY[{digests}] AS bytea[]))
                      WITH ORDINALITY AS keys (page_id, digest, ordinal)
                      JOIN revisions USING (page_id, digest) JOIN pages ON id = page_id ORDER BY ordinal"""
    return select_revisions(db, from_clause, [revision.page_id for revision in revision_list])


def save_analyses(db: Connection, revision_list: Sequence[Revision]) -> None:
    execute_sql(
        db,
        """UPDATE revisions r SET analysis = new.analysis
           FROM unnest(:page_ids, :digests, :analyses) AS new (page_id, digest, analysis)
           WHERE (r.page_id, r.digest) = (new.page_id, new.digest)""",
        page_ids=[revision.page_id for revision in revision_list],
        digests=[revision.digest for revision in revision_list],
        analyses=[msgspec.msgpack.encode(revision.analysis) for revision in revision_list],
    )


def create_split_page(db: Connection, revision: Revision) -> int:
    """Insert a page for `revision` that copies its present page except for the key, and return the new id."""
    statement = """INSERT INTO pages (key, url, host, source_id)
                   SELECT :prefix || uuid_send(gen_random_uuid()), url, host, source_id FROM pages WHERE id = :page_id
                   RETURNING id"""
    return int(execute_sql(db, statement, prefix=_SPLIT_KEY_PREFIX, page_id=revision.page_id).scalar_one())


def move_revision(db: Connection, revision: Revision, target_id: int) -> None:
    """Move `revision` to the page `target_id`, merging the capture times if that page has the same body."""
    execute_sql(
        db,
        """WITH moved AS (DELETE FROM revisions WHERE page_id = :page_id AND digest = :digest RETURNING *)
           INSERT INTO revisions AS r (page_id, digest, first_seen, last_seen, content_type, hints, body, analysis)
           SELECT :target_id, digest, first_seen, last_seen, content_type, hints, body, analysis FROM moved
           ON CONFLICT (page_id, digest) DO UPDATE SET first_seen = least(r.first_seen, excluded.first_seen),
               last_seen = greatest(r.last_seen, excluded.last_seen)""",
        page_id=revision.page_id,
        digest=revision.digest,
        target_id=target_id,
    )


def move_continuations(db: Connection, revision: Revision, target_id: int) -> None:
    """Move the continuation pages that were fetched after `revision`, its page's newest, to the page `target_id`."""
    is_moved = (continuations.c.page_id == revision.page_id) & (continuations.c.fetched_at >= revision.last_seen)
    if db.scalar(select(exists().where(is_moved))):
        db.execute(delete(continuations).where(continuations.c.page_id == target_id))
        db.execute(update(continuations).where(is_moved).values(page_id=target_id))


def save_members(db: Connection, members: Sequence[Member]) -> None:
    if not members:
        return
    page_ids, urls, base_urls, replaced_flags = map(list, zip(*members, strict=True))
    execute_sql(
        db,
        """INSERT INTO page_families (page_id, family_key, base_url, is_replaced)
           SELECT * FROM unnest(:page_ids, :family_keys, :base_urls, :replaced_flags)
           ON CONFLICT (page_id) DO UPDATE SET is_replaced = excluded.is_replaced;
           UPDATE pages SET url = new.url FROM unnest(:page_ids, :urls) AS new (page_id, url) WHERE id = new.page_id""",
        page_ids=page_ids,
        family_keys=[compute_alias_keys(base_url)[0] for base_url in base_urls],
        base_urls=base_urls,
        replaced_flags=replaced_flags,
        urls=urls,
    )


def move_corrections(db: Connection, successor_ids: Mapping[int, int]) -> None:
    """Move each page's topic correction to its value in `successor_ids`, unless that page has its own."""
    others = corrections.alias()
    for page_id, successor_id in successor_ids.items():
        is_corrected = exists().where(others.c.page_id == successor_id)
        db.execute(
            update(corrections).where(corrections.c.page_id == page_id, ~is_corrected).values(page_id=successor_id)
        )


def find_replaced_pages(db: Connection, page_ids: Sequence[int]) -> set[int]:
    query = select(page_families.c.page_id).where(match_ids(page_families.c.page_id, page_ids))
    return set(db.scalars(query.where(page_families.c.is_replaced)))


def count_replaced_revisions(db: Connection) -> int:
    """Return the number of stored revisions that a newer one has replaced, on the same page or on another."""
    query = """SELECT (SELECT count(*) FROM revisions) - (SELECT count(*) FROM pages)
                      + (SELECT count(*) FROM page_families WHERE is_replaced)"""
    return int(execute_sql(db, query).scalar_one())
