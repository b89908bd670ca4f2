"""The starter model's first stage: selects each article's candidate topics and computes their features."""

from collections.abc import Sequence

import numpy as np

from newsmill.topics.classifier.sparse import FloatArray, IndexArray
from newsmill.topics.embeddings.model import Embeddings
from newsmill.topics.examples import LemmatisedArticle
from newsmill.topics.starter.keywords import DOMESTIC, FOREIGN, KeywordIndex, Term
from newsmill.topics.starter.profiles import ExampleTexts, TopicProfiles
from newsmill.topics.taxonomy.keywords import DOMESTIC_TOPICS, FOREIGN_TOPICS
from newsmill.topics.taxonomy.tree import Tree

_CANDIDATE_COUNT = 20
MAX_LEMMAS = 250
_BACKGROUND_EVIDENCE = 2.0  # Added to the total, so that a few matches cannot have a large fraction of it.
_METADATA_STRENGTH = 5.0  # The evidence of a section or a URL directory. A keyword in the title has 2.
# The weights in the preliminary score: of the four similarities, and of the fraction of the keyword evidence.
_SIGNAL_WEIGHTS = (1.0, 0.4, 0.8, 1.6, 0.3)
_SOFTMAX_SCALE = 6.0
# In an article whose places are mostly foreign, the evidence for each key's subtree goes to its counterpart.
_FOREIGN_COUNTERPARTS = {
    "domestic-politics": "foreign-politics",
    "domestic-football": "foreign-football",
    "domestic-hockey": "foreign-hockey",
}
_MAX_DOMESTIC_FOREIGNNESS = 0.6
_MIN_TOPIC_COUNT = (
    500  # A smaller tree is padded with topics of score 0, since an article may be about none of its own.
)


def _select_candidates(scores: FloatArray) -> IndexArray:
    """Return the indices of each row's highest `scores` in descending order, and the lowest index first among ties."""
    candidate_count = min(_CANDIDATE_COUNT, scores.shape[1])
    indices = np.sort(np.argpartition(-scores, candidate_count - 1)[:, :candidate_count])
    return np.take_along_axis(indices, np.argsort(-np.take_along_axis(scores, indices, 1), kind="stable"), 1)


