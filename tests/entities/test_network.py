from itertools import pairwise, product

import numpy as np
import pytest

from newsmill.entities.crf.gradients import compute_crf_gradients
from newsmill.entities.crf.network import FORBIDDEN_SCORE, decode_viterbi
from newsmill.entities.hashing import SEED, encode_words, hash_words

PATHS = list(product(range(3), repeat=4))
STARTS = np.array([0, 4])


def generate_random_chain(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(4, 3)).astype(np.float32), rng.normal(size=(4, 4)).astype(np.float32)


def count_path_features(path):
    labels, transition_counts = np.eye(3)[list(path)], np.zeros((4, 4))
    for pair in pairwise([3, *path, 3]):
        transition_counts[pair] += 1
    return np.concatenate([labels.ravel(), transition_counts.ravel()])


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_and_gradients_match_exhaustive_search(seed):
    scores, transitions = generate_random_chain(seed)
    feature_counts = np.array([count_path_features(path) for path in PATHS])
    potentials = np.exp(feature_counts @ np.concatenate([scores.ravel(), transitions.ravel()]))
    assert tuple(decode_viterbi(scores, transitions, STARTS)) == PATHS[potentials.argmax()]
    gradients = compute_crf_gradients(scores, transitions, np.array(PATHS[7]), STARTS)
    assert np.concatenate([gradient.ravel() for gradient in gradients]) == pytest.approx(
        potentials @ feature_counts / potentials.sum() - feature_counts[7], abs=1e-4
    )


def test_stored_hashes_are_fnv_1a():
    encoded_words = encode_words(["foobar"])
    assert hash_words(encoded_words.code_points, encoded_words.starts, SEED)[0] == 0xBF9CF968


def test_gradient_ignores_high_score_of_forbidden_label():
    scores, transitions = generate_random_chain(0)
    transitions[3, 2] = FORBIDDEN_SCORE
    labels = np.array(PATHS[7])
    expected, _ = compute_crf_gradients(scores, transitions, labels, STARTS)
    scores[0, 2] = 60
    assert compute_crf_gradients(scores, transitions, labels, STARTS)[0] == pytest.approx(expected, abs=1e-4)
