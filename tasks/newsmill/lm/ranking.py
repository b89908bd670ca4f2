"""Ranks sentences by their similarity to a sample: the cross-entropy difference of Moore and Lewis (2010).

The in-domain model is the sample's frequencies interpolated with the pool's, so that a word that a small sample lacks
costs a constant. The differences of three such models are added: of words, of stems and of repeated word pairs.
Pseudo-relevance feedback adds those of the best-ranked text, which has far more of a subject's words than a sample.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.lm.array_store import Floats, Integers
from newsmill.lm.corpus import END_ID, Mask, TokenisedCorpus
from newsmill.lm.training_text import TrainingText
from newsmill.progress import track_progress

type Scores = NDArray[np.float32]

_STEM_LENGTH = 5
_SAMPLE_WEIGHT, _PAIR_WEIGHT, _FEEDBACK_WEIGHT = 0.3, 0.1, 0.5  # In the in-domain models.
_PAIR_DISCOUNT = 0.9
_FEEDBACK_SHARE = 0.08  # Of the pool.
# A short text's mean score is shrunk towards the pool's, as if it had this many more average tokens.
_SENTENCE_PRIOR_TOKENS, _ARTICLE_PRIOR_TOKENS = 3, 20


class RankingWeights(NamedTuple):
    """The weights of a sentence's own score, its article's score and its article's topics, each standardised."""

    sentence: float
    article: float
    topics: float
    feedback: float = 0  # Relative to the sample, in the first two scores.


_FEEDBACK_RANKING = RankingWeights(1, 1.5, 0.75)


@dataclass(frozen=True, slots=True)
class Ranker:
    text: TrainingText
    differences: Scores  # For each sentence, the sum of its tokens' log-probability ratios.
    feedback_differences: Scores

    def take_top(self, weights: RankingWeights, word_counts: Sequence[int]) -> list[Mask]:
        """Return the pool's best sentences until each of `word_counts` is reached. Ties go to the earlier sentence.

        If `weights.sentence` is 0, whole articles are returned.
        """
        text, sentences = self.text, np.flatnonzero(self.text.is_in_pool)
        sentences = sentences[np.argsort(-self._compute_scores(weights), kind="stable")]
        ends = text.lengths[sentences].cumsum().searchsorted(word_counts) + 1
        if weights.sentence:
            return [text.create_mask(sentences[:end]) for end in ends]
        return [np.isin(text.documents, text.documents[sentences[:end]]) for end in ends]

    def _compute_scores(self, weights: RankingWeights) -> Scores:
        pool = self.text.is_in_pool
        differences = (self.differences + weights.feedback * self.feedback_differences)[pool]
        token_counts, documents = self.text.lengths[pool] + 1, self.text.documents[pool]
        excesses = differences - token_counts * (differences.sum(dtype=float) / token_counts.sum())
        article_scores = np.bincount(documents, excesses) / (
            np.bincount(documents, token_counts) + _ARTICLE_PRIOR_TOKENS
        )
        scores = weights.sentence * _standardise(excesses / (token_counts + _SENTENCE_PRIOR_TOKENS))
        scores += weights.article * _standardise(article_scores[documents])
        scores += weights.topics * _standardise(self.text.topic_scores[pool].astype(float))
        return scores.astype(np.float32)


def create_rankers(text: TrainingText, samples: Sequence[Mask]) -> list[Ranker]:
    """Return a ranker for each of `samples`, which are parts of one sample."""
    corpus, pool_counts, stem_ids = text.corpus, text.corpus.count_words(text.is_in_pool), dict[str, int]()
    stems = np.array(
        [stem_ids.setdefault(word.lower()[:_STEM_LENGTH], len(stem_ids)) for word in corpus.vocabulary.words]
    )

    def compute_word_differences(mask: Mask, weight: float) -> Scores:
        counts = corpus.count_words(mask)
        log_ratios = _compute_log_ratios(counts / counts.sum(), pool_counts, weight)
        stem_probabilities = np.bincount(stems, counts) / counts.sum()
        log_ratios += _compute_log_ratios(stem_probabilities, np.bincount(stems, pool_counts), weight)[stems]
        return _sum_by_sentence(corpus, log_ratios.take)

    rankers, feedback_size = [], round(_FEEDBACK_SHARE * text.count_words(text.is_in_pool))
    inputs = zip(samples, _compute_pair_differences(text, samples), strict=True)
    for sample, pair_differences in track_progress(inputs, "Ranking sentences", len(samples)):
        differences = pair_differences + compute_word_differences(sample, _SAMPLE_WEIGHT)
        ranker = Ranker(text, differences, np.zeros_like(differences))
        (is_feedback,) = ranker.take_top(_FEEDBACK_RANKING, [feedback_size])
        rankers.append(replace(ranker, feedback_differences=compute_word_differences(is_feedback, _FEEDBACK_WEIGHT)))
    return rankers


def _standardise(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() if np.ptp(values) else 1)


def _compute_log_ratios(probabilities: Floats, pool_counts: Floats, weight: float) -> Scores:
    pool_probabilities = (pool_counts + 1) / pool_counts.sum()
    return np.asarray(np.log(1 - weight + weight * probabilities / pool_probabilities), np.float32)


def _sum_by_sentence(
    corpus: TokenisedCorpus, score_tokens: Callable[[Integers], Scores], shape: tuple[int, ...] = ()
) -> Scores:
    """Sum the scores of each sentence's tokens. Each token's scores have `shape`."""
    sums = np.empty((corpus.sentence_count, *shape), np.float32)
    for tokens, sentences in corpus.iter_chunks():
        sums[sentences] = np.add.reduceat(score_tokens(tokens), np.flatnonzero(np.roll(tokens, 1) == END_ID))
    return sums


def _pack_pairs(tokens: Integers) -> NDArray[np.int64]:
    return np.roll(tokens, 1).astype(np.int64) << 32 | tokens


def _compute_pair_differences(text: TrainingText, samples: Sequence[Mask]) -> Iterator[Scores]:
    """Score the word pairs that the sample repeats. All other pairs have index 0, and count as absent from it."""
    sample_tokens = np.concatenate(list(text.corpus.iter_tokens(np.logical_or.reduce(samples))))
    sample_pairs, sample_counts = np.unique_counts(_pack_pairs(sample_tokens))
    repeated_pairs = np.concatenate([[-1], sample_pairs[sample_counts > 1]])

    def find_pairs(tokens: Integers) -> NDArray[np.intp]:
        indices = repeated_pairs.searchsorted(pairs := _pack_pairs(tokens), "right") - 1
        return np.where(repeated_pairs[indices] == pairs, indices, 0)

    def count_pairs(mask: Mask) -> Floats:
        counts = np.zeros(len(repeated_pairs))
        for tokens in text.corpus.iter_tokens(mask):
            counts += np.bincount(find_pairs(tokens), minlength=len(counts))
        return counts

    pool_counts, log_ratios = count_pairs(text.is_in_pool), np.empty((len(repeated_pairs), len(samples)), np.float32)
    for column, counts in enumerate(map(count_pairs, samples)):
        probabilities = np.maximum(counts - _PAIR_DISCOUNT, 0) / counts.sum()
        probabilities[0] = 0
        log_ratios[:, column] = _compute_log_ratios(probabilities, pool_counts, _PAIR_WEIGHT)
    yield from _sum_by_sentence(
        text.corpus, lambda tokens: log_ratios.take(find_pairs(tokens), axis=0), (len(samples),)
    ).T
