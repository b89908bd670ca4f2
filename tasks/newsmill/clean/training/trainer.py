"""Training of the cleaner's classifiers."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import lightgbm
import numpy as np

from newsmill.clean.features import relations
from newsmill.clean.features.blocks import FEATURES_DTYPE, FIRST_PASS_COLUMN_COUNT, to_matrix
from newsmill.clean.features.context import add_context_features
from newsmill.clean.features.listings import PAGE_CONSTRAINTS, compute_page_features
from newsmill.clean.forest import FloatArray, Forest
from newsmill.clean.html.element_flags import HINTS
from newsmill.clean.model import SECOND_PASS_THRESHOLD, CleanerModel, rescore_blocks
from newsmill.clean.training.examples import Annotation, Example, Mask, label_page
from newsmill.clean.training.variants import generate_variants
from newsmill.records import Page

_COMMON_PARAMETERS = {
    "objective": "binary",
    "max_bin": 63,
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
    "seed": 1,
}
_FIRST_PASS_PARAMETERS = {
    "num_iterations": 64,
    "max_depth": 5,
    "learning_rate": 0.2,
    "feature_fraction": 0.25,
    "lambda_l2": 20,
}
_SECOND_PASS_PARAMETERS = {
    "num_iterations": 200,
    "max_depth": 6,
    "learning_rate": 0.06,
    "feature_fraction": 0.15,
    "lambda_l2": 30,
}
_LISTING_PARAMETERS = {
    "num_iterations": 200,
    "max_depth": 3,
    "learning_rate": 0.08,
    "feature_fraction": 0.4,
    "lambda_l2": 10,
}
_FOLD_COUNT = 3
_EASY_NEGATIVE_SAMPLE_RATE = 0.15  # Applies to the short links that make up most of a page.
_LISTING_WEIGHT, _LISTING_VARIANT_WEIGHT = 5, 2
_MIN_BLOCKS_PER_LEAF = 60
_SITE_DAMPING = 0.4  # A site's pages are correlated, so n of them have a total weight of n ** 0.6.
_POSITIVE_HINTS = "lead paragraph_tag"
_NEGATIVE_HINTS = """navigation breadcrumb pager footer sidebar related comments sharing advert signup consent caption
    author tags notice hidden button aside_tag figure_tag form_tag invisible teaser"""


def _build_block_constraints() -> FloatArray:
    """Return each feature's monotone constraint (1, -1 or 0), which limits overfitting to a few sites."""
    row = np.zeros(1, FEATURES_DTYPE)
    row["hints"] = [(hint in _POSITIVE_HINTS.split()) - (hint in _NEGATIVE_HINTS.split()) for hint in HINTS]
    row["core_relation"] = row["headline_relation"] = row["main_relation"] = tuple(
        relations.RELATION_CONSTRAINTS.values()
    )
    row["cohesion"] = row["style_cohesion"] = 1
    return to_matrix(row).ravel()


def _convert_to_forest(booster: lightgbm.Booster, depth: int) -> Forest:
    trees = booster.dump_model()["tree_info"]
    shape = (len(trees), 2**depth)
    forest = Forest(np.zeros(shape, np.uint8), np.full(shape, np.inf, np.float32), np.zeros(shape, np.float32))

    def copy_node(tree_index: int, node_index: int, node: dict[str, Any]) -> None:
        if "leaf_value" in node:
            # Below a shallow leaf the thresholds are infinite, so rows descend to the leftmost leaf.
            leaf_index = (node_index << depth + 1 - node_index.bit_length()) - 2**depth
            forest.leaf_values[tree_index, leaf_index] = node["leaf_value"]
        else:
            forest.split_features[tree_index, node_index] = node["split_feature"]
            forest.thresholds[tree_index, node_index] = node["threshold"]
            copy_node(tree_index, 2 * node_index, node["left_child"])
            copy_node(tree_index, 2 * node_index + 1, node["right_child"])

    for tree_index, tree in enumerate(trees):
        copy_node(tree_index, 1, tree["tree_structure"])
    return forest


def fit_forest(rows: FloatArray, labels: Mask, weights: FloatArray, parameters: dict[str, Any]) -> Forest:
    depth = parameters["max_depth"]
    parameters = _COMMON_PARAMETERS | parameters | {"num_leaves": 2**depth}
    dataset = lightgbm.Dataset(rows, labels, weight=weights / weights.mean(), params=parameters)
    return _convert_to_forest(lightgbm.train(parameters, dataset), depth)


