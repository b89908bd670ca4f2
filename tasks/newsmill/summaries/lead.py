"""The default method. News states the main facts first, so sentences are scored by position, adjusted by centrality."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import chain

_BASE_CENTRALITY = 1 / 3
_FULL_SENTENCE_CONTENT_WORDS = 6
_SENTENCE_TERMINATORS = frozenset([*".!?…:。।؟", "..."])
_REDUNDANCY_THRESHOLD = 0.7


def extract_content_words(lemmas: Iterable[str]) -> set[str]:
    """Return the lower-cased content words in `lemmas`. Short words count as function words, except acronyms."""
    return {lemma.lower() for lemma in lemmas if len(lemma) > 3 or (lemma.isupper() and len(lemma) > 1)}


def is_redundant(words: Set[str], previous_word_sets: Iterable[Set[str]], threshold: float) -> bool:
    """Return whether any of `previous_word_sets` contains more than the fraction `threshold` of `words`."""
    return max(map(len, map(words.__and__, previous_word_sets)), default=0) > threshold * len(words)


def _score_completeness(lemmas: Sequence[str], words: Set[str]) -> float:
    """Return a score in [0, 1] that is low for captions, subheadings, bylines and other fragments."""
    has_terminator = not _SENTENCE_TERMINATORS.isdisjoint(lemmas[-3:])
    return min(len(words) / _FULL_SENTENCE_CONTENT_WORDS, 1) * (1 if has_terminator else 0.5)


def select_lead_sentences(sentences: Sequence[Sequence[str]], limit: int) -> list[int]:
    if len(sentences) <= limit:
        return list(range(len(sentences)))
    word_sets = list(map(extract_content_words, sentences))
    sentence_frequency = Counter(chain.from_iterable(word_sets))
    # A sentence is central if other sentences share its words. Integer sums are independent of set order.
    centralities = [math.sqrt(sum(map(sentence_frequency.__getitem__, words)) - len(words)) for words in word_sets]
    max_centrality = max(centralities) or 1
    scores = [
        _score_completeness(lemmas, words) * (_BASE_CENTRALITY + centrality / max_centrality) / math.sqrt(position)
        for position, (lemmas, words, centrality) in enumerate(zip(sentences, word_sets, centralities, strict=True), 1)
    ]
    selected_indices: list[int] = []
    redundant_indices: list[int] = []
    for index in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
        if len(selected_indices) >= limit:
            break
        if is_redundant(word_sets[index], map(word_sets.__getitem__, selected_indices), _REDUNDANCY_THRESHOLD):
            redundant_indices.append(index)
        else:
            selected_indices.append(index)
    return sorted((selected_indices + redundant_indices)[:limit])
