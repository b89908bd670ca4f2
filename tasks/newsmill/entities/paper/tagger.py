"""Farkas and Szarvas's system: chi-squared feature selection, then a greedy left-to-right token classifier."""

import warnings
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsmill.entities import MODELS_DIRECTORY
from newsmill.entities.crf.features import encode_tokens
from newsmill.entities.crf.tagger import Arrays, Labeller
from newsmill.entities.hashing import Ints, compute_starts
from newsmill.entities.lexicon import Lexicon
from newsmill.entities.paper.attributes import WINDOW_RADIUS, Values, build_tables, compute_attributes, shift_values
from newsmill.entities.tags import OUTSIDE, Document, Span, TaggedSentence, decode_spans
from newsmill.formats.model_file import ModelFile, read_model

PREDICTED_CLASS_ATTRIBUTE = "predicted class"
_POS_PREFIX = "pos_"  # Prefixes the array names of the embedded part-of-speech tagger.


def compute_chi_squared(values: Values, labels: Ints) -> float:
    label_count = labels.max() + 1
    observed_counts = np.bincount(
        values * np.int64(label_count) + labels, minlength=(int(values.max()) + 1) * label_count
    ).reshape(-1, label_count)
    expected_counts = np.outer(observed_counts.sum(axis=1), observed_counts.sum(axis=0)) / len(labels)
    return float(((observed_counts - expected_counts) ** 2 / np.maximum(expected_counts, 1e-12)).sum())


def _load_pos_tagger(arrays: Arrays) -> Labeller | None:
    pos_arrays = {
        name.removeprefix(_POS_PREFIX): array for name, array in arrays.items() if name.startswith(_POS_PREFIX)
    }
    return Labeller(pos_arrays) if pos_arrays else None


def _fit_tree(matrix: Values, labels: Ints) -> dict[str, NDArray[Any]]:
    from sklearn.tree import DecisionTreeClassifier

    classifier = DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=2, min_impurity_decrease=3e-5, random_state=0
    )
    tree = classifier.fit(matrix, labels).tree_
    return {
        "children": np.array([tree.children_left, tree.children_right]),
        "tested": tree.feature,
        "thresholds": tree.threshold,
        "answers": tree.value[:, 0].argmax(axis=1),
    }


