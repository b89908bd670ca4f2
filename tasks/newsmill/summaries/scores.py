"""The two methods of Skorkovská (2012): sums of TF-IDF, and LexRank."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_DAMPING = 0.85
_MAX_ITERATIONS = 100


def _compute_term_weights(sentences: Sequence[Sequence[str]]) -> list[dict[str, float]]:
    """Return each sentence's TF-IDF weights: frequency over the sentence's maximum, times log inverse sentence
    frequency.
    """
    sentence_counts = [Counter(lemma.lower() for lemma in lemmas if lemma[:1].isalnum()) for lemmas in sentences]
    sentence_frequency = Counter(term for term_counts in sentence_counts for term in term_counts)
    max_frequencies = [max(term_counts.values(), default=1) for term_counts in sentence_counts]
    return [
        {
            term: frequency / max_frequency * math.log(len(sentence_counts) / sentence_frequency[term])
            for term, frequency in term_counts.items()
        }
        for term_counts, max_frequency in zip(sentence_counts, max_frequencies, strict=True)
    ]


def compute_tfidf_scores(sentences: Sequence[Sequence[str]]) -> list[float]:
    return [math.fsum(terms.values()) for terms in _compute_term_weights(sentences)]


def compute_lexrank_scores(sentences: Sequence[Sequence[str]]) -> list[float]:
    """Compute continuous LexRank (Erkan and Radev, 2004) on the complete graph of cosine similarities.

    The similarity matrix is never materialised: each iteration multiplies by the sentence-term matrix and its
    transpose, so time and memory are linear in the number of words.
    """
    term_weights, sentence_count = _compute_term_weights(sentences), len(sentences)
    term_ids: dict[str, int] = {}
    rows = np.repeat(np.arange(sentence_count), np.array([len(terms) for terms in term_weights], int))
    columns = np.array([term_ids.setdefault(term, len(term_ids)) for terms in term_weights for term in terms], int)
    values = np.array([weight for terms in term_weights for weight in terms.values()])
    if not values.any():
        return [0.0] * sentence_count
    values /= np.maximum(np.sqrt(np.bincount(rows, values**2)), 1e-12)[rows]

    def propagate_scores(scores: NDArray[np.float64]) -> NDArray[np.float64]:
        contributions = values * scores[rows]
        return np.bincount(
            rows, values * (np.bincount(columns, contributions)[columns] - contributions), sentence_count
        ).astype(np.float64)

    degrees, ranks = np.maximum(propagate_scores(np.ones(sentence_count)), 1e-9), np.ones(sentence_count)
    for _ in range(_MAX_ITERATIONS):
        previous_ranks, ranks = ranks, 1 - _DAMPING + _DAMPING * propagate_scores(ranks / degrees)
        if abs(ranks - previous_ranks).max() < 1e-4:
            break
    return list(ranks.round(9).tolist())
