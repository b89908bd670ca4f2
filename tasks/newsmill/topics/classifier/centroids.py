"""Topic centroids in the space of the shipped embeddings, which generalise from a few examples to unseen words."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.topics.classifier.sparse import FloatArray, IndexArray
from newsmill.topics.embeddings.model import Embeddings, get_embedder, normalise_rows
from newsmill.topics.examples import Text

_MAX_CHARACTERS = 1000
_WHITENING_PRIOR = 1.0  # Added to each variance, as a multiple of their mean.


def embed_openings(texts: Sequence[Text]) -> Embeddings:
    return get_embedder().embed_texts([f"{title} {title} {text}"[:_MAX_CHARACTERS] for title, text in texts])


class Centroids(NamedTuple):
    mean: Embeddings
    directions: Embeddings  # By kind and topic: the centroid, and its linear discriminant.

    @classmethod
    def fit(cls, embeddings: Embeddings, labels: NDArray[np.bool_]) -> Centroids:
        mean = embeddings.mean(0)
        centred_embeddings = normalise_rows(embeddings - mean)
        centroids = np.array([centred_embeddings[column].sum(0) for column in labels.T])
        covariance = centred_embeddings.T @ centred_embeddings
        covariance += np.eye(len(mean), dtype=np.float32) * (_WHITENING_PRIOR * covariance.diagonal().mean() + 1e-3)
        return cls(mean, normalise_rows(np.stack([centroids, np.linalg.solve(covariance, centroids.T).T])))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], topic_count: int) -> Centroids:
        mean = arrays["embedding_mean"]
        return cls(mean, arrays["embedding_directions"].astype(np.float32).reshape(2, topic_count, len(mean)))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {"embedding_mean": self.mean, "embedding_directions": self.directions.astype(np.float16)}

    def compute_similarity_features(self, embeddings: Embeddings, candidates: IndexArray) -> list[FloatArray]:
        """Return each candidate's similarity in both kinds, as an absolute value and relative to the row's maximum."""
        features = []
        for directions in self.directions:
            similarities = 4 * normalise_rows(embeddings - self.mean) @ directions.T
            candidate_similarities = np.take_along_axis(similarities, candidates, 1)
            features += [candidate_similarities, candidate_similarities - similarities.max(1, keepdims=True)]
        return features
