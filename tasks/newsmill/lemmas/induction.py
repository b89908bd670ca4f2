"""Induces rules, a vocabulary and ending tables from (form, lemma) pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from heapq import nlargest

import numpy as np

from newsmill.lemmas.hashing import Array, HashedWords, RowTable, combine_hashes
from newsmill.lemmas.lexicon import MAX_ENDING_LENGTH, Lexicon, Rule, Rules
from newsmill.lemmas.words import Shape, classify_shape, fold_case

type Pair = tuple[str, str]

_RULES_PER_FORM = 3
_RULES_PER_ENDING = 8
_MIN_RULE_PROBABILITY = 0.004
_BACKOFF_WEIGHT = 1.5  # The weight, in examples, of the next shorter ending's distribution.
_DICTIONARY_WEIGHT = 0.1  # Many dictionary forms rarely occur in text.
_MIN_LEMMAS_PER_PREFIX = 5
_MAX_DICTIONARY_ENTRIES = 500_000
_DICTIONARY_SAMPLE_SIZE = 250_000
_UNINFLECTED_WEIGHT = 0.5
_MAX_PREFIX_LENGTH = 8


def _find_removed_prefix(form: str, lemma: str) -> str:
    if form[:3] != lemma[:3] and len(lemma) > 3 and (offset := form.find(lemma[:3], 0, _MAX_PREFIX_LENGTH + 3)) > 0:
        return fold_case(form[:offset])
    return ""


def find_prefixes(pairs: Iterable[Pair]) -> list[str]:
    """Return the prefixes that several lemmas omit, such as the Czech `ne` and the Hungarian `leg`."""
    lemmas_by_prefix = defaultdict(set)
    for form, lemma in pairs:
        lemmas_by_prefix[_find_removed_prefix(fold_case(form), fold_case(lemma))].add(fold_case(lemma))
    return sorted(
        prefix
        for prefix, prefix_lemmas in lemmas_by_prefix.items()
        if prefix and len(prefix_lemmas) >= _MIN_LEMMAS_PER_PREFIX
    )


def _has_same_initial_case(form: str, lemma: str) -> bool:
    return form[:1].isupper() == lemma[:1].isupper()


def select_dictionary_entries(
    dictionary: Mapping[str, str], training_pairs: Sequence[Pair], prefixes: Sequence[str]
) -> list[Pair]:
    """Return the entries of `dictionary` that remove no prefix other than `prefixes`.

    Above `_MAX_DICTIONARY_ENTRIES`, prefer the suffixes that are most frequent in `training_pairs`.
    """
    allowed_prefixes = {"", *prefixes}
    suffix_counts = Counter(form[len(lemma) :] for form, lemma in training_pairs)
    entries = (
        pair
        for pair in dictionary.items()
        if _find_removed_prefix(*pair) in allowed_prefixes and _has_same_initial_case(*pair)
    )
    return nlargest(_MAX_DICTIONARY_ENTRIES, entries, key=lambda pair: suffix_counts[pair[0][len(pair[1]) :]])


def induce_rule(form: str, lemma: str, prefixes: Sequence[str]) -> Rule:
    """Return the rule from `form` to `lemma` that preserves the longest stem."""
    if form.startswith(lemma):
        return Rule("", form[len(lemma) :], "")
    best_prefix, max_stem_length = "", 0
    for prefix in ("", *filter(form.startswith, prefixes)):
        stem_length = min(len(lemma), len(form) - len(prefix))
        while stem_length > max_stem_length and not form.startswith(lemma[:stem_length], len(prefix)):
            stem_length -= 1
        if stem_length > max_stem_length:
            best_prefix, max_stem_length = prefix, stem_length
    return Rule(best_prefix, form[len(best_prefix) + max_stem_length :], lemma[max_stem_length:])


@dataclass(frozen=True, slots=True)
class Examples:
    """Distinct (form, lemma) pairs in columnar layout."""

    form_hashes: Array
    lemma_hashes: Array
    rule_ids: Array
    lemma_shapes: Array
    is_proper_noun: Array
    unprefixed_lengths: Array
    ending_hashes: Array  # One column per ending length.

    def select_rows(self, indices: Array) -> Examples:
        return Examples(*(getattr(self, field.name)[indices] for field in fields(self)))


class RuleRegistry:
    """Assigns consecutive ids to rules in order of first occurrence."""

    def __init__(self, prefixes: Sequence[str]) -> None:
        self.prefixes = prefixes
        self.rule_ids = {Rule("", "", ""): 0}

    def _assign_id(self, rule: Rule) -> int:
        return self.rule_ids.setdefault(rule, len(self.rule_ids))

    def build_examples(self, pairs: Sequence[Pair]) -> Examples:
        forms, lemmas = ([fold_case(pair[pair_index]) for pair in pairs] for pair_index in range(2))
        rules = [induce_rule(form, lemma, self.prefixes) for form, lemma in zip(forms, lemmas, strict=True)]
        hashed_forms = HashedWords(forms)
        return Examples(
            hashed_forms.hashes,
            HashedWords(lemmas).hashes,
            np.array([(self._assign_id(rule), self._assign_id(Rule("", *rule[1:]))) for rule in rules], int).reshape(
                -1, 2
            ),
            np.array([classify_shape(lemma) for _, lemma in pairs], np.uint8),
            np.array([lemma[:1].isupper() for _, lemma in pairs], bool),
            hashed_forms.lengths - np.array([len(rule.prefix) for rule in rules], int),
            np.stack([hashed_forms.hash_suffixes(length) for length in range(MAX_ENDING_LENGTH + 1)], axis=1),
        )


def sample_dictionary_entries(dictionary_examples: Examples, sample_size: int) -> Array:
    """Return `sample_size` entry indices, distributed like rare words: uniform over lemmas, often uninflected."""
    _, lemma_indices, form_counts = np.unique(dictionary_examples.lemma_hashes, return_inverse=True, return_counts=True)
    weights = np.where(dictionary_examples.rule_ids[:, 0] == 0, _UNINFLECTED_WEIGHT, 1 / form_counts[lemma_indices]) * (
        form_counts[lemma_indices] > 1
    )
    sort_keys = np.random.RandomState(0).exponential(size=len(weights)) / np.maximum(weights, 1e-9)
    return np.argsort(sort_keys)[:sample_size]


def _find_top_values(
    groups: Array, values: Array, weights: Array, group_count: int, top_count: int
) -> tuple[Array, Array]:
    """Return each group's `top_count` values with the highest total weight, and those weights."""
    keys, key_indices = np.unique((groups << 32) | values, return_inverse=True)
    sums = np.bincount(key_indices, weights, len(keys))
    order = np.lexsort((-sums, keys >> 32))
    key_groups = keys >> 32
    rank = np.arange(len(keys)) - np.searchsorted(key_groups, key_groups)
    is_top = rank < top_count
    top_values, top_weights = np.zeros((group_count, top_count), int), np.zeros((group_count, top_count))
    top_values[key_groups[is_top], rank[is_top]] = keys[order[is_top]] & 0xFFFFFFFF
    top_weights[key_groups[is_top], rank[is_top]] = sums[order[is_top]]
    return top_values, top_weights


