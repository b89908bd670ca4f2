"""Raw pages and their revisions. Every imported page passes through here, so the SQL is written for speed."""

from collections.abc import Iterator, Sequence
from compression import zstd
from hashlib import sha256

import msgspec
from sqlalchemy import Connection

from newsmill.masking import remove_credentials
from newsmill.records import Hints, Page
from newsmill.store import work_queue
from newsmill.store.bulk import copy_rows, decode_timestamp, format_array_literal, select_binary_rows
from newsmill.store.connection import execute_sql, sanitise_text
from newsmill.urls import canonicalise_url, get_site, list_url_aliases

FIRST_STAGE = "clean"
_FROM_CURRENT_REVISION = "FROM revisions WHERE page_id = pages.id ORDER BY last_seen DESC, digest DESC LIMIT 1"
_REVISION_COLUMNS = ("page_id", "digest", "first_seen", "last_seen", "content_type", "hints", "body")


def compute_digest(data: bytes) -> bytes:
    return sha256(data).digest()[:16]


def _to_stored_url(url: str) -> str:
    return canonicalise_url(sanitise_text(url))


def compute_url_key(url: str) -> bytes:
    return compute_digest(_to_stored_url(url).encode())


def compute_alias_keys(stored_url: str) -> list[bytes]:
    """Return the keys of the aliases of `stored_url`. The first one is the key of its page family."""
    return [compute_digest(alias.encode()) for alias in list_url_aliases(stored_url)]


def save_pages(db: Connection, pages: Sequence[Page], source_id: int | None = None) -> int:
    """Save `pages` by canonical URL, enqueue those whose current revision changed, and return their count."""
    if not pages:
        return 0
    urls = [_to_stored_url(page.url) for page in pages]
    keys = [compute_digest(url.encode()) for url in urls]
    ids_by_key = _insert_pages(db, dict(zip(keys, urls, strict=True)), source_id)
    page_ids = sorted(ids_by_key.values())
    work_queue.lock_pages(db, page_ids)
    previous_revisions = _get_current_revisions(db, page_ids)
    _save_revisions(db, [(ids_by_key[key], page) for key, page in zip(keys, pages, strict=True)])
    changed_ids = sorted(page_id for page_id, _ in _get_current_revisions(db, page_ids) - previous_revisions)
    work_queue.enqueue_pages(db, [FIRST_STAGE], changed_ids)
    return len(changed_ids)


def _insert_pages(db: Connection, urls_by_key: dict[bytes, str], source_id: int | None) -> dict[bytes, int]:
    """Insert the missing pages of `urls_by_key`, and return the page id for every key."""
    keys = sorted(urls_by_key)  # Sorting prevents deadlocks between writers.
    public_urls = {key: remove_credentials(urls_by_key[key]) for key in keys}
    execute_sql(
        db,
        """INSERT INTO pages (key, url, host, source_id)
           SELECT *, CAST(:source_id AS bigint) FROM unnest(:keys, :urls, :hosts) ON CONFLICT (key) DO NOTHING""",
        keys=keys,
        urls=list(public_urls.values()),
        hosts=[get_site(urls_by_key[key]) for key in keys],
        source_id=source_id,
    )
    # The key of such a page cannot be computed from its stored URL, so its family could not find it otherwise.
    if masked_keys := [key for key in keys if public_urls[key] != urls_by_key[key]]:
        execute_sql(
            db,
            """INSERT INTO page_families (page_id, family_key, base_url, is_replaced)
               SELECT id, family_key, url, false
               FROM unnest(:keys, :family_keys) AS masked (key, family_key) JOIN pages USING (key)
               WHERE NOT EXISTS (SELECT FROM page_families WHERE page_id = id) ON CONFLICT DO NOTHING""",
            keys=masked_keys,
            family_keys=[compute_alias_keys(public_urls[key])[0] for key in masked_keys],
        )
    rows = execute_sql(db, "SELECT key, id FROM pages WHERE key = ANY(:keys)", keys=keys)
    return {bytes(row.key): row.id for row in rows}


def _get_current_revisions(db: Connection, page_ids: list[int]) -> set[tuple[int, str]]:
    # `first_seen` is part of the identity, since relative dates such as "yesterday" are resolved against it.
    query = f"""SELECT id, (SELECT concat(digest, first_seen) {_FROM_CURRENT_REVISION}) AS revision
                FROM pages WHERE id = ANY(:page_ids)"""
    return {(row.id, row.revision) for row in execute_sql(db, query, page_ids=page_ids)}


def _save_revisions(db: Connection, pages: list[tuple[int, Page]]) -> None:
    query = "SELECT page_id, digest FROM revisions WHERE page_id = ANY(:page_ids)"
    rows = execute_sql(db, query, page_ids=[page_id for page_id, _ in pages])
    revision_keys = {(row.page_id, bytes(row.digest)) for row in rows}
    compressor, new_revisions, repeated_captures = zstd.ZstdCompressor(level=1), [], []
    for page_id, page in pages:
        digest, fetched_at = compute_digest(page.body), page.fetched_at
        if (page_id, digest) in revision_keys:
            repeated_captures.append((page_id, digest, fetched_at))
        else:
            revision_keys.add((page_id, digest))
            content_type, hints = sanitise_text(page.content_type), msgspec.msgpack.encode(page.hints)
            body = compressor.compress(page.body, zstd.ZstdCompressor.FLUSH_FRAME)
            new_revisions.append((page_id, digest, fetched_at, fetched_at, content_type, hints, body))
    copy_rows(db, "revisions", _REVISION_COLUMNS, new_revisions)
    if repeated_captures:
        page_ids, digests, fetch_times = map(list, zip(*repeated_captures, strict=True))
        execute_sql(
            db,
            """UPDATE revisions SET first_seen = least(first_seen, min_time), last_seen = greatest(last_seen, max_time)
               FROM (SELECT page_id, digest, min(fetched_at) AS min_time, max(fetched_at) AS max_time
                     FROM unnest(:page_ids, :digests, :fetch_times) AS capture (page_id, digest, fetched_at)
                     GROUP BY 1, 2) captures
               WHERE (revisions.page_id, revisions.digest) = (captures.page_id, captures.digest)
                 AND (min_time < first_seen OR max_time > last_seen)""",
            page_ids=page_ids,
            digests=digests,
            fetch_times=fetch_times,
        )


def read_pages(db: Connection, page_ids: Sequence[int]) -> Iterator[Page]:
    """Yield the current revision of each page in the order of `page_ids`, decompressing one at a time."""
    from_clause = f"""unnest(CAST(%s AS bigint[])) WITH ORDINALITY AS page_ids (id, ordinal) JOIN pages USING (id),
                      LATERAL (SELECT * {_FROM_CURRENT_REVISION}) revision ORDER BY ordinal"""
    return select_revisions(db, from_clause, page_ids)


def select_revisions(db: Connection, from_clause: str, page_ids: Sequence[int]) -> Iterator[Page]:
    """Yield the revisions that `from_clause` selects. Its `%s` placeholder is bound to `page_ids`."""
    query = f"SELECT url, first_seen, content_type, hints, body FROM {from_clause}"
    for url, first_seen, content_type, hints, body in select_binary_rows(db, query, format_array_literal(page_ids)):
        yield Page(
            str(url, "utf-8"),
            decode_timestamp(first_seen),
            str(content_type, "utf-8"),
            zstd.decompress(body),
            msgspec.msgpack.decode(hints, type=Hints),
        )
