"""Storage of each stage's result for each page, with the version that produced it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from compression import zstd
from hashlib import sha256

import msgspec
from sqlalchemy import Connection, Text, cast, delete, func, literal, select, update
from sqlalchemy.dialects.postgresql import JSONB, insert

from newsmill.records import Layer, Rejected
from newsmill.store.bulk import ColumnValue, copy_rows, format_array_literal, match_ids, select_binary_rows
from newsmill.store.resources import ALL_LANGUAGES
from newsmill.store.tables import articles, failures, layers, pages, stage_versions, work


class _CompressedLayer[T](Mapping[int, T]):
    """A layer's values by page id, decoded on each access."""

    def __init__(self, layer: Layer[T], frames: dict[int, memoryview]) -> None:
        self._decoder, self._frames = layer.decoder, frames

    def __len__(self) -> int:
        return len(self._frames)

    def __iter__(self) -> Iterator[int]:
        return iter(self._frames)

    def __contains__(self, page_id: object) -> bool:
        return page_id in self._frames

    def __getitem__(self, page_id: int) -> T:
        return self._decoder.decode(zstd.decompress(self._frames[page_id]))


def read_layer[T](db: Connection, layer: Layer[T], page_ids: Iterable[int]) -> Mapping[int, T]:
    """Return `layer` for those of `page_ids` that have it.

    Values are decoded on each access, since a whole decoded batch would not fit in the CPU cache.
    """
    query = "SELECT page_id, data FROM layers WHERE page_id = ANY(%s) AND stage = %s AND data IS NOT NULL"
    rows = select_binary_rows(db, query, format_array_literal(page_ids), layer.stage)
    return _CompressedLayer(layer, {int.from_bytes(page_id): data for page_id, data in rows})


def encode_result(result: object) -> object:
    """Encode `result` as `save_layers` would, so that its many small objects can be freed early."""
    return result if isinstance(result, Rejected) else msgspec.Raw(msgspec.msgpack.encode(result))


def read_versions(db: Connection, page_id: int) -> dict[str, str]:
    """Return the version of each layer of `page_id`, by stage name."""
    query = select(layers.c.stage, layers.c.version).where(layers.c.page_id == page_id)
    return {row.stage: row.version for row in db.execute(query)}


def save_layers(db: Connection, stage: str, version: str, results: Mapping[int, object]) -> list[int]:
    """Store `results` by page id, and return the ids whose result changed. The caller must hold the page locks."""
    statement = delete(layers).where(match_ids(layers.c.page_id, results), layers.c.stage == stage)
    old_digests = {
        row.page_id: row.digest for row in db.execute(statement.returning(layers.c.page_id, layers.c.digest))
    }
    compressor, encoder = zstd.ZstdCompressor(level=1), msgspec.msgpack.Encoder()
    rows: list[tuple[ColumnValue, ...]] = []
    changed_ids = []
    for page_id, result in results.items():
        payload = encoder.encode(result)
        digest = sha256(payload).digest()[:16]  # Before compression, so that it does not depend on the zstd version.
        if isinstance(result, Rejected):
            rows.append((page_id, stage, version, str(result.reason), digest, None))
        else:
            rows.append((page_id, stage, version, None, digest, compressor.compress(payload, compressor.FLUSH_FRAME)))
        if old_digests.get(page_id) != digest:
            changed_ids.append(page_id)
    copy_rows(db, layers.name, ("page_id", "stage", "version", "rejection_reason", "digest", "data"), rows)
    return changed_ids


def invalidate_digests(db: Connection, stage: str, page_ids: Sequence[int]) -> None:
    """Make the next result of `stage` for `page_ids` count as changed, so that it is indexed again."""
    if page_ids:
        db.execute(
            update(layers).where(match_ids(layers.c.page_id, page_ids), layers.c.stage == stage).values(digest=None)
        )


def delete_layers(db: Connection, stages: Sequence[str], page_ids: Sequence[int]) -> None:
    if stages and page_ids:
        db.execute(delete(layers).where(match_ids(layers.c.page_id, page_ids), layers.c.stage.in_(stages)))


def read_enqueued_versions(db: Connection) -> dict[str, dict[str, str]]:
    """Return the `versions` of the last `enqueue_stale_pages` call for each stage."""
    return {row.stage: row.versions for row in db.execute(select(stage_versions))}


def enqueue_stale_pages(db: Connection, stage: str, upstream: str | None, versions: Mapping[str, str]) -> int:
    """Enqueue the pages that have the `upstream` layer but not the current one of `stage`, and return its queue length.

    `versions` maps each language to the current version, with `ALL_LANGUAGES` as the default.
    The caller must hold the lock on all pages.
    """
    if upstream:
        inputs = select(layers.c.page_id).where(layers.c.stage == upstream, layers.c.data.is_not(None)).subquery()
    else:
        inputs = select(pages.c.id.label("page_id")).subquery()
    outputs = layers.alias("outputs")
    current_version = func.coalesce(
        cast(versions, JSONB).op("->>", return_type=Text)(articles.c.language), versions[ALL_LANGUAGES]
    )
    stale_pages = (
        select(inputs.c.page_id)
        .outerjoin(articles, articles.c.page_id == inputs.c.page_id)
        .outerjoin(outputs, (outputs.c.page_id == inputs.c.page_id) & (outputs.c.stage == stage))
        .where(outputs.c.version.is_distinct_from(current_version))
        .cte("stale_pages")
    )
    deletion = delete(failures).where(failures.c.stage == stage, failures.c.page_id.in_(select(stale_pages)))
    db.execute(
        insert(work)
        .from_select(["stage", "page_id"], select(literal(stage), stale_pages.c.page_id))
        .on_conflict_do_nothing()
        .add_cte(deletion.cte("deleted_failures"))
    )
    upsert = insert(stage_versions).values(stage=stage, versions=versions)
    db.execute(upsert.on_conflict_do_update(index_elements=["stage"], set_={"versions": upsert.excluded.versions}))
    return db.execute(select(func.count()).where(work.c.stage == stage)).scalar_one()
