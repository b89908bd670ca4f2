"""The paper's six feature families. Each attribute is a small integer per token, and 0 means not applicable."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsmill.entities.crf.features import Tokens
from newsmill.entities.crf.tagger import Labeller
from newsmill.entities.hashing import encode_words
from newsmill.entities.lexicon import Column, Lexicon
from newsmill.entities.paper.baseline import BaselineTagger, build_gazetteer
from newsmill.entities.tags import TaggedSentence, decode_spans

type Values = NDArray[np.uint8]

WINDOW_RADIUS = 4  # Tokens on each side.
_MAX_ITEMS_PER_CLASS = 200
_NOUN_PHRASE = re.compile(r"D?[AM]{0,9}N+")
_PHRASE_LETTERS = {"DET": "D", "ADJ": "A", "NUM": "M", "NOUN": "N", "PROPN": "N"}
_ORTHOGRAPHY_PATTERNS = {
    "capital first": r"^X",
    "all capitals": r"^X[^x]*X[^x]*$",
    "capital inside": r".X",
    "has digit": r"0",
    "digit first": r"^0",
    "has hyphen": r".-.",
    "has full stop": r"[Xx]\.",
    "punctuation": r"^[^Xx0]+$",
}


def _extract_ngrams(word: str) -> list[str]:
    padded_word = f"<{word[:40]}>"
    return [padded_word[index : index + size] for size in (2, 3) for index in range(len(padded_word) - size + 1)]


def _select_typical_items(
    counts: Mapping[str, Counter[str]], totals: Counter[str], min_share: float, max_item_count: int
) -> dict[str, list[str]]:
    """Return each class's most frequent items, among those with over `min_share` of their occurrences in it."""
    return {
        kind: [item for item, count in class_counts.most_common() if count > max(5, min_share * totals[item])][
            :max_item_count
        ]
        for kind, class_counts in sorted(counts.items())
    }


def build_tables(examples: Sequence[TaggedSentence]) -> dict[str, Any]:
    """Return the gazetteer, and each class's character bigrams, trigrams and trigger words."""
    ngram_counts: dict[str, Counter[str]] = defaultdict(Counter)
    trigger_counts: dict[str, Counter[str]] = defaultdict(Counter)
    word_class_counts = Counter(
        (token, tag[2:]) for tokens, tags in examples for token, tag in zip(tokens, tags, strict=True)
    )
    ngram_totals: Counter[str] = Counter()
    word_totals: Counter[str] = Counter()
    for (word, kind), count in word_class_counts.items():
        word_totals[word.lower()] += count
        ngram_totals.update(_extract_ngrams(word))
        ngram_counts[kind].update(_extract_ngrams(word))
    for tokens, tags in examples:
        context_positions = {
            (kind, index)
            for start, end, kind in decode_spans(tags)
            for index in (start - 2, start - 1, end, end + 1)
            if 0 <= index < len(tokens) and not tags[index][2:]
        }
        for kind, index in sorted(context_positions):
            trigger_counts[kind][tokens[index].lower()] += 1
    ngram_counts.pop("", None)
    return {
        "kinds": sorted(ngram_counts),
        "gazetteer": build_gazetteer(examples, count_threshold=5),
        "grams": _select_typical_items(ngram_counts, ngram_totals, 0.5, _MAX_ITEMS_PER_CLASS),
        "triggers": _select_typical_items(trigger_counts, word_totals, 0.4, _MAX_ITEMS_PER_CLASS),
    }


