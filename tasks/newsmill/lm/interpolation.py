"""Merges Kneser-Ney components into one model, with weights that depend on the history.

At each order, every mass of every component (see `kneser_ney`) is multiplied by a weight, which is log-linear in the
component's statistics of the context, and the sum is normalised. The discounted masses go to the merged lower order.
The result is itself an interpolated model, so a back-off file holds it exactly. With one component and all parameters
zero it is plain modified Kneser-Ney.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from newsmill.lm.array_store import Floats, Integers
from newsmill.lm.kneser_ney import COUNT_CLASS_COUNT, TOTAL_COLUMN, FoldStatistics, summarise_contexts

_BACKOFF_MASS = COUNT_CLASS_COUNT  # The index of the discounted mass, after those of the count classes.
_MASS_COUNT = COUNT_CLASS_COUNT + 1
_FEATURE_COUNT = 3
_CONTEXTS_PER_BATCH = 20_000
_MAX_ITERATIONS = 60
# The parameters, by order, component, mass and feature, are a sum of terms that each vary along some of these axes
# only, so that a small sample fits the shared terms first. The values are the standard deviations of Gaussian priors.
_PRIOR_DEVIATIONS = {(1, 3): 1.0, (0, 1, 3): 0.3, (0, 2, 3): 0.3, (1, 2, 3): 0.2, (0, 1, 2, 3): 0.1}


class Prediction(NamedTuple):
    probabilities: Floats  # Of each held-out token.
    component_weights: Floats  # Each component's mean share of the probability of the known tokens.


def create_neutral_parameters(order: int, component_count: int) -> Floats:
    return np.zeros((order, component_count, _MASS_COUNT, _FEATURE_COUNT))


def get_uniform_probability(vocabulary_size: int) -> float:
    return 1 / (vocabulary_size - 1)  # `<s>` is never predicted.


def compute_perplexity(probabilities: Floats) -> float:
    return float(np.exp(-np.log(probabilities).mean()))


def predict_tokens(statistics: FoldStatistics, parameters: Floats | None = None) -> Prediction:
    """Predict the held-out tokens of `statistics`, by default with neutral parameters."""
    if parameters is None:
        parameters = create_neutral_parameters(*statistics.discounts.shape[:2])
    probabilities, shares, _ = _evaluate_fold(statistics, parameters)
    return Prediction(probabilities, shares / (shares.sum() or 1))


def predict_component(statistics: FoldStatistics, component: int) -> Floats:
    """Return the probabilities of the held-out tokens under the plain model of `component` alone."""
    return predict_tokens(statistics.select_component(component)).probabilities


def fit_linear_weight(probabilities: Floats, other_probabilities: Floats) -> tuple[float, float]:
    """Return the weight of `probabilities` that minimises the linear mixture's perplexity, and that perplexity."""
    perplexity, weight = min(
        (compute_perplexity(weight * probabilities + (1 - weight) * other_probabilities), weight)
        for weight in np.linspace(0, 1, 51).tolist()
    )
    return weight, perplexity


def fit_parameters(folds: Sequence[FoldStatistics]) -> Floats:
    """Return the parameters with the highest posterior probability, given the known held-out tokens of `folds`."""
    from scipy.optimize import minimize

    shape = create_neutral_parameters(*folds[0].discounts.shape[:2]).shape
    term_shapes = [[size if axis in axes else 1 for axis, size in enumerate(shape)] for axes in _PRIOR_DEVIATIONS]
    offsets = np.cumsum([0, *map(np.prod, term_shapes)])
    # `indices[term]` maps each parameter to the variable that this term contributes to it.
    indices = np.array(
        [
            np.broadcast_to(np.arange(*bounds).reshape(term_shape), shape)
            for bounds, term_shape in zip(pairwise(offsets), term_shapes, strict=True)
        ]
    )
    deviations = np.repeat(list(_PRIOR_DEVIATIONS.values()), np.diff(offsets))

    def compute_parameters(variables: Floats) -> Floats:
        return np.asarray((variables * deviations)[indices].sum(axis=0))

    def compute_loss(variables: Floats) -> tuple[float, Floats]:
        parameters, loss, gradient = compute_parameters(variables), float(variables @ variables) / 2, np.zeros(shape)
        for fold in folds:
            probabilities, _, fold_gradient = _evaluate_fold(fold, parameters)
            loss -= np.log(probabilities[fold.is_known]).sum()
            gradient += fold_gradient
        return loss, variables - deviations * np.bincount(indices.ravel(), np.tile(gradient.ravel(), len(indices)))

    result = minimize(
        compute_loss, np.zeros(offsets[-1]), jac=True, method="L-BFGS-B", options={"maxiter": _MAX_ITERATIONS}
    )
    return compute_parameters(result.x)


def interpolate_ngrams(
    counts: Integers, context_offsets: Integers, suffix_probabilities: Floats, discounts: Floats, parameters: Floats
) -> tuple[Floats, Floats]:
    """Return the probability of each n-gram of one order, and the back-off weight of each context."""
    probabilities, backoff_weights = np.empty(len(counts)), np.empty(len(context_offsets) - 1)
    for start in range(0, len(backoff_weights), _CONTEXTS_PER_BATCH):
        offsets = context_offsets[start : start + _CONTEXTS_PER_BATCH + 1]
        summaries = summarise_contexts(counts, offsets[:-1], offsets[1:])
        _interpolate_contexts(
            counts,
            offsets,
            summaries,
            suffix_probabilities,
            discounts,
            parameters,
            probabilities,
            backoff_weights[start:],
        )
    return probabilities, backoff_weights