def _fit_block_classifier(
    examples: Sequence[Example], weights: Sequence[FloatArray], column_count: int | None, parameters: dict[str, Any]
) -> Forest:
    parts = [
        (
            to_matrix(example.parsed_page.features)[weight > 0, :column_count],
            example.is_text[weight > 0],
            weight[weight > 0],
        )
        for example, weight in zip(examples, weights, strict=True)
    ]
    rows, labels, row_weights = map(np.concatenate, zip(*parts, strict=True))
    constraints = {
        "monotone_constraints": _build_block_constraints()[:column_count].astype(int).tolist(),
        "min_data_in_leaf": _MIN_BLOCKS_PER_LEAF,
    }
    return fit_forest(rows, labels, row_weights, parameters | constraints)


def _fit_first_pass(examples: Sequence[Example]) -> Forest:
    rng = np.random.default_rng(1)

    def subsample_weights(example: Example) -> FloatArray:
        features = example.parsed_page.features
        is_easy_negative = ~example.is_text & (features["link_share"] > 0.9) & (features["prose_nearby"] < 100)
        weights: FloatArray = example.weights * np.where(
            is_easy_negative, (rng.random(len(features)) < _EASY_NEGATIVE_SAMPLE_RATE) / _EASY_NEGATIVE_SAMPLE_RATE, 1
        )
        return weights

    return _fit_block_classifier(
        examples, list(map(subsample_weights, examples)), FIRST_PASS_COLUMN_COUNT, _FIRST_PASS_PARAMETERS
    )


def _compute_out_of_fold_scores(examples: Sequence[Example]) -> list[FloatArray]:
    """Return first-pass scores cross-validated by site, as training input for the later classifiers."""
    folds = [zlib.crc32(example.site.encode()) % _FOLD_COUNT for example in examples]
    forests = [
        _fit_first_pass([example for example, fold in zip(examples, folds, strict=True) if fold != test_fold])
        for test_fold in range(_FOLD_COUNT)
    ]
    return [
        forests[fold].predict_probabilities(to_matrix(example.parsed_page.features))
        for example, fold in zip(examples, folds, strict=True)
    ]


def _compute_second_pass_weights(example: Example, scores: FloatArray, site_page_count: int) -> FloatArray:
    """Return the block weights of `example` for the second pass.

    Each false positive costs less F1 the more of them a page has, so they are down-weighted on such pages.
    """
    weights, is_text = example.weights, example.is_text
    if weights.all():
        text_weight, false_positive_weight = weights @ is_text, (weights * scores) @ ~is_text
        weights = np.where(is_text, weights, weights * text_weight / (text_weight + false_positive_weight + 1e-9))
    return np.asarray(weights * (scores > SECOND_PASS_THRESHOLD) / site_page_count**_SITE_DAMPING, np.float32)


def train_cleaner(examples: Sequence[Example]) -> CleanerModel:
    scored_examples = list(zip(examples, _compute_out_of_fold_scores(examples), strict=True))
    for example, scores in scored_examples:
        add_context_features(example.parsed_page.layout, example.parsed_page.features, scores)
    page_counts = Counter(example.site for example in examples if not example.is_variant)
    second_pass = _fit_block_classifier(
        examples,
        [_compute_second_pass_weights(*pair, page_counts[pair[0].site]) for pair in scored_examples],
        None,
        _SECOND_PASS_PARAMETERS,
    )
    page_features = np.concatenate(
        [
            compute_page_features(example.parsed_page, rescore_blocks(example.parsed_page, scores, second_pass))
            for example, scores in scored_examples
        ]
    )
    is_listing = np.array([example.is_listing for example in examples])
    listing_weights = [_LISTING_VARIANT_WEIGHT if example.is_variant else _LISTING_WEIGHT for example in examples]
    weights = np.where(is_listing, listing_weights, 1).astype(np.float32)
    listing_forest = fit_forest(
        page_features,
        is_listing,
        weights,
        _LISTING_PARAMETERS | {"monotone_constraints": list(PAGE_CONSTRAINTS.values())},
    )
    return CleanerModel(_fit_first_pass(examples), second_pass, listing_forest)


def build_examples(annotated_pages: Iterable[tuple[Page, Annotation]]) -> list[Example]:
    originals = filter(None, (label_page(page, annotation) for page, annotation in annotated_pages))
    return [
        example
        for original in originals
        for example in (original, *generate_variants(replace(original, is_variant=True)))
    ]