def _fit_layers(matrix: Values, labels: Ints, method: str) -> dict[str, NDArray[Any]]:
    """Fit a multilayer perceptron or a linear SVM on the one-hot encoding of the non-zero values of `matrix`."""
    from scipy.sparse import csr_array
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.svm import LinearSVC

    offsets = compute_starts(matrix.max(axis=0).astype(np.int64) + 1)
    is_nonzero = matrix > 0
    columns = (matrix + offsets[:-1].astype(np.int32))[is_nonzero]
    row_starts = compute_starts(is_nonzero.sum(axis=1)).astype(np.int32)
    inputs = csr_array((np.ones(len(columns), np.float32), columns, row_starts), (len(matrix), offsets[-1]))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # `max_iter` is deliberately low.
        if method == "svm":
            svm = LinearSVC(C=0.1, dual=True, tol=0.1, max_iter=100, random_state=0).fit(inputs, labels)
            layers, biases = [svm.coef_.T], [svm.intercept_]
        else:
            epoch_count = max(6, 50_000 // len(labels))
            mlp = MLPClassifier((48,), learning_rate_init=0.002, max_iter=epoch_count, random_state=0).fit(
                inputs, labels
            )
            layers, biases = mlp.coefs_, mlp.intercepts_
    layers[0][offsets[:-1]] = 0
    return {"offsets": offsets} | {
        f"{name}_{depth}": array.astype(np.float32)
        for name, arrays in (("layer", layers), ("bias", biases))
        for depth, array in enumerate(arrays)
    }


def train_paper_model(
    examples: Sequence[TaggedSentence], language: str, lexicon: Lexicon, method: str, feature_count: int | None
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Return the metadata and arrays of a model on the best `feature_count` attributes, or on all if None."""
    sentences, tables, arrays = [example.tokens for example in examples], build_tables(examples), dict(lexicon.arrays)
    if (path := MODELS_DIRECTORY / f"{language}-pos.model").is_file():
        arrays |= {_POS_PREFIX + name: array for name, array in read_model(path).arrays.items()}
    tags = list(chain.from_iterable(example.tags for example in examples))
    label_names = sorted(set(tags), key=lambda tag: (tag != OUTSIDE, tag[2:], tag))
    labels, tokens = np.array([label_names.index(tag) for tag in tags]), encode_tokens(sentences)
    attributes = compute_attributes(sentences, tokens, lexicon, tables, _load_pos_tagger(arrays))
    columns = {
        (name, offset): shift_values(values, offset, tokens)
        for name, values in (attributes | {PREDICTED_CLASS_ATTRIBUTE: labels.astype(np.uint8)}).items()
        for offset in range(-WINDOW_RADIUS, 0 if name == PREDICTED_CLASS_ATTRIBUTE else WINDOW_RADIUS + 1)
    }
    selected_attributes = sorted(columns, key=lambda key: -compute_chi_squared(columns[key], labels))[:feature_count]
    matrix = np.column_stack([columns[key] for key in selected_attributes])
    arrays |= _fit_tree(matrix, labels) if method == "tree" else _fit_layers(matrix, labels, method)
    return {"method": method, "labels": label_names, "attributes": selected_attributes, **tables}, arrays


class PaperTagger:
    def __init__(self, model: ModelFile) -> None:
        self._meta, self._arrays = model.meta, model.arrays
        self._lexicon, self._pos_labeller = Lexicon(model.arrays), _load_pos_tagger(model.arrays)
        self._predict_labels = self._predict_with_tree if model.meta["method"] == "tree" else self._predict_with_layers

    def _predict_with_tree(self, rows: Values) -> Ints:
        children, split_features, thresholds = (self._arrays[name] for name in ("children", "tested", "thresholds"))
        nodes = np.zeros(len(rows), np.int64)
        while len(pending_indices := np.flatnonzero(children[0, nodes] >= 0)):
            current_nodes = nodes[pending_indices]
            nodes[pending_indices] = children[
                (rows[pending_indices, split_features[current_nodes]] > thresholds[current_nodes]).astype(int),
                current_nodes,
            ]
        labels: Ints = self._arrays["answers"][nodes]
        return labels

    def _predict_with_layers(self, rows: Values) -> Ints:
        arrays, offsets = self._arrays, self._arrays["offsets"]
        inputs = np.zeros((len(rows), offsets[-1]), np.float32)
        np.put_along_axis(inputs, offsets[:-1] + rows * (rows < np.diff(offsets)), 1, axis=1)
        scores = inputs @ arrays["layer_0"] + arrays["bias_0"]
        if "layer_1" in arrays:
            scores = np.maximum(scores, 0) @ arrays["layer_1"] + arrays["bias_1"]
        # With two classes, scikit-learn scores only the second.
        labels: Ints = scores[:, 0] > 0 if len(self._meta["labels"]) == 2 else scores.argmax(axis=1)
        return labels

    def find_spans(self, documents: Sequence[Document]) -> list[list[Span]]:
        sentences = list(chain.from_iterable(documents))
        tokens, selected_attributes = encode_tokens(sentences), self._meta["attributes"]
        labels, lengths = np.zeros(len(tokens.word_ids), np.uint8), np.diff(tokens.starts)
        if len(labels):
            attributes = compute_attributes(sentences, tokens, self._lexicon, self._meta, self._pos_labeller) | {
                PREDICTED_CLASS_ATTRIBUTE: labels
            }
            matrix = np.column_stack(
                [shift_values(attributes[name], offset, tokens) for name, offset in selected_attributes]
            )
            history_columns = [
                (column, offset)
                for column, (name, offset) in enumerate(selected_attributes)
                if name == PREDICTED_CLASS_ATTRIBUTE
            ]
            for position in range(lengths.max()):  # Vectorised over sentences.
                token_indices = tokens.starts[:-1][lengths > position] + position
                for column, offset in history_columns:
                    matrix[token_indices, column] = labels[token_indices + offset] if position + offset >= 0 else 0
                labels[token_indices] = self._predict_labels(matrix[token_indices])
        tags = [self._meta["labels"][label] for label in labels.tolist()]
        return [decode_spans(tags[start:end]) for start, end in pairwise(tokens.starts.tolist())]