def _evaluate_fold(fold: FoldStatistics, parameters: Floats) -> tuple[Floats, Floats, Floats]:
    uniform_probability = get_uniform_probability(len(fold.unigram_counts))
    return _evaluate_tokens(
        fold.tokens.counts, fold.tokens.summaries, fold.is_known, uniform_probability, fold.discounts, parameters
    )


@njit(cache=True, inline="always")
def _weigh_masses(
    summaries: Integers, discounts: Floats, parameters: Floats, features: Floats, masses: Floats, weights: Floats
) -> tuple[float, float]:
    """Return the weighted sum of one context's masses, and that of its discounted masses alone.

    Writes `features`, `masses` and `weights` for the components that have the context.
    """
    normaliser = backoff_mass = 0.0
    for component in range(len(summaries)):
        total = summaries[component, TOTAL_COLUMN]
        if total == 0:
            continue
        ones, twos, others = summaries[component, 0], summaries[component, 1], summaries[component, 2]
        masses[component, 0] = ones * (1 - discounts[component, 0])
        masses[component, 1] = twos * (2 - discounts[component, 1])
        masses[component, 2] = total - ones - 2 * twos - others * discounts[component, 2]
        masses[component, _BACKOFF_MASS] = total - masses[component, 0] - masses[component, 1] - masses[component, 2]
        features[component, 0] = 1.0
        features[component, 1] = np.log(total) / 4 if total > 1 else 0.0
        features[component, 2] = np.log(total / (ones + twos + others)) if total > ones else 0.0
        for mass in range(_MASS_COUNT):
            exponent = 0.0
            for feature in range(_FEATURE_COUNT):
                exponent += parameters[component, mass, feature] * features[component, feature]
            weights[component, mass] = np.exp(exponent) if exponent and masses[component, mass] else 1.0
            normaliser += weights[component, mass] * masses[component, mass]
        backoff_mass += weights[component, _BACKOFF_MASS] * masses[component, _BACKOFF_MASS]
    return normaliser, backoff_mass


@njit(cache=True, inline="always")
def _weigh_count(count: int, component: int, discounts: Floats, weights: Floats) -> float:
    count_class = min(count, COUNT_CLASS_COUNT) - 1
    weighted_count: float = (
        (count - discounts[component, count_class]) * weights[component, count_class] if count else 0.0
    )
    return weighted_count


@njit(cache=True)
def _interpolate_contexts(
    counts: Integers,
    offsets: Integers,
    summaries: Integers,
    suffix_probabilities: Floats,
    discounts: Floats,
    parameters: Floats,
    probabilities: Floats,
    backoff_weights: Floats,
) -> None:
    component_count = counts.shape[1]
    features = np.empty((component_count, _FEATURE_COUNT))
    masses, weights = np.empty((component_count, _MASS_COUNT)), np.empty((component_count, _MASS_COUNT))
    for context in range(len(summaries)):
        normaliser, backoff_mass = _weigh_masses(summaries[context], discounts, parameters, features, masses, weights)
        backoff_weights[context] = backoff_mass / normaliser
        for ngram in range(offsets[context], offsets[context + 1]):
            numerator = backoff_mass * suffix_probabilities[ngram]
            for component in range(component_count):
                numerator += _weigh_count(counts[ngram, component], component, discounts, weights)
            probabilities[ngram] = numerator / normaliser


@njit(cache=True)
def _evaluate_tokens(
    counts: Integers,
    summaries: Integers,
    is_known: np.ndarray,
    uniform_probability: float,
    discounts: Floats,
    parameters: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Return the probabilities, and for the known tokens the components' shares and the log-likelihood gradient."""
    token_count, order_count, component_count = counts.shape
    probabilities, shares, gradient = np.empty(token_count), np.zeros(component_count), np.zeros_like(parameters)
    features = np.empty((order_count, component_count, _FEATURE_COUNT))
    masses, weights = np.empty(parameters.shape[:3]), np.empty(parameters.shape[:3])
    normalisers, backoff_masses = np.empty(order_count), np.empty(order_count)
    partial_probabilities = np.full(order_count + 1, uniform_probability)
    for token in range(token_count):
        matched_order_count = 0
        for order in range(order_count):
            normalisers[order], backoff_masses[order] = _weigh_masses(
                summaries[token, order],
                discounts[order],
                parameters[order],
                features[order],
                masses[order],
                weights[order],
            )
            if not normalisers[order]:
                break
            numerator = backoff_masses[order] * partial_probabilities[order]
            for component in range(component_count):
                numerator += _weigh_count(counts[token, order, component], component, discounts[order], weights[order])
            partial_probabilities[order + 1] = numerator / normalisers[order]
            matched_order_count += 1
        probabilities[token] = partial_probabilities[matched_order_count]
        scale = 1 / probabilities[token]
        for order in range(matched_order_count * is_known[token] - 1, -1, -1):
            scale /= normalisers[order]
            for component in range(component_count):
                if not summaries[token, order, component, TOTAL_COLUMN]:
                    continue
                count = counts[token, order, component]
                weighted_count = _weigh_count(count, component, discounts[order], weights[order])
                shares[component] += scale * weighted_count
                for mass in range(_MASS_COUNT):
                    weighted_mass = weights[order, component, mass] * masses[order, component, mass]
                    derivative = -weighted_mass * partial_probabilities[order + 1]
                    if mass == _BACKOFF_MASS:
                        derivative += weighted_mass * partial_probabilities[order]
                    elif mass == min(count, COUNT_CLASS_COUNT) - 1:
                        derivative += weighted_count
                    for feature in range(_FEATURE_COUNT):
                        gradient[order, component, mass, feature] += (
                            scale * derivative * features[order, component, feature]
                        )
            scale *= backoff_masses[order]
    return probabilities, shares, gradient
