"""Verification of candidates: an article's parent is the first of its candidates that contains its text."""

from collections.abc import Mapping, Sequence
from functools import cache

from newsmill.duplicates.blocks import Span, remove_spans
from newsmill.duplicates.shingles import MIN_CONTAINMENT, compute_containment, compute_shingles
from newsmill.records import Article

# With fewer shingles outside its repeated blocks, an article is one of many copies of those blocks.
_MIN_OWN_SHINGLES = 4
_MIN_OWN_CONTAINMENT = 0.25  # A lead that was edited still has this much; that of another story has none.


def select_parents(
    candidates: Mapping[int, list[int]], articles: Mapping[int, Article], repeated_spans: Mapping[int, Sequence[Span]]
) -> dict[int, int | None]:
    """Return the parent id, or None, for each page id in `candidates`.

    `repeated_spans` has the blocks that an article's site repeats. They are no evidence for or against a duplicate.
    """
    get_shingles = cache(lambda page_id: compute_shingles(articles[page_id].text))
    get_own_shingles = cache(
        lambda page_id: compute_shingles(remove_spans(articles[page_id].text, repeated_spans[page_id]))
    )

    def is_contained(page_id: int, candidate_id: int) -> bool:
        # A page that this transaction is about to remove may have lost its clean layer already.
        if page_id not in articles or candidate_id not in articles:
            return False
        part, whole = get_shingles(page_id), get_shingles(candidate_id)
        if not (part.size and whole.size):
            return False
        is_mostly_contained = compute_containment(part, whole) >= MIN_CONTAINMENT
        if page_id not in repeated_spans or (own_part := get_own_shingles(page_id)).size < _MIN_OWN_SHINGLES:
            return is_mostly_contained
        return compute_containment(own_part, whole) >= (
            _MIN_OWN_CONTAINMENT if is_mostly_contained else MIN_CONTAINMENT
        )

    return {
        page_id: next((candidate_id for candidate_id in candidate_ids if is_contained(page_id, candidate_id)), None)
        for page_id, candidate_ids in candidates.items()
    }
