"""The starter model's second stage: a rescorer, shared by all topics and languages, maps features to probabilities."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from newsmill.formats.model_file import read_model
from newsmill.records import Assignment
from newsmill.topics.classifier.rescorer import Rescorer
from newsmill.topics.classifier.sparse import FloatArray
from newsmill.topics.embeddings.model import Embeddings
from newsmill.topics.examples import LemmatisedArticle
from newsmill.topics.starter.features import FeatureExtractor
from newsmill.topics.starter.profiles import embed_articles, load_example_texts
from newsmill.topics.taxonomy.tree import Tree

RESCORER_PATH = Path(__file__).with_name("rescorer.model")
THRESHOLD = 0.55
_RANKING_LENGTH = 20
_MAX_EXPLAINED_CHARACTERS, _MIN_WORD_CONTRIBUTION = 2000, 0.25
_WORD = re.compile(r"[^\W\d_]{3,}")


@cache
def _load_rescorer() -> Rescorer:
    return Rescorer.from_arrays(read_model(RESCORER_PATH, "starter").arrays)


class StarterModel:
    def __init__(self, tree: Tree, language: str) -> None:
        self.tree, self.language, self.topics = tree, language, list(tree.topics)
        self._extractor = FeatureExtractor(tree, language, load_example_texts())

    def score_topics(self, articles: Sequence[LemmatisedArticle], embeddings: Embeddings | None = None) -> FloatArray:
        """Return the probabilities by article and topic. No topic is more probable than its parent.

        `embeddings` may hold the precomputed result of `embed_articles`.
        """
        scores = np.zeros((len(articles), len(self.topics)), np.float32)
        if not articles or self.language not in self.tree.languages:
            return scores
        if embeddings is None:
            embeddings = embed_articles([article.text for article in articles], self.language)
        candidates, features = self._extractor.compute_candidate_features(articles, embeddings)
        np.put_along_axis(scores, candidates, _load_rescorer().predict_probabilities(features), 1)
        return self._extractor.reduce_subtrees(np.ascontiguousarray(scores.T), np.maximum)[:-1].T

    def rank_topics(self, scores: FloatArray) -> list[list[Assignment]]:
        """Return the best topics of each row of `scores`. A topic precedes its descendants."""
        rankings: list[list[Assignment]] = [[] for _ in scores]
        rows, indices = np.nonzero(scores >= 0.01)
        order = np.lexsort((-scores[rows, indices], rows))
        rounded_scores = scores[rows, indices][order].astype(float).round(3).tolist()
        for row, index, score in zip(rows[order].tolist(), indices[order].tolist(), rounded_scores, strict=True):
            rankings[row].append(Assignment(self.topics[index], score, is_starter=True))
        return [ranking[:_RANKING_LENGTH] for ranking in rankings]

    def list_scores_by_key(self, scores: FloatArray) -> list[dict[str, float]]:
        """Return `scores` in the form in which a trained model takes them as features."""
        return [{entry.topic: entry.score for entry in ranking} for ranking in self.rank_topics(scores)]

    def explain(self, article: LemmatisedArticle, topic: str, limit: int = 10) -> list[str]:
        """Return up to `limit` terms of the article that support `topic`: its keywords, then the most similar words."""
        subtree = self.tree.get_subtree(topic)
        evidence = sorted(self._extractor.collect_evidence(article), key=lambda term: -term[2])
        keywords = list(dict.fromkeys(term for term, key, _ in evidence if key in subtree))
        text = " ".join(article.text)[:_MAX_EXPLAINED_CHARACTERS]
        words = list({word.lower(): word for word in reversed(_WORD.findall(text))}.values())
        all_contributions = self._extractor.profiles.compute_word_contributions(words)
        contributions = all_contributions[:, [key in subtree for key in self.topics]].max(1)
        keyword_stems = tuple(word[:5] for keyword in keywords for word in keyword.lower().split() if len(word) > 2)
        similar_words = [
            words[index]
            for index in np.argsort(-contributions, kind="stable")
            if contributions[index] >= _MIN_WORD_CONTRIBUTION and not words[index].lower().startswith(keyword_stems)
        ]
        return [*keywords, *similar_words][:limit]

    def find_nearest_topic(self, phrase: str) -> str | None:
        """Return the topic most similar to `phrase`, or None if no topic is similar enough."""
        similarities = self._extractor.profiles.compute_word_contributions([" ".join(_WORD.findall(phrase))])[0]
        return self.topics[similarities.argmax()] if similarities.max() >= _MIN_WORD_CONTRIBUTION else None


get_starter_model = lru_cache(maxsize=8)(StarterModel)
