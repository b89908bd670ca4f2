"""Sorts a corpus's n-grams on disk, and counts them for several subsets of its sentences at once.

N-grams are partitioned by their penultimate word. An n-gram of order 2 or more thus shares a partition with its
suffix, with its left extensions and with all n-grams of the same context, which is all that Kneser-Ney smoothing needs
besides the unigrams.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.lm.array_store import ArrayStore, Integers, sort_rows
from newsmill.lm.corpus import END_ID, START_ID, TokenisedCorpus
from newsmill.progress import track_progress

type Memberships = NDArray[np.uint16]  # For each sentence, a bit for each component whose training text includes it.

TOKENS_PER_PARTITION = 500_000
# A window is a row for one token: its sentence's index, its word, and then the preceding words, nearest first.
SENTENCE_COLUMN, WORD_COLUMN, CONTEXT_COLUMN = range(3)


def pack_memberships(masks: Sequence[NDArray[np.bool_]]) -> Memberships:
    memberships = np.zeros(len(masks[0]), np.uint16)
    for component, mask in enumerate(masks):
        memberships[mask] |= 1 << component
    return memberships


class NgramTable(NamedTuple):
    """The distinct n-grams of one order in one partition, grouped by context."""

    window_ngrams: Integers  # Each window's n-gram, or -1 if its sentence starts too late for this order.
    ngram_windows: Integers  # A window of each n-gram.
    suffixes: Integers  # Each n-gram's index in the table of the next lower order. For a bigram it is a word id.
    context_offsets: Integers  # Context `i` has the n-grams from offset `i` to offset `i + 1`.


@dataclass(frozen=True, slots=True)
class Partition:
    windows: Integers
    tables: dict[int, NgramTable]  # By order, from 2.

    def count_ngrams(self, memberships: Memberships, unigram_counts: Integers) -> dict[int, Integers]:
        """Return each order's adjusted counts by n-gram and component, and add the unigrams' to `unigram_counts`.

        The highest order and n-grams that begin a sentence count occurrences. Others count distinct left extensions.
        """
        component_count, window_memberships = unigram_counts.shape[1], memberships[self.windows[:, SENTENCE_COLUMN]]
        counts = {
            order: np.zeros((len(table.suffixes), component_count), np.int32) for order, table in self.tables.items()
        }
        longer_ngrams = np.full(len(self.windows), -1, np.int32)
        for order, table in reversed(self.tables.items()):
            _add_occurrences(counts[order], table.window_ngrams, longer_ngrams, window_memberships)
            _add_extensions(counts.get(order - 1, unigram_counts), counts[order], table.suffixes)
            longer_ngrams = table.window_ngrams
        return counts

    def get_words(self, order: int) -> Integers:
        """Return the word ids of each n-gram of `order`, in reading order."""
        windows = self.windows.take(self.tables[order].ngram_windows, axis=0)
        return np.ascontiguousarray(windows[:, order : WORD_COLUMN - 1 : -1])


class NgramIndex:
    """The windows of all tokens of `corpus`, sorted by context, in `store`."""

    def __init__(self, corpus: TokenisedCorpus, order: int, store: ArrayStore) -> None:
        self.order, self.vocabulary_size, self._store = order, corpus.vocabulary_size, store
        context_counts = corpus.count_words()
        context_counts[[START_ID, END_ID]] = corpus.sentence_count, 0
        # Each partition is a range of word ids, so that the partitions in turn are sorted as a whole.
        ranges = (context_counts.cumsum() - context_counts) // TOKENS_PER_PARTITION
        self.word_partitions: Integers = np.unique(ranges, return_inverse=True)[1].astype(np.int32)
        self.partition_count = int(self.word_partitions[-1]) + 1
        for chunk in track_progress(corpus.iter_chunks(), "Partitioning n-grams", corpus.count_chunks()):
            windows = _create_windows(chunk.tokens, chunk.sentences.start, order)
            store.distribute(
                "unsorted", windows, self.word_partitions[windows[:, CONTEXT_COLUMN]], self.partition_count
            )
        for partition in self.iter_partition_indices("Sorting n-grams"):
            windows = store.read(("unsorted", partition))
            for column in reversed(range(CONTEXT_COLUMN, order + 1)):
                windows = sort_rows(windows, windows[:, column].copy(), self.vocabulary_size)[0]
            store.append(("sorted", partition), windows)

    def iter_partition_indices(self, description: str) -> Iterator[int]:
        return track_progress(range(self.partition_count), description, self.partition_count)

    def iter_partitions(self, description: str) -> Iterator[Partition]:
        for partition in self.iter_partition_indices(description):
            windows, tables = self._store.read(("sorted", partition)), dict[int, NgramTable]()
            suffixes = windows[:, WORD_COLUMN]
            for order in range(2, self.order + 1):
                window_ngrams, ngram_windows, context_offsets = _group_windows(windows, order, self.vocabulary_size)
                tables[order] = NgramTable(window_ngrams, ngram_windows, suffixes[ngram_windows], context_offsets)
                suffixes = window_ngrams
            yield Partition(windows, tables)


@njit(cache=True)
def _create_windows(tokens: Integers, sentence: int, order: int) -> Integers:
    """Return a window for each token. Contexts are padded with `START_ID`."""
    windows, sentence_start = np.empty((len(tokens), order + 1), np.int32), 0
    for index, token in enumerate(tokens):
        windows[index, SENTENCE_COLUMN] = sentence
        for distance in range(order):
            is_padding = index - distance < sentence_start
            windows[index, WORD_COLUMN + distance] = START_ID if is_padding else tokens[index - distance]
        if token == END_ID:
            sentence, sentence_start = sentence + 1, index + 1
    return windows


@njit(cache=True)
def _group_windows(windows: Integers, order: int, vocabulary_size: int) -> tuple[Integers, Integers, Integers]:
    """Return the `window_ngrams`, `ngram_windows` and `context_offsets` of sorted `windows`."""
    window_ngrams, ngram_windows = np.full(len(windows), -1, np.int32), np.empty(len(windows), np.int32)
    context_offsets, latest_ngrams = np.empty(len(windows) + 1, np.int32), np.full(vocabulary_size, -1, np.int32)
    ngram_count = context_count = 0
    for window in range(len(windows)):
        if order > 2 and windows[window, order - 1] == START_ID:
            continue
        is_new_context = window == 0
        for column in range(CONTEXT_COLUMN, order + 1):
            is_new_context |= windows[window, column] != windows[window - 1, column]
        if is_new_context:
            context_offsets[context_count] = ngram_count
            context_count += 1
        word = windows[window, WORD_COLUMN]
        if is_new_context or latest_ngrams[word] < context_offsets[context_count - 1]:
            latest_ngrams[word], ngram_windows[ngram_count] = ngram_count, window
            ngram_count += 1
        window_ngrams[window] = latest_ngrams[word]
    context_offsets[context_count] = ngram_count
    return window_ngrams, ngram_windows[:ngram_count], context_offsets[: context_count + 1]


@njit(cache=True)
def _add_occurrences(counts: Integers, ngrams: Integers, longer_ngrams: Integers, memberships: Memberships) -> None:
    for window, ngram in enumerate(ngrams):
        if ngram >= 0 and longer_ngrams[window] < 0:
            for component in range(counts.shape[1]):
                counts[ngram, component] += memberships[window] >> component & 1


@njit(cache=True)
def _add_extensions(suffix_counts: Integers, counts: Integers, suffixes: Integers) -> None:
    for ngram, suffix in enumerate(suffixes):
        for component in range(counts.shape[1]):
            suffix_counts[suffix, component] += counts[ngram, component] > 0
