"""The paper's classifier: a unigram model per topic with no prior, which assigns the top three topics.

The paper does not specify its smoothing. This uses Jelinek-Mercer: P(t|T) = (1 - λ) tf(t, T) / N(T) + λ P(t), where
P(t) is the term's relative frequency in the collection. Out-of-vocabulary terms are ignored.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, chain
from typing import NamedTuple

import numpy as np

from newsmill.formats.model_file import ModelFile
from newsmill.topics.classifier.sparse import Postings, Vectors, Weights
from newsmill.topics.examples import Example, Prediction, Text, list_topics
from newsmill.topics.unigram.text_variants import extract_terms

METHOD = "paper"
SMOOTHING = 0.1  # λ
_ASSIGNED_COUNT, _RANKING_SIZE = 3, 16


class Statistics(NamedTuple):
    """The row counts of the paper's three database tables."""

    term_count: int
    article_term_count: int
    topic_term_count: int


@dataclass(frozen=True)
class UnigramModel:
    topics: list[str]
    language: str
    text_variant: str
    terms: list[str]
    log_ratios: Postings  # log P(t|T) - log λ P(t), which is zero where the topic lacks the term.
    article_term_count: int

    @classmethod
    def fit(
        cls, articles: Iterable[tuple[list[str], frozenset[str]]], language: str, text_variant: str
    ) -> UnigramModel:
        """Train on pairs of an article's terms and its topics."""
        term_counts, article_term_count = Counter[str](), 0
        counts_by_topic: dict[str, Counter[str]] = {}
        for words, labels in articles:
            term_counts.update(words)
            article_term_count += len(set(words))
            for label in labels:
                counts_by_topic.setdefault(label, Counter()).update(words)
        topics, index_by_term = list_topics([counts_by_topic]), {term: index for index, term in enumerate(term_counts)}
        collection_probabilities = np.array(list(term_counts.values())) / max(term_counts.total(), 1)
        triplets = []
        for target, topic in enumerate(topics):
            columns = np.array([index_by_term[term] for term in counts_by_topic[topic]], np.int64)
            topic_probabilities = np.array(list(counts_by_topic[topic].values())) / max(
                counts_by_topic[topic].total(), 1
            )
            log_ratios = np.log1p(
                (1 - SMOOTHING) * topic_probabilities / (SMOOTHING * collection_probabilities[columns])
            )
            triplets.append((columns, np.full(len(columns), target), log_ratios))
        columns, targets, log_ratios = map(np.concatenate, zip(*triplets, strict=True))
        return cls(
            topics,
            language,
            text_variant,
            list(index_by_term),
            Postings.from_triplets(columns, targets, log_ratios, len(index_by_term)),
            article_term_count,
        )

    @classmethod
    def from_file(cls, model_file: ModelFile) -> UnigramModel:
        topics, terms = model_file.meta["topics"], model_file.meta["terms"]
        log_ratios = Postings.from_arrays(model_file.arrays, "gain", len(terms), len(topics))
        return cls(
            topics,
            model_file.language,
            model_file.meta["text"],
            terms,
            log_ratios,
            model_file.meta["words_in_articles"],
        )

    def to_file(self, language: str) -> ModelFile:
        meta = {"method": METHOD, "topics": self.topics, "text": self.text_variant, "terms": self.terms}
        counts = {"words_in_articles": self.article_term_count}
        return ModelFile("topics", language, {**meta, **counts}, self.log_ratios.to_arrays("gain"))

    @property
    def statistics(self) -> Statistics:
        return Statistics(len(self.terms), self.article_term_count, len(self.log_ratios.entries))

    @cached_property
    def _index_by_term(self) -> dict[str, int]:
        return {term: index for index, term in enumerate(self.terms)}

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self.log_ratios, len(self.topics))

    def _compute_mean_log_ratios(self, articles: Sequence[Sequence[str]]) -> np.ndarray:
        """Return each article's mean per-term log-likelihood under each topic, up to a constant."""
        term_indices = [
            [index for index in map(self._index_by_term.get, words) if index is not None] for words in articles
        ]
        sizes = np.array(list(map(len, term_indices)), np.int64)
        term_weights = np.repeat(1 / np.maximum(sizes, 1), sizes).astype(np.float32)
        vectors = Vectors(np.append(0, np.cumsum(sizes)), np.fromiter(chain(*term_indices), np.uint32), term_weights)
        return self._weights.multiply(vectors, vectors.get_row_indices())

    def rank_topics(self, articles: Sequence[Sequence[str]]) -> list[Prediction]:
        """Rank each article's topics. A score is a per-term likelihood ratio to the top topic, not a probability."""
        predictions = []
        for log_ratios in self._compute_mean_log_ratios(articles).astype(float):
            top_indices = np.argsort(-log_ratios, kind="stable")[:_RANKING_SIZE]
            scores = np.exp(log_ratios[top_indices] - log_ratios.max()).round(3) * log_ratios.any()
            assigned_count = min(_ASSIGNED_COUNT, len(top_indices)) if log_ratios.any() else 0
            predictions.append(
                Prediction([self.topics[index] for index in top_indices], scores.tolist(), assigned_count)
            )
        return predictions

    def predict(self, texts: Sequence[Text]) -> list[Prediction]:
        return self.rank_topics(extract_terms(texts, self.language, self.text_variant))

    def explain(self, text: Text, topic: str, limit: int = 10) -> list[str]:
        """Return up to `limit` terms that most favour `topic` over the other topics."""
        counts = Counter(extract_terms([text], self.language, self.text_variant)[0])
        log_ratios = self._compute_mean_log_ratios([[term] for term in counts])
        margins = dict(zip(counts, log_ratios[:, self.topics.index(topic)] - log_ratios.mean(1), strict=True))
        return sorted((term for term in counts if margins[term] > 0), key=lambda term: -margins[term] * counts[term])[
            :limit
        ]


def train_unigram(examples: Iterable[Example], language: str, text_variant: str) -> UnigramModel:
    articles = (
        (words, example.topics)
        for batch in batched(examples, 500)
        for words, example in zip(
            extract_terms([example.text for example in batch], language, text_variant), batch, strict=True
        )
    )
    return UnigramModel.fit(articles, language, text_variant)
