"""A lemmatiser's vocabulary and rules, and the generation of candidate lemmas from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from newsmill.lemmas.hashing import Array, HashedWords, RowTable, combine_hashes
from newsmill.lemmas.words import Words

MAX_ENDING_LENGTH = 10
TABLE_NAMES = ("seen", "listed", "endings", "lemmas")  # The model file's names for `Lexicon.tables`.
VIEW_COUNT = 3  # A word is looked up unchanged, as a proper noun, and without its prefix.
SOURCE_COUNT = 3  # The tables `training_forms`, `dictionary_forms` and `endings`.
_KNOWN_WORD_STRENGTH_THRESHOLD = 5 * 16  # For a known word, an ending's rule needs a probability of 15%.


class Rule(NamedTuple):
    """An edit from form to lemma: `neschválili` to `schválit` is `Rule("ne", "li", "t")`."""

    prefix: str
    old_suffix: str
    new_suffix: str


class Rules:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.definitions = rules
        self.prefixes, self.old_suffixes, self.new_suffixes = (
            HashedWords([rule[field_index] for rule in rules]) for field_index in range(3)
        )
        self.new_suffix_strings = np.array([rule.new_suffix for rule in rules], object)
        self.edit_hashes = combine_hashes(self.old_suffixes.hashes, self.new_suffixes.hashes)


@dataclass(frozen=True, slots=True)
class Candidates:
    """Candidate lemmas, ordered by word. Every word has at least one."""

    word_indices: Array
    rule_ids: Array
    stem_starts: Array  # Offsets in the text of `Words.hashed_words`.
    stem_ends: Array
    lemma_hashes: Array
    evidence: Array  # One row per view and source: the strength of its support for the candidate, or 0.


@dataclass(frozen=True)
class Lexicon:
    """A row of the first three tables has rule ids, followed by their strengths. Rule 0 is the identity."""

    rules: Rules
    prefixes: Sequence[str]
    training_forms: RowTable
    dictionary_forms: RowTable
    endings: RowTable  # The most probable rules for each word ending.
    lemmas: RowTable  # Columns: training frequency, dictionary flags, modal shape, typical rule, dictionary form count.

    def __post_init__(self) -> None:
        for table in (self.training_forms, self.dictionary_forms, self.endings):
            if table.rows[:, : table.rows.shape[1] // 2].max() >= len(self.rules.definitions):
                raise ValueError(f"A table has a rule id outside the {len(self.rules.definitions)} defined rules.")

    @property
    def tables(self) -> tuple[RowTable, ...]:
        return self.training_forms, self.dictionary_forms, self.endings, self.lemmas

    @cached_property
    def _hashed_prefixes(self) -> HashedWords:
        return HashedWords(sorted(self.prefixes, key=len))

    def generate_candidates(self, words: Words) -> Candidates:
        hashed_words, all_indices = words.hashed_words, np.arange(len(words.forms))
        zeros = np.zeros_like(all_indices)
        proposals = [(all_indices, zeros, hashed_words.starts, zeros, zeros), *self._look_up_rules(words)]
        word_indices, rule_ids, start, source, strength = map(np.concatenate, zip(*proposals, strict=True))
        end = hashed_words.ends[word_indices] - self.rules.old_suffixes.lengths[rule_ids]
        lemma_hashes = hashed_words.hash_spans(start, end, self.rules.new_suffixes.hashes[rule_ids])
        # Sorting by word, then by part of the hash, makes the proposals of one lemma adjacent.
        sort_keys = (word_indices << 40) | (combine_hashes(lemma_hashes, 0) >> np.uint64(24)).view(np.int64)
        order = np.argsort(sort_keys, kind="stable")
        is_first = np.diff(sort_keys[order], prepend=-1) != 0
        first_indices = order[is_first]
        evidence = np.zeros((VIEW_COUNT * SOURCE_COUNT, len(first_indices)), np.uint8)
        evidence[source[order], np.cumsum(is_first) - 1] = strength[order]
        return Candidates(
            word_indices[first_indices],
            rule_ids[first_indices],
            start[first_indices],
            end[first_indices],
            lemma_hashes[first_indices],
            evidence,
        )

    def _look_up_rules(self, words: Words) -> Iterator[tuple[Array, Array, Array, Array, Array]]:
        hashed_words, rules, is_known = words.hashed_words, self.rules, np.zeros(len(words.forms), bool)
        for view, (word_indices, start) in enumerate(self._iterate_views(words)):
            end, proper_noun_flag = hashed_words.ends[word_indices], int(view == 1)
            form_hashes = combine_hashes(hashed_words.hash_spans(start, end), proper_noun_flag)
            training_rows = self.training_forms.get_rows(form_hashes)
            dictionary_rows = self.dictionary_forms.get_rows(form_hashes)
            is_known[word_indices] |= (training_rows[:, training_rows.shape[1] // 2] | dictionary_rows[:, 1]) > 0
            thresholds = np.where(is_known[word_indices], _KNOWN_WORD_STRENGTH_THRESHOLD, 0).astype(np.uint8)[:, None]
            for source, rows in enumerate(
                (training_rows, dictionary_rows, self._look_up_endings(hashed_words, start, end, proper_noun_flag))
            ):
                width = rows.shape[1] // 2
                row, column = np.divmod(np.flatnonzero(rows[:, width:] > (thresholds if source == 2 else 0)), width)
                rule_ids = rows[row, column].astype(np.intp)
                stem_start = start[row] + rules.prefixes.lengths[rule_ids]
                stem_end = end[row] - rules.old_suffixes.lengths[rule_ids]
                is_applicable = stem_end - stem_start >= (rules.new_suffixes.lengths[rule_ids] == 0)
                # Reject rows from key collisions, whose suffix does not match the word.
                is_applicable &= (
                    hashed_words.hash_spans(np.maximum(stem_end, 0), end[row]) == rules.old_suffixes.hashes[rule_ids]
                )
                row = row[is_applicable]
                sources = np.full(len(row), view * SOURCE_COUNT + source)
                yield (
                    word_indices[row],
                    rule_ids[is_applicable],
                    stem_start[is_applicable],
                    sources,
                    rows[row, column[is_applicable] + width],
                )

    def _iterate_views(self, words: Words) -> Iterator[tuple[Array, Array]]:
        hashed_words, prefix_lengths = words.hashed_words, np.zeros(len(words.forms), np.intp)
        for length, prefix in zip(self._hashed_prefixes.lengths, self._hashed_prefixes.hashes, strict=True):
            prefix_hashes = hashed_words.hash_spans(
                hashed_words.starts, np.minimum(hashed_words.starts + length, hashed_words.ends)
            )
            prefix_lengths[(prefix_hashes == prefix) & (hashed_words.lengths > length + 1)] = length
        yield np.arange(len(prefix_lengths)), hashed_words.starts
        yield np.flatnonzero(words.is_capitalised), hashed_words.starts[words.is_capitalised]
        yield np.flatnonzero(prefix_lengths), (hashed_words.starts + prefix_lengths)[prefix_lengths > 0]

    def _look_up_endings(self, hashed_words: HashedWords, start: Array, end: Array, proper_noun_flag: int) -> Array:
        """Return the row of each word's longest known ending."""
        row_indices = np.full(len(start), self.endings.missing_index)
        for length in range(MAX_ENDING_LENGTH, -1, -1):
            pending_indices = np.flatnonzero((row_indices == self.endings.missing_index) & (end - start > length))
            if len(pending_indices):
                row_indices[pending_indices] = self.endings.find_indices(
                    combine_hashes(
                        hashed_words.hash_spans(end[pending_indices] - length, end[pending_indices]), proper_noun_flag
                    )
                )
        return self.endings.rows.take(row_indices, axis=0)
