"""Buffers an export's articles on disk, since repeat removal and splitting depend on all of them."""

import pickle
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from hashlib import blake2b
from itertools import batched, compress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from newsmill.filters.annotations import FilterStatistics
from newsmill.filters.kinds import FilterKind
from newsmill.records import Record

MIN_REPEAT_ARTICLES = 5  # A sentence in at least this many articles is written only once.
_MAX_STORY_ARTICLES = 20  # A sentence in more articles is boilerplate, and does not link them into a story.
_MAX_LINK_DISTANCE = 3
_OCCURRENCE_DTYPE = np.dtype([("sentence", np.int64), ("article", np.int64)])
_OCCURRENCES_PER_PARTITION, _ITEMS_PER_BATCH = 2_000_000, 50


class ExportItem(Record, frozen=True):
    """One article to export. Its text is already UTF-8, so later steps only copy it."""

    page_id: int
    url: str
    language: str
    spoken: bytes  # One line per sentence.
    content: bytes | None = None  # One line of lemmas or written text per sentence, or the article as a JSON line.


def encode_lines(sentences: Iterable[str]) -> bytes:
    return "\n".join([*sentences, ""]).encode()


def split_lines(text: bytes) -> list[bytes]:
    return text.split(b"\n")[:-1]


def hash_url_to_fraction(url: str) -> float:
    """Map `url` to a deterministic, uniformly distributed number in [0, 1)."""
    return int.from_bytes(blake2b(url.encode(), digest_size=6).digest()) / (1 << 48)


class Spool:
    def __init__(self, items: Iterable[ExportItem], item_file: IO[bytes], occurrence_file: IO[bytes]) -> None:
        self._item_file, self._occurrence_file, self._length = item_file, occurrence_file, 0
        self.languages: set[str] = set()
        for batch in batched(items, _ITEMS_PER_BATCH):
            pickle.dump(batch, item_file, pickle.HIGHEST_PROTOCOL)
            self._length += len(batch)
            self.languages.update(item.language for item in batch)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[ExportItem]:
        self._item_file.seek(0)
        for _ in range(0, len(self), _ITEMS_PER_BATCH):
            yield from pickle.load(self._item_file)

    @cached_property
    def _sentence_counts(self) -> NDArray[np.int64]:
        """The number of distinct sentences in each article. Computing it also writes the occurrence file."""
        sentence_counts = array("q")
        # `hash` differs between processes, but it is used only to test sentences for equality.
        for hashes in batched((array("q", set(map(hash, split_lines(item.spoken)))) for item in self), 1000):
            sentence_counts.extend(batch_counts := list(map(len, hashes)))
            occurrences = np.empty(sum(batch_counts), _OCCURRENCE_DTYPE)
            occurrences["sentence"] = np.frombuffer(b"".join(hashes), np.int64)
            occurrences["article"] = np.arange(len(sentence_counts) - len(batch_counts), len(sentence_counts)).repeat(
                batch_counts
            )
            self._occurrence_file.write(occurrences.tobytes())
        return np.asarray(sentence_counts)

    def _iter_occurrence_partitions(self) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.intp]]]:
        """Yield each partition's sentence hashes, article indices and document frequencies.

        Occurrences are sorted by sentence, then by article.
        """
        partition_count = -(-self._sentence_counts.sum() // _OCCURRENCES_PER_PARTITION)
        for partition in range(partition_count):
            self._occurrence_file.seek(0)
            chunks = (
                np.frombuffer(data, _OCCURRENCE_DTYPE)
                for data in iter(lambda: self._occurrence_file.read(_OCCURRENCE_DTYPE.itemsize << 18), b"")
            )
            occurrences = np.concatenate([chunk[chunk["sentence"] % partition_count == partition] for chunk in chunks])
            occurrences = occurrences[np.argsort(occurrences["sentence"], kind="stable")]
            counts = np.unique_counts(occurrences["sentence"]).counts
            yield occurrences["sentence"], occurrences["article"], np.repeat(counts, counts)

    def iter_without_repeats(self, statistics: FilterStatistics) -> Iterator[ExportItem]:
        """Yield the items with only the first occurrence of each sentence in `MIN_REPEAT_ARTICLES` or more articles."""
        repeated_hashes, seen_hashes, has_repeats = set[int](), set[int](), np.zeros(len(self), bool)
        for sentences, articles, counts in self._iter_occurrence_partitions():
            repeated_hashes.update(np.unique_counts(sentences[counts >= MIN_REPEAT_ARTICLES]).values.tolist())
            has_repeats[articles[counts >= MIN_REPEAT_ARTICLES]] = True

        def is_first_occurrence(sentence: bytes) -> bool:
            if (sentence_hash := hash(sentence)) in seen_hashes:
                statistics.record_removal(FilterKind.REPEATS, sentence.decode())
                return False
            if sentence_hash in repeated_hashes:
                seen_hashes.add(sentence_hash)
            return True

        for item, has_repeat in zip(self, has_repeats, strict=True):
            yield (
                select_item_sentences(item, list(map(is_first_occurrence, split_lines(item.spoken))))
                if has_repeat
                else item
            )

    def _find_story_pairs(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return the pairs of articles that share a quarter of the shorter one's sentences, and at least two."""
        pair_keys = [np.empty(0, np.int64)]
        for sentences, articles, counts in self._iter_occurrence_partitions():
            for distance in range(1, _MAX_LINK_DISTANCE + 1):
                is_shared = (sentences[distance:] == sentences[:-distance]) & (counts[distance:] <= _MAX_STORY_ARTICLES)
                pair_keys.append(articles[:-distance][is_shared] * len(self) + articles[distance:][is_shared])
        pairs, shared_counts = np.unique(np.concatenate(pair_keys), return_counts=True)
        first_articles, second_articles = np.divmod(pairs, len(self))
        min_counts = np.minimum(self._sentence_counts[first_articles], self._sentence_counts[second_articles])
        is_same_story = shared_counts >= np.maximum(np.minimum(min_counts, 2), min_counts / 4)
        return first_articles[is_same_story], second_articles[is_same_story]

    def assign_splits(self, fractions: Sequence[float]) -> NDArray[np.intp]:
        """Return each article's index into `fractions`. The URL of a story's first article decides for all of them."""
        from scipy.sparse import coo_array, csgraph

        pairs = self._find_story_pairs()
        links = coo_array((np.ones(len(pairs[0]), bool), pairs), shape=(len(self), len(self)))
        story_indices = csgraph.connected_components(links, directed=False)[1]
        first_articles = np.unique(story_indices, return_index=True)[1]
        url_fractions: NDArray[np.float64] = np.fromiter((hash_url_to_fraction(item.url) for item in self), float)[
            first_articles[story_indices]
        ]
        return np.cumsum(fractions)[:-1].searchsorted(url_fractions, side="right")


@contextmanager
def open_spool(items: Iterable[ExportItem], directory: Path | None = None) -> Iterator[Spool]:
    """Spool `items` to anonymous files in `directory`, which are private and are deleted when the process exits."""
    with TemporaryFile(dir=directory) as item_file, TemporaryFile(dir=directory) as occurrence_file:
        yield Spool(items, item_file, occurrence_file)


def select_item_sentences(item: ExportItem, mask: Sequence[bool]) -> ExportItem:
    def select_lines(text: bytes) -> bytes:
        return b"\n".join([*compress(split_lines(text), mask), b""])

    return ExportItem(
        item.page_id, item.url, item.language, select_lines(item.spoken), item.content and select_lines(item.content)
    )
