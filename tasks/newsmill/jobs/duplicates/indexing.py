"""Adds and removes sketches, and links each duplicate to the article that contains it.

After every change, the links equal those that indexing the whole corpus at once would produce.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import batched, chain

from msgspec.structs import replace
from sqlalchemy import Connection

from newsmill.duplicates.blocks import find_block_spans, hash_text
from newsmill.duplicates.candidates import (
    BandLeaders,
    RankedSketch,
    collect_bands,
    compute_sort_key,
    find_candidates,
    merge_leaders,
    subtract_leaders,
)
from newsmill.jobs.duplicates.grouping import update_groups
from newsmill.records import CLEAN, Sketch
from newsmill.store.duplicates import blocks as block_store
from newsmill.store.duplicates import sketches as sketch_store
from newsmill.store.duplicates.groups import read_child_ids
from newsmill.store.layers import read_layer
from newsmill.urls import get_site

_COMPARISON_BATCH_SIZE = 250


def index_sketches(db: Connection, sketches: Mapping[int, Sketch]) -> None:
    """Add `sketches` to the index and update the duplicate groups. The caller must hold the page locks."""
    urls = sketch_store.read_article_urls(db, sketches)
    sketches = {page_id: _bind_blocks_to_site(sketches[page_id], url) for page_id, url in urls.items()}
    old_sketches = {page_id: sketch for page_id, (_, sketch) in sketch_store.read_sketches(db, sketches).items()}
    changed_ids = [page_id for page_id, sketch in sketches.items() if old_sketches.get(page_id) != sketch]
    if not changed_ids:
        return
    remove_sketches(db, [page_id for page_id in changed_ids if page_id in old_sketches])
    new_sketches = {
        page_id: RankedSketch(compute_sort_key(sketches[page_id], urls[page_id]), sketches[page_id])
        for page_id in changed_ids
    }
    sketch_store.insert_sketches(db, new_sketches)
    bands = sorted(collect_bands(new_sketches.values()))  # Sorted before locking, so that no other worker waits for it.
    sketch_store.lock_index(db)
    old_leaders = sketch_store.read_band_leaders(db, bands)
    sketch_store.insert_bands(db, changed_ids)
    new_leaders = merge_leaders(old_leaders, new_sketches)
    affected_ids = {
        page_id
        for page_id, (sort_key, sketch) in new_sketches.items()
        if find_candidates(sort_key, sketch.bands, new_leaders)
    }
    affected_ids |= read_child_ids(db, subtract_leaders(old_leaders, new_leaders))
    affected_ids |= _find_followers(db, set(changed_ids), new_leaders)
    affected_ids |= block_store.insert_blocks(db, changed_ids)
    update_groups(db, _find_parents(db, affected_ids))


def _bind_blocks_to_site(sketch: Sketch, url: str) -> Sketch:
    """Return `sketch` with block hashes that differ by site, since a text on several sites is a reprint."""
    site_hash = hash_text(get_site(url))
    return replace(sketch, blocks=[block ^ site_hash for block in sketch.blocks])


def remove_sketches(db: Connection, page_ids: Sequence[int]) -> None:
    """Remove `page_ids` from the index and relink their duplicates. The caller must hold the page locks."""
    if not (page_ids and (old_sketches := sketch_store.read_sketches(db, page_ids))):
        return
    removed_ids = old_sketches.keys()
    sketch_store.lock_index(db)
    old_leaders = sketch_store.read_band_leaders(db, collect_bands(old_sketches.values()))
    affected_ids = block_store.delete_blocks(db, removed_ids)
    sketch_store.delete_sketches(db, removed_ids)
    promoted_ids = subtract_leaders(sketch_store.read_band_leaders(db, old_leaders), old_leaders)
    promoted_bands = collect_bands(sketch_store.read_sketches(db, promoted_ids).values())
    affected_ids |= read_child_ids(db, removed_ids)
    affected_ids |= _find_followers(db, promoted_ids, sketch_store.read_band_leaders(db, promoted_bands))
    update_groups(db, _find_parents(db, affected_ids - removed_ids), removed_ids)


def _find_followers(db: Connection, leader_ids: Collection[int], leaders: BandLeaders) -> set[int]:
    """Return the articles for which one of `leader_ids` is a better candidate than their current parent."""
    leader_entries = [
        (band, sort_key) for band, entries in leaders.items() for sort_key, page_id in entries if page_id in leader_ids
    ]
    return sketch_store.find_followers(db, leader_entries)


def _find_parents(db: Connection, page_ids: set[int]) -> dict[int, int | None]:
    """Return, for each of `page_ids`, the best candidate that contains it, or None."""
    parents: dict[int, int | None] = {}
    for batch in batched(sorted(page_ids), _COMPARISON_BATCH_SIZE):
        from newsmill.duplicates.parents import select_parents  # Imports numba, which most removals do not need.

        sketches = sketch_store.read_sketches(db, batch)
        leaders = sketch_store.read_band_leaders(db, collect_bands(sketches.values()))
        candidates = {
            page_id: find_candidates(sort_key, sketch.bands, leaders)
            for page_id, (sort_key, sketch) in sketches.items()
        }
        compared_ids = {page_id for page_id in candidates if candidates[page_id]}.union(*candidates.values())
        articles = read_layer(db, CLEAN, compared_ids)
        blocks = {page_id: sketch.blocks for page_id, (_, sketch) in sketches.items() if page_id in articles}
        repeated_blocks = block_store.find_repeated_blocks(db, chain.from_iterable(blocks.values()))
        repeated_spans = {
            page_id: find_block_spans(articles[page_id].text, block_hashes, repeated_blocks)
            for page_id, block_hashes in blocks.items()
            if not repeated_blocks.isdisjoint(block_hashes)
        }
        parents |= select_parents(candidates, articles, repeated_spans)
    return parents
