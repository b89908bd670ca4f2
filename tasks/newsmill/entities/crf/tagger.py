"""The default sequence labeller, used for entity recognition and, with a small model, part-of-speech tagging."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsmill.entities.crf.features import Features, Tokens, encode_tokens, extract_word_features
from newsmill.entities.crf.network import Weights, apply_layer, decode_viterbi, embed_words
from newsmill.entities.crf.training import Examples, Hyperparameters, fit
from newsmill.entities.crf.word_pieces import PieceEmbeddings
from newsmill.entities.hashing import UPPER_CASE, EncodedWords, Floats, Ints, encode_words
from newsmill.entities.lexicon import Lexicon
from newsmill.entities.tags import OUTSIDE, Document, Span
from newsmill.numeric.hash_lookup import find_indices
from newsmill.numeric.hash_tables import HashIndex

type Arrays = Mapping[str, NDArray[Any]]

_STEM_LENGTH = 8  # Words with a common prefix of this length count as one entity.
_CONSISTENCY_BONUS = 3.0  # Added to a class's score if all other mentions have that class.


def train_labeller(
    sentences: Sequence[Sequence[str]],
    labels: Sequence[Sequence[str]],
    lexicon: Lexicon,
    pieces: PieceEmbeddings,
    hyperparameters: Hyperparameters,
    is_valid_transition: Callable[[str, str], bool] = lambda previous_label, next_label: True,
) -> dict[str, NDArray[Any]]:
    """Return the arrays of a trained `Labeller`. `is_valid_transition` receives OUTSIDE for a sentence boundary."""
    label_names = [OUTSIDE, *sorted(set(chain.from_iterable(labels)) - {OUTSIDE})]
    label_ids = np.fromiter(
        map({label_name: index for index, label_name in enumerate(label_names)}.__getitem__, chain(*labels)), np.int64
    )
    transition_mask = np.array(
        [
            [is_valid_transition(previous_label, next_label) for next_label in (*label_names, OUTSIDE)]
            for previous_label in (*label_names, OUTSIDE)
        ]
    )
    tokens = encode_tokens(sentences)
    encoded_words = encode_words(tokens.words)
    examples = Examples(
        tokens,
        label_ids,
        extract_word_features(encoded_words, lexicon),
        pieces.compute_vectors(encoded_words),
        transition_mask,
    )
    keys, weights = fit(examples, hyperparameters)
    quantisation_step = max(np.abs(weights.features).max() / 127, weights.features.std() / 3, 1e-9)
    return {
        **lexicon.arrays,
        **pieces.arrays,
        "labels": np.array(label_names),
        "feature_keys": keys,
        "feature_rows": np.rint(weights.features / quantisation_step).astype(np.int8),
        "feature_step": np.array([quantisation_step], np.float32),
        "piece_weights": weights.pieces,
        "transitions": weights.transitions,
        **{f"layer_{depth}": layer for depth, layer in enumerate(weights.layers)},
        **{f"bias_{depth}": bias for depth, bias in enumerate(weights.biases)},
    }


class Labeller:
    def __init__(self, arrays: Arrays) -> None:
        self.labels: list[str] = arrays["labels"].tolist()
        self._lexicon = Lexicon(arrays)
        self._pieces = PieceEmbeddings(arrays)
        self._feature_index = HashIndex.from_sorted_keys(arrays["feature_keys"])
        depths = range(sum(name.startswith("layer_") for name in arrays))
        self._weights = Weights(
            arrays["feature_rows"] * arrays["feature_step"],
            arrays["piece_weights"],
            arrays["transitions"],
            [arrays[f"layer_{depth}"] for depth in depths],
            [arrays[f"bias_{depth}"] for depth in depths],
        )

    def compute_scores(self, tokens: Tokens, encoded_words: EncodedWords) -> Floats:
        hashes, starts = extract_word_features(encoded_words, self._lexicon)
        values = embed_words(
            self._weights,
            Features(find_indices(self._feature_index, hashes), starts),
            self._pieces.compute_vectors(encoded_words),
        )
        for depth in range(len(self._weights.layers)):
            values = apply_layer(self._weights, depth, values, tokens.word_ids, tokens.starts)
        return values

    def decode_labels(self, scores: Floats, tokens: Tokens) -> Ints:
        return decode_viterbi(scores, self._weights.transitions, tokens.starts)


class SequenceTagger(Labeller):
    def __init__(self, arrays: Arrays, case_endings: Sequence[str] = ()) -> None:
        """`case_endings` are ignored when the mentions of a name are compared."""
        super().__init__(arrays)
        self._case_ending = re.compile(f"(?<=...)(?:{'|'.join(case_endings)})$")

    def find_spans(self, documents: Sequence[Document]) -> list[list[Span]]:
        tokens = encode_tokens(list(chain.from_iterable(documents)))
        spans: list[list[Span]] = [[] for _ in tokens.starts[1:]]
        if not len(tokens.word_ids):
            return spans
        encoded_words = encode_words(tokens.words)
        scores = self.compute_scores(tokens, encoded_words)
        token_counts = [sum(map(len, document)) for document in documents]
        self._add_consistency_scores(scores, tokens, encoded_words, np.arange(len(token_counts)).repeat(token_counts))
        labels = self.decode_labels(scores, tokens)
        first_tokens, last_tokens = (
            np.flatnonzero(np.array([label[0] in prefixes for label in self.labels])[labels])
            for prefixes in ("BS", "ES")
        )
        sentence_indices = tokens.starts.searchsorted(first_tokens, "right") - 1
        offsets = tokens.starts[sentence_indices]
        for sentence_index, start, end, label in np.array(
            [sentence_indices, first_tokens - offsets, last_tokens + 1 - offsets, labels[first_tokens]]
        ).T.tolist():
            spans[sentence_index].append(Span(start, end, self.labels[label][2:]))
        return spans

    def _add_consistency_scores(
        self, scores: Floats, tokens: Tokens, encoded_words: EncodedWords, document_ids: Ints
    ) -> None:
        """Bias each capitalised word's `scores` towards the class of its other mentions in the same document."""
        is_capitalised = encoded_words.shapes.take(encoded_words.starts[:-1], mode="clip") == UPPER_CASE
        word_ids = np.flatnonzero(is_capitalised & (np.diff(encoded_words.starts) > 2))
        stem_ids = np.full(len(tokens.words), -1)
        stem_ids[word_ids] = encode_tokens(
            [[self._case_ending.sub("", tokens.words[word_id])[:_STEM_LENGTH] for word_id in word_ids.tolist()]]
        ).word_ids
        token_indices = np.flatnonzero(stem_ids[tokens.word_ids] >= 0)
        group_keys = document_ids[token_indices] * len(stem_ids) + stem_ids[tokens.word_ids[token_indices]]
        _, groups, counts = np.unique(group_keys, return_inverse=True, return_counts=True)
        potentials = np.exp(scores[token_indices] - scores[token_indices].max(axis=1, keepdims=True))
        kinds = np.array([label[2:] for label in self.labels])
        votes = potentials / potentials.sum(axis=1, keepdims=True) @ (kinds[:, None] == kinds)
        totals = np.zeros((len(counts), len(kinds)))
        np.add.at(totals, groups, votes)
        scores[token_indices] += (
            _CONSISTENCY_BONUS * (totals[groups] - votes) / np.maximum(counts[groups] - 1, 1)[:, None]
        )
