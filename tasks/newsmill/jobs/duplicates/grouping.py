"""Updates the stored duplicate groups after parent links have changed."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection

from newsmill.duplicates.groups import Membership, group_by_root
from newsmill.store.duplicates import groups as group_store


def update_groups(db: Connection, new_parents: Mapping[int, int | None], removed_ids: Collection[int] = ()) -> None:
    """Store `new_parents` by page id, drop `removed_ids`, and select the original of each affected group."""
    memberships = group_store.read_memberships(db, [*new_parents, *removed_ids])
    old_parents = {page_id: membership.parent_id for page_id, membership in memberships.items()}
    changed_parents = {
        page_id: parent_id for page_id, parent_id in new_parents.items() if parent_id != old_parents.get(page_id)
    }
    # A group is rebuilt if a member was removed or changed its parent. Otherwise its original represents all members.
    stale_memberships = group_store.read_groups(
        db, {memberships[page_id].original_id for page_id in (*changed_parents, *removed_ids) if page_id in memberships}
    )
    parents = {
        page_id: membership.parent_id for page_id, membership in stale_memberships.items() if page_id not in removed_ids
    } | changed_parents
    intact_memberships = group_store.read_memberships(db, set(filter(None, changed_parents.values())) - parents.keys())
    intact_original_ids = {membership.original_id for membership in intact_memberships.values()}
    links = parents | {
        page_id: membership.original_id
        for page_id, membership in intact_memberships.items()
        if page_id != membership.original_id
    }
    groups = {
        root_id: member_ids for root_id, member_ids in group_by_root(links, parents).items() if len(member_ids) > 1
    }
    sort_keys = group_store.read_original_sort_keys(
        db, (page_id for member_ids in groups.values() for page_id in member_ids)
    )

    new_memberships: dict[int, Membership] = {}
    for root_id, member_ids in groups.items():
        original_id = min(member_ids, key=sort_keys.__getitem__)
        new_memberships |= {
            page_id: Membership(original_id, parents.get(page_id))
            for page_id in member_ids
            if page_id not in intact_memberships and page_id not in intact_original_ids
        }
        if root_id in intact_original_ids and root_id != original_id:
            group_store.replace_original(db, root_id, original_id)
    _write_differences(db, stale_memberships, new_memberships)


def _write_differences(db: Connection, old_rows: Mapping[int, Membership], new_rows: Mapping[int, Membership]) -> None:
    group_store.delete_memberships(db, [page_id for page_id, row in old_rows.items() if new_rows.get(page_id) != row])
    group_store.insert_memberships(
        db, {page_id: row for page_id, row in new_rows.items() if old_rows.get(page_id) != row}
    )