def _quantise_counts(counts: Array) -> Array:
    return np.digitize(counts, [0.5, 1.5, 2.5, 4.5, 9.5, 30])


def _build_form_table(training_examples: Examples, counts: Array) -> RowTable:
    indices = np.concatenate([np.flatnonzero(counts), np.flatnonzero(counts * training_examples.is_proper_noun)])
    is_proper_view = np.arange(len(indices)) >= np.count_nonzero(counts)
    forms, group = np.unique(
        combine_hashes(training_examples.form_hashes[indices], is_proper_view), return_inverse=True
    )
    rules, rule_counts = _find_top_values(
        group, training_examples.rule_ids[indices, 0], counts[indices], len(forms), _RULES_PER_FORM
    )
    share_levels = np.digitize(
        rule_counts / rule_counts.sum(axis=1, keepdims=True), [0.03, 0.1, 0.25, 0.45, 0.55, 0.75, 0.9, 0.999]
    )
    return RowTable.from_hashes(
        forms, np.hstack([rules, _quantise_counts(rule_counts) * 16 + share_levels * (rule_counts > 0)])
    )


def _build_ending_table(example_sets: Sequence[Examples], weight: Array, rules: Rules) -> RowTable:
    """Build the table of each ending's most probable rules, smoothed with those of shorter endings.

    An ending is stored only if it is frequent or its prediction differs from the shorter ending's.
    """
    rule, unprefixed_lengths, is_proper_noun, endings = (
        np.concatenate(columns)
        for columns in zip(
            *(
                (examples.rule_ids[:, 1], examples.unprefixed_lengths, examples.is_proper_noun, examples.ending_hashes)
                for examples in example_sets
            ),
            strict=True,
        )
    )
    parent = np.zeros(len(rule), int)
    top_rules = np.zeros((1, _RULES_PER_ENDING), int)
    probabilities = np.zeros((1, _RULES_PER_ENDING))
    stored_predictions = np.zeros((1, 2))
    hashes, rows = [], []
    for length in range(MAX_ENDING_LENGTH + 1):
        indices = np.flatnonzero((unprefixed_lengths > length) & (weight > 0))
        nodes, first_indices, node = np.unique(
            combine_hashes(endings[indices, length], is_proper_noun[indices]), return_index=True, return_inverse=True
        )
        parent_nodes = parent[indices[first_indices]]
        votes = weight[indices] * (rules.old_suffixes.lengths[rule[indices]] <= length)
        total_weights = np.bincount(node, votes, len(nodes))[:, None] + _BACKOFF_WEIGHT
        top_rules, probabilities = _find_top_values(
            np.concatenate([node, np.arange(len(nodes)).repeat(_RULES_PER_ENDING)]),
            np.concatenate([rule[indices], top_rules[parent_nodes].ravel()]),
            np.concatenate([votes, _BACKOFF_WEIGHT * probabilities[parent_nodes].ravel()]),
            len(nodes),
            _RULES_PER_ENDING,
        )
        probabilities /= total_weights
        parent[indices], stored_predictions = node, stored_predictions[parent_nodes]
        is_informative = (
            (top_rules[:, 0] != stored_predictions[:, 0])
            | (abs(probabilities[:, 0] - stored_predictions[:, 1]) > 0.1)
            | (total_weights[:, 0] > 30)
        )
        stored_predictions[is_informative] = np.stack(
            [top_rules[is_informative, 0], probabilities[is_informative, 0]], axis=1
        )
        level = np.digitize(
            probabilities[is_informative], [_MIN_RULE_PROBABILITY, 0.01, 0.03, 0.07, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95]
        )
        hashes.append(nodes[is_informative])
        rows.append(np.hstack([top_rules[is_informative], level * 16 + length]) * np.tile(level > 0, 2))
    return RowTable.from_hashes(np.concatenate(hashes), np.concatenate(rows))


