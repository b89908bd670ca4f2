"""Grouping of the revisions of one URL by article, since unrelated texts can share a URL."""

from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsmill.duplicates.shingles import compute_containment, compute_shingles
from newsmill.records import Article, TextSignature

_MAX_WORDS, _LEAD_WORDS = 2000, 24
# The overlap of two revisions of one article: with the same title, with a common lead, and with neither. The last is
# high because unrelated articles share their site's footer.
_MIN_OVERLAP_WITH_TITLE, _MIN_OVERLAP_WITH_LEAD, _MIN_OVERLAP = 0.1, 0.3, 0.95
_MIN_LEAD_OVERLAP = 0.5
_BUCKETS_PER_SIGNATURE, _COMPARISONS_PER_BUCKET = 8, 3


def compute_signature(article: Article) -> TextSignature:
    words = article.text.split(maxsplit=_MAX_WORDS)
    shingles, lead_shingles = (compute_shingles(" ".join(words[:count])) for count in (_MAX_WORDS, _LEAD_WORDS))
    return TextSignature(article.title.casefold(), shingles.tobytes(), lead_shingles.tobytes())


def _to_hashes(data: bytes) -> NDArray[np.uint64]:
    return np.frombuffer(data, np.uint64)


def is_same_article(first: TextSignature, second: TextSignature) -> bool:
    if not (first.lead_shingles and second.lead_shingles):
        return first == second
    overlap = compute_containment(*map(_to_hashes, sorted((first.shingles, second.shingles), key=len)))
    if first.title and first.title == second.title:
        return overlap >= _MIN_OVERLAP_WITH_TITLE
    if not _MIN_OVERLAP_WITH_LEAD <= overlap < _MIN_OVERLAP:
        return overlap >= _MIN_OVERLAP
    return any(
        compute_containment(_to_hashes(signature.lead_shingles), _to_hashes(other.shingles)) >= _MIN_LEAD_OVERLAP
        for signature, other in ((first, second), (second, first))
    )


def group_by_article(signatures: Sequence[TextSignature]) -> list[list[int]]:
    """Return the indices of `signatures` grouped by article. Groups and their elements are in ascending order.

    Each signature is compared only with the few before it, overall and in each of its MinHash buckets, so the time is
    linear even if thousands of articles have one placeholder URL.
    """
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(range(len(signatures)))
    buckets: defaultdict[int | None, deque[int]] = defaultdict(lambda: deque(maxlen=_COMPARISONS_PER_BUCKET))
    for index, signature in enumerate(signatures):
        keys: set[int | None] = {None}
        for data in (signature.shingles, signature.lead_shingles):
            keys.update(_to_hashes(data)[:_BUCKETS_PER_SIGNATURE].tolist())
        for other_index in {other_index for key in keys for other_index in buckets[key]}:
            if not groups.connected(index, other_index) and is_same_article(signatures[other_index], signature):
                groups.merge(index, other_index)
        for key in keys:
            buckets[key].append(index)
    return sorted(map(sorted, groups.subsets()))
