"""The corpus's labelled articles, which share their topics with similar articles.

They are stored in the retrained model, so a result depends only on that snapshot and never on the order of arrival.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.topics.classifier.sparse import FloatArray
from newsmill.topics.embeddings.model import Embeddings, normalise_rows
from newsmill.topics.taxonomy.tree import Tree

MAX_ARTICLES = 2000
_NEIGHBOUR_COUNT, _MIN_SIMILARITY = 8, 0.5
_OWN_WEIGHT = 1.0  # The weight of an article's own scores. A neighbour's grows from 0 to 1 with its similarity.


def list_topic_versions(tree: Tree, language: str) -> list[str]:
    """Return each topic's key with a checksum of its subtree's phrases in `language`, which determine its scores."""
    phrases = {key: sorted(topic.get_phrases(language)) for key, topic in tree.topics.items()}
    return [
        f"{key} {zlib.crc32(ascii([phrases[member] for member in sorted(tree.get_subtree(key))]).encode()):x}"
        for key in tree.topics
    ]


class CorpusNeighbours(NamedTuple):
    topics: Sequence[str]  # From `list_topic_versions`.
    embeddings: Embeddings
    scores: FloatArray  # By article and topic.

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], topics: Sequence[str]) -> CorpusNeighbours:
        embeddings = normalise_rows(arrays["corpus_embeddings"].astype(np.float32))
        return cls(topics, embeddings, arrays["corpus_scores"].reshape(len(embeddings), len(topics)) / np.float32(255))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "corpus_embeddings": np.rint(self.embeddings * 127).astype(np.int8),
            "corpus_scores": np.rint(self.scores * 255).astype(np.uint8),
        }

    def reindex_topics(self, topics: Sequence[str]) -> CorpusNeighbours:
        """Return the neighbours with a column for each of `topics`. A topic added or edited since has NaN."""
        index_by_topic = {topic: index for index, topic in enumerate(self.topics)}
        padded_scores = np.pad(self.scores, [(0, 0), (0, 1)], constant_values=np.nan)
        columns = [index_by_topic.get(topic, -1) for topic in topics]
        return CorpusNeighbours(topics, self.embeddings, padded_scores.take(columns, 1))

    def smooth_scores(self, scores: FloatArray, embeddings: Embeddings) -> FloatArray:
        """Return the weighted mean of each article's `scores` and those of its nearest neighbours."""
        similarities = embeddings @ self.embeddings.T
        smoothed_scores = scores.copy()
        for row in np.flatnonzero(similarities.max(1, initial=0) > _MIN_SIMILARITY):
            indices = np.flatnonzero(similarities[row] > _MIN_SIMILARITY)
            indices = indices[np.argsort(-similarities[row, indices], kind="stable")[:_NEIGHBOUR_COUNT]]
            weights = ((similarities[row, indices] - _MIN_SIMILARITY) / (1 - _MIN_SIMILARITY)) ** 2
            totals = _OWN_WEIGHT * scores[row] + (weights[:, None] * self.scores[indices]).sum(0)
            smoothed_scores[row] = totals / (_OWN_WEIGHT + weights.sum())
        return np.where(np.isnan(smoothed_scores), scores, smoothed_scores)
