"""Training text as word ids on disk."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.lm.array_store import ArrayStore, Integers

type Mask = NDArray[np.bool_]

SPECIAL_WORDS = ("<s>", "</s>", "<unk>")
START_ID, END_ID, UNKNOWN_ID = range(len(SPECIAL_WORDS))
TOKENS_PER_CHUNK = 500_000
_END_MARKER = "\0"  # It cannot occur in stored text, unlike "</s>".


class Vocabulary(dict[str, int]):
    """Assigns consecutive ids to words on lookup. A special word that occurs in the text counts as `<unk>`."""

    def __init__(self) -> None:
        super().__init__(dict.fromkeys(SPECIAL_WORDS, UNKNOWN_ID) | {_END_MARKER: END_ID})
        self.words = list(SPECIAL_WORDS)

    def __missing__(self, word: str) -> int:
        word_id = self[word] = len(self.words)
        self.words.append(word)
        return word_id

    def encode_lines(self, lines: str) -> array[int]:
        """Return the ids of newline-terminated `lines`, with `END_ID` after each line."""
        return array("i", map(self.__getitem__, lines.replace("\n", f" {_END_MARKER} ").split()))


class Chunk(NamedTuple):
    tokens: Integers  # Whole sentences, each followed by `END_ID`.
    sentences: slice  # Their indices in the corpus.

    def count_tokens(self) -> NDArray[np.intp]:
        """Return the number of tokens in each sentence."""
        return np.diff(np.flatnonzero(self.tokens == END_ID), prepend=-1)

    def repeat_for_tokens[Scalar: np.generic](self, sentence_values: NDArray[Scalar]) -> NDArray[Scalar]:
        """Take a value for each sentence of the corpus, and return one for each token of this chunk."""
        return sentence_values[self.sentences].repeat(self.count_tokens())


class TokenisedCorpus:
    """Documents of sentences. Only the vocabulary and a few numbers per sentence stay in memory."""

    def __init__(self, store: ArrayStore) -> None:
        self.vocabulary, self.sentence_count = Vocabulary(), 0
        self._store, self._buffer = store, array("i")
        self._chunk_starts, self._document_sizes = [0], array("i")

    def add_document(self, lines: str) -> slice:
        """Append newline-terminated `lines`, and return their sentence indices."""
        self._buffer += self.vocabulary.encode_lines(lines)
        self._document_sizes.append(line_count := lines.count("\n"))
        self.sentence_count += line_count
        if len(self._buffer) >= TOKENS_PER_CHUNK:
            self._flush_buffer()
        return slice(self.sentence_count - line_count, self.sentence_count)

    def _flush_buffer(self) -> None:
        if self._buffer:
            self._store.append(("tokens", len(self._chunk_starts) - 1), np.asarray(self._buffer))
            self._chunk_starts.append(self.sentence_count)
            self._buffer = array("i")

    @property
    def vocabulary_size(self) -> int:
        return len(self.vocabulary.words)

    @property
    def document_sizes(self) -> Integers:
        """The number of sentences in each document."""
        return np.array(self._document_sizes)

    def count_chunks(self) -> int:
        self._flush_buffer()
        return len(self._chunk_starts) - 1

    def iter_chunks(self) -> Iterator[Chunk]:
        for index in range(self.count_chunks()):
            yield Chunk(self._store.read(("tokens", index)), slice(*self._chunk_starts[index : index + 2]))

    def iter_tokens(self, mask: Mask) -> Iterator[Integers]:
        """Yield the tokens of the sentences in `mask`, a chunk at a time."""
        for chunk in self.iter_chunks():
            if mask[chunk.sentences].any():
                yield chunk.tokens[chunk.repeat_for_tokens(mask)]

    def compute_sentence_lengths(self) -> Integers:
        """Return the number of words in each sentence."""
        lengths = np.empty(self.sentence_count, np.int32)
        for chunk in self.iter_chunks():
            lengths[chunk.sentences] = chunk.count_tokens() - 1
        return lengths

    def count_words(self, sentence_weights: NDArray[np.bool_ | np.floating] | None = None) -> NDArray[np.float64]:
        """Return the count of each word id, with each occurrence weighted by its sentence's weight."""
        counts = np.zeros(self.vocabulary_size)
        for chunk in self.iter_chunks():
            if sentence_weights is None:
                counts += np.bincount(chunk.tokens, minlength=len(counts))
            elif sentence_weights[chunk.sentences].any():
                counts += np.bincount(chunk.tokens, chunk.repeat_for_tokens(sentence_weights), len(counts))
        return counts
