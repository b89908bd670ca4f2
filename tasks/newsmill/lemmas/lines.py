"""Reads and writes lines of text as word ids, without allocating a string per token."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched, chain, repeat
from operator import itemgetter

import numpy as np

from newsmill.formats.text_files import batch_by_length
from newsmill.lemmas.hashing import Array, HashedWords
from newsmill.normalise.tokens import get_token_pattern
from newsmill.numeric.hash_tables import IdTable

_SPACE, _LINE_BREAK = map(ord, " \n")
_WORDS_PER_BATCH, _CHARACTERS_PER_BATCH = 10_000, 100_000  # A batch fits in the CPU cache.


class _RaggedArray:
    """An append-only array of variable-length rows."""

    def __init__(self, typecode: str) -> None:
        self._values, self._spans = array(typecode), array("q")

    def __len__(self) -> int:
        return len(self._spans) // 2

    def append_rows(self, values: Array, starts: Array, sizes: Array) -> None:
        self._spans.frombytes(np.stack([starts + len(self._values), sizes], axis=1, dtype=np.int64).tobytes())
        self._values.frombytes(values.astype(self._values.typecode).tobytes())

    def concatenate_rows(self, row_indices: Array) -> tuple[Array, Array]:
        """Return the concatenated rows and the end offset of each. `row_indices` must not be empty."""
        starts, sizes = np.asarray(self._spans).reshape(-1, 2).take(row_indices, axis=0).T
        ends = np.cumsum(sizes)
        return np.asarray(self._values).take(np.arange(ends[-1]) + np.repeat(starts + sizes - ends, sizes)), ends


class LineReader:
    """Splits lines into segments and tokenises each distinct segment once.

    A segment ends at a space before a letter or digit, which is the limit of the tokeniser's lookahead.
    """

    def __init__(self, language: str, assign_word_ids: Callable[[list[str]], Array]) -> None:
        self._pattern, self._assign_word_ids = get_token_pattern(language), assign_word_ids
        self.segment_ids, self._segment_tokens = IdTable(), _RaggedArray("i")

    def read(self, lines: Iterable[str]) -> Iterator[tuple[Array, Array]]:
        """Yield, for each batch of `lines`, the word ids of its tokens and the token count of each line."""
        for batch in batch_by_length(lines, _CHARACTERS_PER_BATCH):
            long_line = batch.pop() if len(batch[-1]) > _CHARACTERS_PER_BATCH else None  # A long line ends its batch.
            if batch:
                yield self._read_segments(batch)
            if long_line:
                yield self._read_long_line(long_line)

    def _read_long_line(self, line: str) -> tuple[Array, Array]:
        """Tokenise `line` incrementally, since segmenting it would take about 50 bytes per character."""
        batches = map(list, batched(map(itemgetter(1), self._pattern.finditer(line)), _WORDS_PER_BATCH))
        word_ids = np.concatenate([np.zeros(0, np.int32), *map(self._assign_word_ids, batches)])
        return word_ids, np.array([len(word_ids)])

    def _read_segments(self, lines: Sequence[str]) -> tuple[Array, Array]:
        hashed_text = HashedWords(["\n".join([*lines, ""])])
        code_points = hashed_text.code_points
        whitespace_offsets = np.flatnonzero((code_points == _SPACE) | (code_points == _LINE_BREAK))
        split_offsets = whitespace_offsets[
            (code_points[whitespace_offsets] == _LINE_BREAK)
            | np.strings.isalnum(code_points.take(whitespace_offsets + 1, mode="clip").view("U1"))
        ]
        starts, is_last = np.append(0, split_offsets[:-1] + 1), code_points[split_offsets] == _LINE_BREAK
        segment_ids, new_indices = self.segment_ids.assign_ids(
            hashed_text.hash_spans(starts, split_offsets + 1).view(np.int64)
        )
        self._cache_segments(hashed_text.text, starts[new_indices], split_offsets[new_indices], is_last[new_indices])
        word_ids, ends = self._segment_tokens.concatenate_rows(segment_ids - 1)
        return word_ids, np.diff(ends[is_last], prepend=0)

    def _cache_segments(self, text: str, starts: Array, split_offsets: Array, is_last: Array) -> None:
        # Inside a line the tokeniser needs one character of lookahead, which yields one extra token.
        segment_tokens = list(
            map(self._pattern.findall, repeat(text), starts.tolist(), (split_offsets + 2 * ~is_last).tolist())
        )
        sizes = np.fromiter(map(len, segment_tokens), np.intp, len(segment_tokens))
        word_ids = self._assign_word_ids(list(chain.from_iterable(segment_tokens)))
        self._segment_tokens.append_rows(word_ids, np.cumsum(sizes) - sizes, sizes - ~is_last)


class LineWriter:
    """Caches the UTF-8 encoding of an append-only word list whose first word is empty."""

    def __init__(self) -> None:
        self._words = _RaggedArray("B")

    def write(self, words: Array, word_indices: Array, lengths: Array) -> bytes:
        """Return `words[word_indices]` as UTF-8 lines with the token counts `lengths`."""
        for start in range(len(self._words), len(words), _WORDS_PER_BATCH):
            self._cache_words(words[start : start + _WORDS_PER_BATCH].tolist())
        word_indices = np.insert(word_indices, np.cumsum(lengths)[lengths == 0], 0)
        is_last = np.zeros(len(word_indices), bool)
        is_last[np.cumsum(np.maximum(lengths, 1)) - 1] = True
        chunks = []
        for start in range(0, len(word_indices), _WORDS_PER_BATCH):
            batch_slice = slice(start, start + _WORDS_PER_BATCH)
            text, ends = self._words.concatenate_rows(word_indices[batch_slice])
            text[ends[is_last[batch_slice]] - 1] = _LINE_BREAK
            chunks.append(text.tobytes())
        return b"".join(chunks)

    def _cache_words(self, words: list[str]) -> None:
        """Store each of `words` encoded, with a trailing space."""
        text = "\n".join([*words, ""]).encode()
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == _LINE_BREAK) + 1
        sizes = np.diff(ends, prepend=0)
        self._words.append_rows(np.frombuffer(text.replace(b"\n", b" "), np.uint8), ends - sizes, sizes)
