"""The records of a digest, and the selection of a story's excerpts."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date

from newsmill.summaries.lead import is_redundant

_REDUNDANCY_THRESHOLD = 0.45  # Lower than within an article, since publishers paraphrase the same fact.


@dataclass(frozen=True, slots=True)
class Link:
    page_id: int
    url: str
    host: str
    title: str
    day: date


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str  # One sentence, as written.
    source: Link


@dataclass(frozen=True, slots=True)
class Story:
    title: str  # The title of the article closest to the centroid.
    first_day: date
    last_day: date
    article_count: int  # Includes duplicates.
    site_count: int
    excerpts: list[Excerpt]
    links: list[Link]  # The articles closest to the centroid, excluding duplicates.


@dataclass(frozen=True, slots=True)
class Digest:
    topic: str | None  # The topic key.
    since: date
    until: date
    article_count: int  # The number of articles processed.
    is_truncated: bool  # Whether the period has more than `article_count` articles.
    stories: list[Story]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A sentence from the summary of one of a story's articles."""

    excerpt: Excerpt
    article_rank: int  # By descending similarity to the story's centroid.
    sentence_index: int  # Within the article's summary.
    words: Set[str]


def select_excerpts(
    candidates: Sequence[Candidate], centroid: Mapping[str, float], limit: int, previous_word_sets: list[Set[str]]
) -> list[Excerpt]:
    """Select up to `limit` non-redundant sentences, favouring early ones with a high weight in `centroid`.

    `previous_word_sets` holds the words of the digest's earlier sentences; those of the selected ones are appended.
    """

    def score_candidate(index: int) -> float:
        candidate = candidates[index]
        weight = math.fsum(centroid.get(word, 0.01) for word in candidate.words)
        return weight / (len(candidate.words) + 20) / (candidate.sentence_index + 5) / (candidate.article_rank + 3)

    selected_indices: list[int] = []
    story_words: set[str] = set()
    for index in sorted(range(len(candidates)), key=score_candidate, reverse=True):
        words = candidates[index].words
        if (
            len(selected_indices) < limit
            and words
            and not is_redundant(words, [story_words], _REDUNDANCY_THRESHOLD)
            and not is_redundant(words, previous_word_sets, 0.9)
        ):
            selected_indices.append(index)
            previous_word_sets.append(words)
            story_words |= words
    return [candidates[index].excerpt for index in sorted(selected_indices)]
