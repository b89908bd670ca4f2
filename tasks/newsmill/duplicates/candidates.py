"""Selection of the articles that a possible duplicate is compared with.

An article is compared only with the leaders of its bands: the few longest articles that have each band. That bounds
the work for a band that thousands of articles share, and does not depend on the order of arrival.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

from newsmill.records import Sketch

LEADERS_PER_BAND = 4
MIN_VOTES_MASK = 0xFF  # Selects the last byte of a sort key.
type BandEntry = tuple[int, int]  # An article's sort key and page id.
type BandLeaders = dict[int, list[BandEntry]]  # By band, in ascending order of sort key.


class RankedSketch(NamedTuple):
    sort_key: int
    sketch: Sketch


def compute_sort_key(sketch: Sketch, url: str) -> int:
    """Return the 64-bit key that orders the articles of a band: longer texts first, then by a hash of `url`.

    The last byte is the number of this article's bands that a candidate must lead, so that queries need only the index.
    """
    tie_breaker = int.from_bytes(blake2b(url.encode(), digest_size=5).digest()) >> 2
    min_votes = min(max(len(sketch.bands) // 4, 1), MIN_VOTES_MASK)
    return -min(sketch.shingle_count, 1 << 17) << 46 | tie_breaker << 8 | min_votes


def collect_bands(sketches: Iterable[RankedSketch]) -> set[int]:
    return {band for _, sketch in sketches for band in sketch.bands}


def find_candidates(sort_key: int, bands: list[int], leaders: BandLeaders) -> list[int]:
    """Return the page ids that sort before `sort_key` and lead enough of `bands`, in sort order."""
    votes = [entry for band in bands for entry in leaders.get(band, ()) if entry[0] < sort_key]
    min_votes = sort_key & MIN_VOTES_MASK
    if len(votes) - len(set(votes)) + 1 < min_votes:  # True for most articles, and cheaper than counting.
        return []
    return [page_id for (_, page_id), count in sorted(Counter(votes).items()) if count >= min_votes]


def merge_leaders(leaders: BandLeaders, new_sketches: Mapping[int, RankedSketch]) -> BandLeaders:
    """Return the leaders of the bands of `new_sketches` after their insertion, omitting bands with a single article."""
    counts = Counter(chain.from_iterable(sketch.bands for _, sketch in new_sketches.values()))
    band_entries = {band: list(leaders.get(band, ())) for band, count in counts.items() if count > 1 or band in leaders}
    for page_id, (sort_key, sketch) in new_sketches.items():
        for band in band_entries.keys() & sketch.bands:
            band_entries[band].append((sort_key, page_id))
    return {band: sorted(entries)[:LEADERS_PER_BAND] for band, entries in band_entries.items()}


def subtract_leaders(leaders: BandLeaders, other_leaders: BandLeaders) -> set[int]:
    """Return the page ids that lead a band in `leaders` but do not lead that band in `other_leaders`."""
    return {
        entry[1] for band, entries in leaders.items() for entry in entries if entry not in other_leaders.get(band, ())
    }