class FeatureExtractor:
    def __init__(self, tree: Tree, language: str, examples: ExampleTexts) -> None:
        self.keywords, self.profiles = KeywordIndex(tree, language), TopicProfiles(tree, language, examples)
        self._index_by_key = {key: index for index, key in enumerate([*tree.topics, DOMESTIC, FOREIGN])}
        # The parent of a top category is the root, whose index follows those of the topics.
        self._parent_indices = np.array(
            [self._index_by_key[topic.parent] if topic.parent else len(tree.topics) for topic in tree.topics.values()]
        )
        self._counterparts = [
            ([self._index_by_key[key] for key in tree.get_subtree(domestic_key)], self._index_by_key[foreign_key])
            for domestic_key, foreign_key in _FOREIGN_COUNTERPARTS.items()
            if domestic_key in tree.topics and foreign_key in tree.topics
        ]
        paths = [(key, *tree.get_ancestors(key)) for key in tree.topics]
        self._category_indices = np.array([self._index_by_key[path[-1]] for path in paths])
        self._foreign_signs = np.array(
            [bool(FOREIGN_TOPICS.intersection(path)) - bool(DOMESTIC_TOPICS.intersection(path)) for path in paths]
        )
        self._topic_features = np.array(
            [
                [len(path) == 1 for path in paths],
                [len(path) for path in paths],
                [np.log(len(tree.get_subtree(key))) for key in tree.topics],
                self.profiles.has_examples,
                self._foreign_signs,
            ],
            np.float32,
        )

    def collect_evidence(self, article: LemmatisedArticle) -> list[Term]:
        return [
            *self.keywords.collect_evidence(article.title_lemmas, article.lemmas[:MAX_LEMMAS]),
            *((phrase, key, _METADATA_STRENGTH) for phrase, key in article.metadata_topics),
        ]

    def _sum_evidence(self, articles: Sequence[LemmatisedArticle]) -> FloatArray:
        """Return the keyword evidence by topic and article, followed by rows for domestic and foreign places."""
        terms = [self.collect_evidence(article) for article in articles]
        evidence = np.zeros((len(self._index_by_key), len(articles)), np.float32)
        indices = np.array([self._index_by_key[key] for row in terms for _, key, _ in row], np.int64)
        columns = np.repeat(np.arange(len(articles)), list(map(len, terms)))
        np.add.at(evidence, (indices, columns), np.array([term[2] for row in terms for term in row], np.float32))
        return evidence

    def _move_domestic_values(self, values: FloatArray, columns: IndexArray) -> None:
        """In `columns` of `values`, move the maximum of each domestic subtree to its foreign counterpart."""
        for subtree_indices, counterpart_index in self._counterparts:
            values[counterpart_index, columns] = values[np.ix_([counterpart_index, *subtree_indices], columns)].max(0)
            values[np.ix_(subtree_indices, columns)] = 0

    def reduce_subtrees(self, values: FloatArray, operation: np.ufunc) -> FloatArray:
        """Reduce `values`, whose first axis is the topic, over each subtree. A row for the root is appended."""
        totals = np.concatenate([values, np.zeros_like(values[:1])])
        rows = list(totals)  # Creating the views takes longer than the operations, so each is created once.
        for row, parent_index in zip(rows[-2::-1], self._parent_indices[::-1].tolist(), strict=True):
            operation(rows[parent_index], row, out=rows[parent_index])
        return totals

    def compute_candidate_features(
        self, articles: Sequence[LemmatisedArticle], embeddings: Embeddings
    ) -> tuple[IndexArray, FloatArray]:
        """Return each article's candidate topics and their feature vectors."""
        evidence, (domestic_evidence, foreign_evidence) = np.split(self._sum_evidence(articles), [-2])
        foreignness = (foreign_evidence - domestic_evidence) / (foreign_evidence + domestic_evidence + 1)
        foreign_columns = np.flatnonzero(foreignness > _MAX_DOMESTIC_FOREIGNNESS)
        self._move_domestic_values(evidence, foreign_columns)
        subtree_evidence = self.reduce_subtrees(evidence, np.add)
        total_evidence = subtree_evidence[-1] + np.float32(_BACKGROUND_EVIDENCE)
        similarities = self.profiles.compute_similarities([article.text for article in articles], embeddings)
        for matrix in similarities:
            self._move_domestic_values(matrix.T, foreign_columns)
        signals = [*(matrix.T for matrix in similarities), evidence / total_evidence]
        scores = np.zeros_like(evidence)
        for weight, signal in zip(_SIGNAL_WEIGHTS, signals, strict=True):
            scores += weight * signal
        best_scores = self.reduce_subtrees(scores, np.maximum)
        masses = self.reduce_subtrees(np.exp(_SOFTMAX_SCALE * scores), np.add)
        masses[-1] += max(_MIN_TOPIC_COUNT - len(scores), 0)
        candidates = _select_candidates(np.ascontiguousarray(best_scores[:-1].T))
        columns = np.arange(len(articles))[:, None]
        own, parent = (candidates, columns), (self._parent_indices[candidates], columns)
        category, root = (self._category_indices[candidates], columns), (-1, columns)
        features = [
            best_scores[own] - best_scores[root] / 2 - 0.5,
            *(best_scores[index] for index in (own, parent, category, root)),
            scores[own],
            np.log(masses[own] / masses[root]),
            np.log(masses[own] / masses[parent]),
            masses[own] / masses[root],
            masses[parent] / masses[root],
            masses[category] / masses[root],
            np.log1p(np.arange(candidates.shape[1])),
            np.log1p(subtree_evidence[own]),
            subtree_evidence[own] / total_evidence[:, None],
            subtree_evidence[category] / total_evidence[:, None],
            np.log1p([[min(len(article.lemmas), MAX_LEMMAS)] for article in articles]),
            foreignness[:, None] * self._foreign_signs[candidates],
            np.log(min(len(scores), _MIN_TOPIC_COUNT)) / 4,
            *self._topic_features[:, candidates],
        ]
        for signal in signals:
            best_values = self.reduce_subtrees(np.ascontiguousarray(signal), np.maximum)
            features += [4 * best_values[own], best_values[own] / (best_values[root] + 0.02), 4 * signal[own]]
        return candidates, np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)
