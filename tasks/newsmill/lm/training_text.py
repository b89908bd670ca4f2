"""A corpus and a user's samples in one `TokenisedCorpus`, with masks that tell their sentences apart."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.export.casing import Case
from newsmill.lm.array_store import ArrayStore, Integers
from newsmill.lm.corpus import Mask, TokenisedCorpus

MIN_SAMPLE_WORDS = 200  # To fit weights or a size on.
FOLD_COUNT = 4
MAX_HELD_OUT_WORDS = 10_000  # In one fold. More would not change the fit.
_MAX_SAMPLE_SENTENCE_WORDS = 100  # A transcript without punctuation must still divide into folds.
_SHINGLE_WORDS = 5


class TrainingArticle(NamedTuple):
    lines: str  # Newline-terminated sentences.
    is_in_pool: bool = True  # Whether it meets the selectors.
    topic_score: float = 0  # The largest share of the sample that one of its topics has.
    page_id: int = 0


class SampleSentences(NamedTuple):
    filtered: Sequence[str]
    unfiltered: Sequence[str]

    def count_words(self) -> int:
        return sum(len(Case.MIXED.convert_text(sentence).split()) for sentence in self.filtered)


class SampleMasks(NamedTuple):
    is_sample: Mask
    is_copy: Mask  # Whether a sentence of the corpus is also in the sample.


@dataclass(frozen=True, slots=True)
class TrainingText:
    """The articles are the first documents, in the order given. All arrays but `page_ids` are by sentence."""

    corpus: TokenisedCorpus
    page_ids: NDArray[np.int64]
    lengths: Integers
    documents: Integers
    is_corpus: Mask
    is_in_pool: Mask
    topic_scores: NDArray[np.float32]
    samples: list[SampleMasks]

    def count_words(self, mask: Mask) -> int:
        return int(self.lengths.sum(where=mask))

    def get_page_ids(self, mask: Mask) -> list[int]:
        """Return the articles that have a sentence in `mask`."""
        return list(self.page_ids[np.unique(self.documents[mask & self.is_corpus])].tolist())

    def split_folds(self, mask: Mask) -> list[Mask]:
        """Divide `mask` into contiguous parts, since neighbouring sentences predict each other better than new text."""
        parts = np.array_split(np.flatnonzero(mask), FOLD_COUNT)
        return [self.create_mask(sentences) for sentences in parts if len(sentences)]

    def subsample_fold(self, mask: Mask) -> Mask:
        """Return evenly spaced sentences of `mask` with at most about `MAX_HELD_OUT_WORDS` words."""
        return self.create_mask(np.flatnonzero(mask)[:: self.count_words(mask) // MAX_HELD_OUT_WORDS + 1])

    def create_mask(self, sentences: NDArray[np.intp] | slice) -> Mask:
        mask = np.zeros(len(self.lengths), bool)
        mask[sentences] = True
        return mask

    def take_random_documents(self, mask: Mask, word_count: int) -> Integers:
        """Return whole documents of `mask`, in a seeded random order, until they have `word_count` words."""
        document_lengths = np.bincount(self.documents, self.lengths * mask)
        documents = np.random.default_rng(0).permutation(np.flatnonzero(document_lengths))
        return documents[: document_lengths[documents].cumsum().searchsorted(word_count) + 1].astype(np.int32)


def read_training_text(
    articles: Iterable[TrainingArticle], samples: Sequence[SampleSentences], case: Case, store: ArrayStore
) -> TrainingText:
    corpus, page_ids, is_in_pool, topic_scores = TokenisedCorpus(store), array("q"), array("b"), array("f")
    matchers = [_SampleMatcher(sample) for sample in samples]
    for article in articles:
        corpus.add_document(case.convert_text(article.lines))
        page_ids.append(article.page_id)
        is_in_pool.append(article.is_in_pool)
        topic_scores.append(article.topic_score)
        for matcher in matchers:
            matcher.match_lines(article.lines)
    corpus_size = corpus.sentence_count
    sample_slices = [corpus.add_document("".join(_iter_sample_lines(sample.filtered, case))) for sample in samples]
    documents = np.arange(len(sizes := corpus.document_sizes), dtype=np.int32).repeat(sizes)
    sample_padding, sentence_padding = (0, len(samples)), (0, corpus.sentence_count - corpus_size)
    text = TrainingText(
        corpus,
        np.array(page_ids),
        corpus.compute_sentence_lengths(),
        documents,
        documents < len(is_in_pool),
        np.pad(np.array(is_in_pool, bool), sample_padding)[documents],
        np.pad(np.array(topic_scores, np.float32), sample_padding)[documents],
        [],
    )
    for sentences, matcher in zip(sample_slices, matchers, strict=True):
        text.samples.append(
            SampleMasks(text.create_mask(sentences), np.pad(np.array(matcher.matches, bool), sentence_padding))
        )
    return text


def _iter_sample_lines(sentences: Iterable[str], case: Case) -> Iterator[str]:
    for sentence in sentences:
        for words in batched(case.convert_text(sentence).split(), _MAX_SAMPLE_SENTENCE_WORDS):
            yield " ".join(words) + "\n"


def _hash_shingles(words: Sequence[str]) -> Iterator[int]:
    return (hash(tuple(words[start : start + _SHINGLE_WORDS])) for start in range(len(words) - _SHINGLE_WORDS + 1))


class _SampleMatcher:
    """Finds a sample's sentences regardless of its line breaks: subtitles split them, and transcripts join them."""

    def __init__(self, sample: SampleSentences) -> None:
        self._lines = set(map(Case.LOWER.convert_text, [*sample.filtered, *sample.unfiltered]))
        self._shingles = set(_hash_shingles(Case.LOWER.convert_text(" ".join(sample.unfiltered)).split()))
        self.matches = array("b")

    def match_lines(self, lines: str) -> None:
        self.matches.extend(map(self._is_in_sample, Case.LOWER.convert_text(lines).split("\n")[:-1]))

    def _is_in_sample(self, sentence: str) -> bool:
        first_shingle = hash(tuple(sentence.split(maxsplit=_SHINGLE_WORDS)[:_SHINGLE_WORDS]))
        if first_shingle not in self._shingles:
            return sentence in self._lines
        return self._shingles.issuperset(_hash_shingles(sentence.split()))