def _build_lemma_table(training_examples: Examples, counts: Array, dictionary_examples: Examples) -> RowTable:
    weight = np.concatenate([counts, np.where(dictionary_examples.is_proper_noun, 1e-6, 1e-3)])
    is_present = weight > 0
    lemma, shape, rule = (
        np.concatenate(columns)[is_present]
        for columns in (
            (training_examples.lemma_hashes, dictionary_examples.lemma_hashes),
            (training_examples.lemma_shapes, dictionary_examples.lemma_shapes),
            (training_examples.rule_ids[:, 1], dictionary_examples.rule_ids[:, 1]),
        )
    )
    lemmas, group = np.unique(lemma, return_inverse=True)
    lemma_count, is_in_dictionary = len(lemmas), np.flatnonzero(is_present) >= len(counts)
    dictionary_flags = np.zeros(lemma_count, int)
    np.bitwise_or.at(
        dictionary_flags, group[is_in_dictionary], np.where(dictionary_examples.lemma_shapes == Shape.LOWER, 1, 2)
    )
    # The most frequent rule among a lemma's forms is a proxy for its part of speech and paradigm.
    rule_frequencies = np.bincount(rule, minlength=1)[rule] * (rule > 0)
    typical_rules = np.zeros(lemma_count, int)
    np.maximum.at(typical_rules, group, (rule_frequencies << 32) | rule)
    count_levels = _quantise_counts(np.bincount(group, weight[is_present] * ~is_in_dictionary, lemma_count))
    modal_shapes = _find_top_values(group, shape, weight[is_present], lemma_count, 1)[0][:, 0]
    form_count_levels = _quantise_counts(np.bincount(group[is_in_dictionary], minlength=lemma_count))
    return RowTable.from_hashes(
        lemmas,
        np.stack([count_levels, dictionary_flags, modal_shapes, typical_rules & 0xFFFFFFFF, form_count_levels], axis=1),
    )


def build_lexicon(
    rules: Rules, prefixes: Sequence[str], training_examples: Examples, counts: Array, dictionary_examples: Examples
) -> Lexicon:
    """Build a lexicon. `counts` has the frequency of each of `training_examples`; those with 0 are excluded."""
    dictionary_sample = dictionary_examples.select_rows(
        sample_dictionary_entries(dictionary_examples, _DICTIONARY_SAMPLE_SIZE)
    )
    weight = np.concatenate([counts > 0, np.full(len(dictionary_sample.form_hashes), _DICTIONARY_WEIGHT)])
    entries = np.stack([dictionary_examples.rule_ids[:, 0], np.ones(len(dictionary_examples.form_hashes), int)], axis=1)
    return Lexicon(
        rules,
        prefixes,
        _build_form_table(training_examples, counts),
        RowTable.from_hashes(
            combine_hashes(dictionary_examples.form_hashes, dictionary_examples.is_proper_noun), entries
        ),
        _build_ending_table([training_examples, dictionary_sample], weight, rules),
        _build_lemma_table(training_examples, counts, dictionary_examples),
    )
