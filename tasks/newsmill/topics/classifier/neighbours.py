"""Nearest-neighbour search over the training articles. Follow-up articles tend to have the topics of their story."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.topics.classifier.sparse import FloatArray, IndexArray, Postings, Vectors, find_top_targets

_MAX_INDEXED_ARTICLES = 20_000  # The most recent training articles are indexed.
_MAX_FEATURES_PER_ARTICLE = 48  # The highest-weighted features are rare, so their posting lists are short.
_MAX_POSTING_LENGTH = 60
_NEIGHBOUR_COUNT, _MIN_SIMILARITY = 10, 0.04


class Neighbours(NamedTuple):
    postings: Postings
    labels: NDArray[np.uint8]  # One bit per indexed article and topic.

    @classmethod
    def fit(cls, vectors: Vectors, rows: IndexArray, labels: NDArray[np.bool_], feature_count: int) -> Neighbours:
        rows, triplets = rows[-_MAX_INDEXED_ARTICLES:][::-1], []
        for index, row in enumerate(rows):
            columns, values = vectors.get_row(row)
            top_indices = np.argsort(-values, kind="stable")[:_MAX_FEATURES_PER_ARTICLE]
            triplets.append(
                (
                    columns[top_indices],
                    np.full(len(top_indices), index),
                    values[top_indices] / np.linalg.norm(values[top_indices]),
                )
            )
        columns, article_indices, weights = map(np.concatenate, zip(*triplets, strict=True))
        is_rare = np.bincount(columns)[columns] <= _MAX_POSTING_LENGTH
        postings = Postings.from_triplets(columns[is_rare], article_indices[is_rare], weights[is_rare], feature_count)
        return cls(postings, np.packbits(labels[rows], axis=1, bitorder="little"))

    def compute_vote_features(self, vectors: Vectors, rows: IndexArray, candidates: IndexArray) -> list[FloatArray]:
        """Return four features per candidate topic.

        They are its fraction of the neighbours' votes and the similarity of its nearest article, each as an absolute
        value and relative to the row's maximum.
        """
        neighbour_indices, similarity = find_top_targets(
            vectors, rows, self.postings, len(self.labels), _NEIGHBOUR_COUNT, _MIN_SIMILARITY
        )
        # With neighbours on the first axis, numpy reduces over whole arrays.
        similarity = similarity.T[:, :, None]
        has_topic = (
            self.labels[neighbour_indices.T[:, :, None], candidates >> 3] >> (candidates & 7).astype(np.uint8) & 1
        )
        votes = similarity * similarity * similarity
        vote_fraction, max_similarity = (
            (votes * has_topic).sum(0) / (votes.sum(0) + np.float32(0.01)),
            (similarity * has_topic).max(0),
        )
        return [
            vote_fraction,
            vote_fraction - vote_fraction.max(1, keepdims=True),
            max_similarity,
            max_similarity - similarity[0],
        ]
