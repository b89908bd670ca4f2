"""Clusters articles into stories by the rare terms in their leads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from newsmill.summaries.lead import extract_content_words

type Vector = dict[str, float]
type IntArray = NDArray[np.int64]

_LEAD_TOKEN_COUNT = 150
_MAX_TERMS_PER_ARTICLE = 30
_PROPER_NOUN_WEIGHT = 2  # Proper nouns distinguish, for example, one country's budget from another's.
_MIN_STORY_SIMILARITY = 0.25  # Mean cosine between an article and a story's articles.
_MAX_STORIES_PER_TERM = 30  # Only a term's most recent stories are candidates, so the run time is linear.
_IDF_SMOOTHING = 20  # Added to the article count, so a term in all of a few articles has a non-zero weight.


@dataclass(frozen=True, slots=True)
class Vectors:
    """A CSR matrix: article `i` has the terms and weights from `offsets[i]` to `offsets[i + 1]`."""

    words: list[str]  # Indexed by term id.
    terms: IntArray
    weights: NDArray[np.float64]
    offsets: list[int]

    def __getitem__(self, index: int) -> Vector:
        span = slice(self.offsets[index], self.offsets[index + 1])
        return dict(
            zip(map(self.words.__getitem__, self.terms[span].tolist()), self.weights[span].tolist(), strict=True)
        )


def vectorise_articles(articles: Iterable[Iterable[Sequence[str]]]) -> Vectors:
    """Return unit vectors of the top TF-IDF terms in each article's lead. An article is a list of lemma lists."""
    lemma_ids: defaultdict[str, int] = defaultdict(count().__next__)
    leads = [
        np.fromiter(map(lemma_ids.__getitem__, islice(chain.from_iterable(sentences), _LEAD_TOKEN_COUNT)), np.int32)
        for sentences in articles
    ]
    words, article_indices, term_ids, counts = _count_terms(list(lemma_ids), leads)
    document_frequency = np.bincount(term_ids)[term_ids]
    # A term unique to one article links no articles, but counts at half weight towards the vector's norm.
    weights = (
        np.sqrt(counts)
        * np.log((len(leads) + _IDF_SMOOTHING) / document_frequency)
        * np.where(document_frequency > 1, 1, 0.5)
    )
    starts = article_indices.searchsorted(np.arange(len(leads) + 1)).tolist()
    top_indices = [
        start + (-weights[start:end]).argsort(kind="stable")[:_MAX_TERMS_PER_ARTICLE] for start, end in pairwise(starts)
    ]
    order = np.concatenate([np.empty(0, int), *top_indices])
    article_indices, term_ids, weights, is_shared = (
        article_indices[order],
        term_ids[order],
        weights[order],
        document_frequency[order] > 1,
    )
    weights /= np.sqrt(np.bincount(article_indices, weights**2))[article_indices]
    offsets = article_indices[is_shared].searchsorted(np.arange(len(leads) + 1)).tolist()
    return Vectors(words, term_ids[is_shared], weights[is_shared], offsets)


def _count_terms(
    lemmas: list[str], leads: Sequence[NDArray[np.int32]]
) -> tuple[list[str], IntArray, IntArray, IntArray]:
    """Return the term strings, and sorted parallel arrays of article index, term id and weighted count."""
    term_ids: defaultdict[str, int] = defaultdict(count().__next__)
    content_words = extract_content_words(lemmas)
    # The lowest bit flags a proper noun, so that a single integer sort groups by article and term.
    lemma_codes = [
        2 * term_ids[term] + lemma[:1].isupper() if (term := lemma.lower()) in content_words else -1 for lemma in lemmas
    ]
    token_codes = np.array(lemma_codes, int)[np.concatenate([np.empty(0, np.int32), *leads])]
    keys = np.sort(((np.arange(len(leads)) << 32).repeat(list(map(len, leads))) | token_codes)[token_codes >= 0])
    run_starts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    counts = np.add.reduceat(np.where(keys & 1, _PROPER_NOUN_WEIGHT, 1), run_starts)
    return list(term_ids), keys[run_starts] >> 32, (keys[run_starts] & 0xFFFFFFFF) >> 1, counts


class _StoryIndex:
    """Maps each term to its most recent stories and its total weight in each. Story id 0 marks a free slot."""

    def __init__(self, term_count: int, article_count: int) -> None:
        self._story_ids, self._weight_sums = (
            np.zeros((term_count, _MAX_STORIES_PER_TERM), np.int32),
            np.zeros((term_count, _MAX_STORIES_PER_TERM)),
        )
        self._last_used = np.zeros_like(self._story_ids)
        self._similarities, self._sizes = np.zeros(article_count + 1), np.ones(article_count + 1)
        self.members: list[list[int]] = []

    def _find_nearest_story(self, terms: IntArray, weights: NDArray[np.float64]) -> int:
        """Return the story with the highest mean similarity, or 0 if it is below `_MIN_STORY_SIMILARITY`."""
        stories = self._story_ids.take(terms, axis=0).ravel().astype(np.intp)
        np.add.at(self._similarities, stories, (self._weight_sums.take(terms, axis=0) * weights[:, None]).ravel())
        mean_similarities = self._similarities[stories] / self._sizes[stories]
        self._similarities[stories] = 0
        max_similarity = mean_similarities.max(initial=0)
        return int(stories[mean_similarities == max_similarity].max()) if max_similarity >= _MIN_STORY_SIMILARITY else 0

    def add_article(self, index: int, terms: IntArray, weights: NDArray[np.float64]) -> None:
        last_used = self._last_used.take(terms, axis=0)
        if story := self._find_nearest_story(terms, weights):
            self.members[story - 1].append(index)
            self._sizes[story] += 1
            last_used[self._story_ids.take(terms, axis=0) == story] = -1
        else:
            self.members.append([index])
            story = len(self.members)
        # The story's existing slot, or else the least recently used one.
        slots = terms * _MAX_STORIES_PER_TERM + last_used.argmin(axis=1)
        self._weight_sums.put(slots, self._weight_sums.take(slots) * (self._story_ids.take(slots) == story) + weights)
        self._story_ids.put(slots, story)
        self._last_used.put(slots, index + 1)


def cluster_articles(vectors: Vectors) -> list[list[int]]:
    """Assign each article, oldest first, to the story with the highest mean similarity, or to a new story."""
    unique_terms, terms = np.unique(vectors.terms, return_inverse=True)
    story_index = _StoryIndex(len(unique_terms), len(vectors.offsets))
    for index, (start, end) in enumerate(pairwise(vectors.offsets)):
        story_index.add_article(index, terms[start:end], vectors.weights[start:end])
    return story_index.members


def compute_centroid(story: Sequence[int], vectors: Vectors) -> Vector:
    centroid: Vector = {}
    for index in story:
        for term, weight in vectors[index].items():
            centroid[term] = centroid.get(term, 0) + weight / len(story)
    return centroid


def sort_by_centroid_similarity(story: Sequence[int], vectors: Vectors, centroid: Vector) -> list[int]:
    """Sort the articles of `story` by descending similarity to `centroid`. Ties favour the later, more current one."""

    def compute_sort_key(index: int) -> tuple[float, int]:
        return round(sum(weight * centroid[term] for term, weight in vectors[index].items()), 9), index

    return sorted(story, key=compute_sort_key, reverse=True)
