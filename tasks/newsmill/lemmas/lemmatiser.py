"""The trained lemmatiser. It analyses each distinct word once, and disambiguates in context."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from threading import Lock

import numpy as np

from newsmill.errors import NewsmillError
from newsmill.formats.model_file import ModelFile
from newsmill.formats.text_files import batch_by_length
from newsmill.lemmas.features import (
    AMBIGUITY_MARGIN,
    PROFILE_DTYPE,
    build_profiles,
    compute_scores,
    extract_context_features,
    extract_word_features,
)
from newsmill.lemmas.hashing import WEIGHT_COUNT, Array, RowTable, hash_tokens
from newsmill.lemmas.lexicon import TABLE_NAMES, Candidates, Lexicon, Rule, Rules
from newsmill.lemmas.lines import LineReader, LineWriter
from newsmill.lemmas.words import MAX_WORD_LENGTH, Words, normalise_token, restore_case
from newsmill.numeric.hash_tables import IdTable

VERSION = 1
MAX_CACHE_ENTRIES = 400_000  # Applies separately to distinct tokens and to distinct line segments.
_WORDS_PER_BATCH = 10_000  # A batch's candidates fit in the CPU cache.
_TOKENS_PER_BATCH = 10_000  # A batch's tokens fit in the CPU cache.
_URL_OR_EMAIL = re.compile(r"://|@|^www\.|\w\w\.[a-z]{2,4}$")
_SENTENCE_OPENERS = frozenset("\"'„“»«‚‘:-–—•.!?…")  # A capital after one of these need not indicate a proper noun.


class TrainedLemmatiser:
    def __init__(self, lexicon: Lexicon, word_weights: Array, context_weights: Array) -> None:
        self._lexicon, self._word_weights, self._context_weights = lexicon, word_weights, context_weights
        self._lock = Lock()
        self._clear_cache()

    def _clear_cache(self) -> None:
        """Discard all analysed words. Word id 0 is reserved for the sentence boundary."""
        self._word_ids = IdTable()
        self._pending_words: list[str] = []  # Words that have an id but no analysis yet.
        self._readers: dict[str, LineReader] = {}
        self._writer = LineWriter()
        self._profiles = np.zeros(1, PROFILE_DTYPE)
        self._lemmas = np.full((1, 4), "", object)  # Two analyses, each sentence-internal and sentence-initial.
        self._is_ambiguous, self._is_opener = np.zeros(1, bool), np.ones(1, bool)

    @contextmanager
    def _lock_cache(self) -> Iterator[None]:
        with self._lock:
            if self._word_ids.id_count > MAX_CACHE_ENTRIES:
                self._clear_cache()
            try:
                yield
            except BaseException:  # Words may be left with an id and no analysis.
                self._clear_cache()
                raise

    def lemmatise(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """Return one lemma per token of each sentence. Batched calls are much faster than one call per sentence."""
        with self._lock_cache():
            lemma_indices, lengths = self._select_lemmas(
                (
                    self._assign_word_ids(list(chain.from_iterable(batch))),
                    np.fromiter(map(len, batch), np.intp, len(batch)),
                )
                for batch in batch_by_length(sentences, _TOKENS_PER_BATCH)
            )
            lemmas = self._lemmas.take(lemma_indices)
        return [lemmas[start:end].tolist() for start, end in pairwise([0, *np.cumsum(lengths).tolist()])]

    def lemmatise_lines(self, lines: Iterable[str], language: str) -> bytes:
        """Return one UTF-8 line of lemmas for each of `lines`. This is faster than tokenising them first."""
        with self._lock_cache():
            if language not in self._readers or self._readers[language].segment_ids.id_count > MAX_CACHE_ENTRIES:
                self._readers[language] = LineReader(language, self._assign_word_ids)
            lemma_indices, lengths = self._select_lemmas(self._readers[language].read(lines))
            return self._writer.write(self._lemmas[: self._word_ids.id_count + 1].ravel(), lemma_indices, lengths)

    def _assign_word_ids(self, tokens: list[str]) -> Array:
        word_ids, new_indices = self._word_ids.assign_ids(hash_tokens(tokens))
        self._pending_words += map(tokens.__getitem__, new_indices.tolist())
        return word_ids

    def _select_lemmas(self, batches: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
        """Return each token's flat index in `_lemmas`, and each sentence's length.

        Each of `batches` has the word ids of its sentences' tokens, and the lengths of those sentences.
        """
        empty_array = np.zeros(0, np.intp)
        token_ids, lengths = map(np.concatenate, zip((empty_array, empty_array), *batches, strict=True))
        self._analyse_new_words()
        bounds = np.append(0, np.cumsum(lengths))
        # Index n of both arrays is the gap before token n. Both are 0 at a sentence boundary.
        previous_ids, next_ids = np.append(0, token_ids), np.append(token_ids, 0)
        previous_ids[bounds] = next_ids[bounds] = 0
        lemma_indices = 4 * token_ids + self._is_opener.take(previous_ids[:-1])
        ambiguous_indices = np.flatnonzero(self._is_ambiguous.take(token_ids))
        if len(ambiguous_indices):
            window_profiles = (
                self._profiles.take(word_ids)
                for word_ids in (
                    previous_ids[ambiguous_indices],
                    token_ids[ambiguous_indices],
                    next_ids[ambiguous_indices + 1],
                )
            )
            first_scores, second_scores = compute_scores(
                extract_context_features(*window_profiles), self._context_weights
            )
            lemma_indices[ambiguous_indices] += 2 * (second_scores > first_scores)
        return lemma_indices, lengths

    def _analyse_new_words(self) -> None:
        new_words, self._pending_words, word_count = self._pending_words, [], self._word_ids.id_count
        if word_count >= len(self._profiles):
            for table in (self._profiles, self._lemmas, self._is_ambiguous, self._is_opener):
                table.resize(
                    (word_count + word_count // 4 + 1, *table.shape[1:]), refcheck=False
                )  # No view outlives a call.
        for start in range(0, len(new_words), _WORDS_PER_BATCH):
            tokens = new_words[start : start + _WORDS_PER_BATCH]
            first_id = word_count + 1 - len(new_words) + start
            rows = slice(first_id, first_id + len(tokens))
            self._profiles[rows], self._lemmas[rows] = self._analyse_words(tokens)
            self._is_ambiguous[rows] = self._profiles["margin"][rows] < AMBIGUITY_MARGIN
            self._is_opener[rows] = list(map(_SENTENCE_OPENERS.__contains__, tokens))

    def _analyse_words(self, tokens: list[str]) -> tuple[Array, Array]:
        lexicon = self._lexicon
        forms, verbatim_indices = tokens.copy(), []
        for index in [
            index for index, token in enumerate(tokens) if not token.isalpha() or len(token) > MAX_WORD_LENGTH
        ]:
            forms[index] = normalise_token(tokens[index][:MAX_WORD_LENGTH])
            if len(tokens[index]) > MAX_WORD_LENGTH or _URL_OR_EMAIL.search(tokens[index]):
                verbatim_indices.append(index)
        words = Words(forms)
        candidates = lexicon.generate_candidates(words)
        lemma_rows = lexicon.lemmas.get_rows(candidates.lemma_hashes)
        scores = compute_scores(extract_word_features(lexicon, words, candidates, lemma_rows), self._word_weights)
        profiles, top_indices = build_profiles(lexicon, words, candidates, lemma_rows, scores)
        lemmas = np.full((len(tokens), 4), "", object)
        ambiguous_indices = np.flatnonzero(top_indices[:, 0] != top_indices[:, 1])
        lemmas[:, :2] = self._build_lemmas(words, candidates, lemma_rows, top_indices[:, 0])
        lemmas[ambiguous_indices, 2:] = self._build_lemmas(
            words, candidates, lemma_rows, top_indices[ambiguous_indices, 1]
        )
        for index in verbatim_indices:
            lemmas[index] = tokens[index]
        return profiles, lemmas

    def _build_lemmas(self, words: Words, candidates: Candidates, lemma_rows: Array, candidate_indices: Array) -> Array:
        """Return the sentence-internal and sentence-initial lemma for each of `candidate_indices`."""
        text, word_indices = words.hashed_words.text, candidates.word_indices[candidate_indices]
        stems = [
            text[start:end]
            for start, end in zip(
                candidates.stem_starts[candidate_indices].tolist(),
                candidates.stem_ends[candidate_indices].tolist(),
                strict=True,
            )
        ]
        lemmas = (
            np.array(stems, object) + self._lexicon.rules.new_suffix_strings[candidates.rule_ids[candidate_indices]]
        )
        cased_lemmas: Array = np.stack([lemmas, lemmas], axis=1)
        if len(capitalised_indices := np.flatnonzero(words.is_capitalised[word_indices])):
            forms = map(words.forms.__getitem__, word_indices[capitalised_indices].tolist())
            shapes = words.shapes[word_indices[capitalised_indices]].tolist()
            lemma_shapes = lemma_rows[candidate_indices[capitalised_indices], 2].tolist()
            training_evidence = candidates.evidence[0, candidate_indices[capitalised_indices]].tolist()
            cased_lemmas[capitalised_indices] = np.array(
                list(
                    map(
                        restore_case,
                        lemmas[capitalised_indices],
                        forms,
                        shapes,
                        lemma_shapes,
                        training_evidence,
                        strict=True,
                    )
                ),
                object,
            )
        return cased_lemmas

    def to_model(self, language: str) -> ModelFile:
        arrays = {"word_weights": self._word_weights, "context_weights": self._context_weights}
        for name, table in zip(TABLE_NAMES, self._lexicon.tables, strict=True):
            arrays |= {f"{name}_gaps": table.key_deltas, f"{name}_columns": table.rows[:-1].T.copy()}
        meta = {"version": VERSION, "rules": self._lexicon.rules.definitions, "prefixes": self._lexicon.prefixes}
        return ModelFile("lemmas", language, meta, arrays)

    @classmethod
    def from_model(cls, model: ModelFile) -> TrainedLemmatiser:
        meta, arrays = model.meta, model.arrays
        try:
            if meta["version"] > VERSION:
                raise NewsmillError(
                    f"The lemma model has version {meta['version']} and was written by a newer newsmill. "
                    "Upgrade newsmill to use it."
                )
            tables = (RowTable(np.cumsum(arrays[f"{name}_gaps"]), arrays[f"{name}_columns"].T) for name in TABLE_NAMES)
            lexicon = Lexicon(Rules(list(map(Rule._make, meta["rules"]))), meta["prefixes"], *tables)
            return cls(
                lexicon, arrays["word_weights"].reshape(WEIGHT_COUNT), arrays["context_weights"].reshape(WEIGHT_COUNT)
            )
        except (IndexError, KeyError, TypeError, ValueError) as error:
            raise NewsmillError("The lemma model is corrupt. Retrain it with `newsmill train lemmas`.") from error