def _compute_word_attributes(words: list[str], lexicon: Lexicon, tables: Mapping[str, Any]) -> dict[str, Iterable[int]]:
    encoded_words = encode_words(words)
    shape_text = "".join(map(chr, encoded_words.shapes.tolist()))
    shapes = [
        shape_text[start:end][:40] for start, end in zip(encoded_words.starts, encoded_words.starts[1:], strict=False)
    ]
    values, suffix_lengths = lexicon.match_prefixes(encoded_words)
    attributes: dict[str, Iterable[int]] = {
        name: [bool(re.search(pattern, shape)) for shape in shapes] for name, pattern in _ORTHOGRAPHY_PATTERNS.items()
    }
    attributes["length"] = [min(len(word).bit_length(), 5) for word in words]
    for column in list(Column)[Column.NAME_LIST :]:
        max_suffix_length = 4 if column <= Column.WORD_LIST else 0
        attributes[column.name.lower().replace("_", " ")] = values[:, column] * (
            suffix_lengths[:, column] <= max_suffix_length
        )
    word_ngrams = [set(_extract_ngrams(word)) for word in words]
    for kind, typical_ngrams in tables["grams"].items():
        typical_ngram_set = set(typical_ngrams)
        attributes[f"letters typical of {kind}"] = [min(len(ngrams & typical_ngram_set), 3) for ngrams in word_ngrams]
    triggers = {
        word: tables["kinds"].index(kind) + 1
        for kind, trigger_words in tables["triggers"].items()
        for word in trigger_words
    }
    attributes["trigger"] = [triggers.get(word.lower(), 0) for word in words]
    return attributes


def _compute_syntax_attributes(tokens: Tokens, tagger: Labeller) -> dict[str, Iterable[int]]:
    pos_labels = tagger.decode_labels(tagger.compute_scores(tokens, encode_words(tokens.words)), tokens)
    pos_text = "".join(_PHRASE_LETTERS.get(tagger.labels[pos_label], ".") for pos_label in pos_labels.tolist())
    phrase_tags = np.zeros(len(pos_labels), np.uint8)
    for start, end in zip(tokens.starts, tokens.starts[1:], strict=False):
        for match in _NOUN_PHRASE.finditer(pos_text, start, end):
            phrase_tags[match.start() : match.end()] = 2
            phrase_tags[match.start()] = 1
    return {"part of speech": pos_labels, "noun phrase": phrase_tags}


def _compute_sentence_attributes(
    sentences: Sequence[Sequence[str]], tables: Mapping[str, Any]
) -> dict[str, Iterable[int]]:
    gazetteer = BaselineTagger(tables["gazetteer"])
    gazetteer_tags: list[int] = []
    positions: list[int] = []
    quote_flags: list[int] = []
    for tokens in sentences:
        sentence_tags, is_quoted = [0] * len(tokens), False
        for start, end, kind in gazetteer.find_longest_matches(tokens):
            begin_tag = 2 * tables["kinds"].index(kind) + 1
            sentence_tags[start:end] = [begin_tag, *[begin_tag + 1] * (end - start - 1)]
        gazetteer_tags += sentence_tags
        positions += [1, 2, *[0] * len(tokens)][: len(tokens)]
        for token in tokens:
            is_quoted ^= token in ('"', "„", "“", "”", "»", "«")
            quote_flags.append(is_quoted)
    return {"gazetteer": gazetteer_tags, "position": positions, "in quotes": quote_flags}


def compute_attributes(
    sentences: Sequence[Sequence[str]],
    tokens: Tokens,
    lexicon: Lexicon,
    tables: Mapping[str, Any],
    pos_tagger: Labeller | None,
) -> dict[str, Values]:
    """Return each attribute's value per token. Use `shift_values` for the values of neighbouring tokens."""
    word_attributes = _compute_word_attributes(tokens.words, lexicon, tables)
    context_attributes = _compute_sentence_attributes(sentences, tables) | (
        _compute_syntax_attributes(tokens, pos_tagger) if pos_tagger else {}
    )
    return {name: np.array(values, np.uint8)[tokens.word_ids] for name, values in word_attributes.items()} | {
        name: np.array(values, np.uint8) for name, values in context_attributes.items()
    }


def shift_values(values: Values, offset: int, tokens: Tokens) -> Values:
    """Return, for each token, the value at the relative position `offset`, or 0 outside its sentence."""
    lengths, indices = np.diff(tokens.starts), np.arange(len(values)) + offset
    is_in_sentence = (indices >= tokens.starts[:-1].repeat(lengths)) & (indices < tokens.starts[1:].repeat(lengths))
    return values.take(indices, mode="clip") * is_in_sentence
