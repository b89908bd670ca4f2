"""Duplicate groups: the trees that parent links form, each represented by one original."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Membership(NamedTuple):
    original_id: int
    parent_id: int | None  # None for the root of the group.


@dataclass(frozen=True, slots=True, order=True)
class OriginalSortKey:
    """The member with the lowest key is the original: the longest, then the earliest, then the first by URL."""

    negated_shingle_count: int
    published_timestamp: float
    url: str


def group_by_root(parents: Mapping[int, int | None], page_ids: Iterable[int]) -> dict[int, list[int]]:
    """Group `page_ids` and their ancestors in `parents` by root. Each link is followed only once."""
    roots: dict[int, int] = {}
    for page_id in page_ids:
        path = [page_id]
        while path[-1] not in roots and (parent_id := parents.get(path[-1])) is not None:
            path.append(parent_id)
        roots.update(dict.fromkeys(path, roots.get(path[-1], path[-1])))
    groups = defaultdict(list)
    for page_id, root_id in roots.items():
        groups[root_id].append(page_id)
    return groups
