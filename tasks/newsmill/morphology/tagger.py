"""The morphological tagger: a one-layer network over a window of tokens.

A token's tags do not depend on its neighbours' tags, so callers tag only the tokens that they need.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.formats.model_file import ModelFile

type Floats = NDArray[np.float32]
type FeatureExtractor = Callable[[str], list[str]]

MODEL_KIND = "morphology"
WINDOW_RADIUS = 4
# Placeholder tokens. A placeholder for a word gets its tags from the context alone.
SENTENCE_EDGE, UNKNOWN_CONTEXT, NOUN_PLACEHOLDER, ADJECTIVE_PLACEHOLDER = "<edge>", "<any>", "<noun>", "<adjective>"
FINITE_VERB = "FIN"  # Added to the Universal Dependencies parts of speech.

_CONTEXT_CHARACTERS = 70
_MAX_CACHED_TOKENS = 50_000
# A number is one token, and so is an ordinal or an abbreviation with its full stop.
_find_tokens = re.compile(r"(?:\d+(?:[ .,:]\d+)*|\w+(?:-\w+)*)(?:\.(?=\s*\w))?|[^\w\s]").findall


class Inflection(NamedTuple):
    """Values of the Universal Dependencies features. They are empty for a word that has no case."""

    case: str = ""
    gender: str = ""  # Czech masculines are "Anim" or "Inan".
    number: str = ""


def extract_spelling_features(token: str) -> list[str]:
    """Return the features of `token` that need no dictionary."""
    if token[0] == "<" and len(token) > 1:
        return [token]
    if token[0].isdigit():
        return ["ordinal" if token[-1] == "." else f"number{token.lstrip('0123456789 .,:')}"]
    word = token.lower()
    shape = "lower" if token == word else "upper" if token.isupper() and len(token) > 1 else "title"
    return [
        shape,
        f"={word}",
        *(f"-{word[-length:]}" for length in (1, 2, 3, 4) if length < len(word)),
        *(f"{word[:length]}-" for length in (3, 5) if length <= len(word)),
    ]


def split_context(text: str) -> list[str]:
    """Return the tokens of `text` as the tagger expects them."""
    return _find_tokens(text.replace("_", " "))


def get_window(tokens: Sequence[str], index: int) -> list[str]:
    """Return `tokens[index]` with `WINDOW_RADIUS` tokens on each side."""
    left_tokens = tokens[max(0, index - WINDOW_RADIUS) : index]
    window = [*[SENTENCE_EDGE] * (WINDOW_RADIUS - len(left_tokens)), *left_tokens]
    window += tokens[index : index + WINDOW_RADIUS + 1]
    return window + [SENTENCE_EDGE] * (2 * WINDOW_RADIUS + 1 - len(window))


def extract_window(sentence: str, start: int, end: int, token: str) -> list[str]:
    """Return the window in which `token` stands for `sentence[start:end]`."""
    left_tokens = split_context(sentence[max(0, start - _CONTEXT_CHARACTERS) : start] + " x")[:-1]
    right_tokens = split_context(sentence[end : end + _CONTEXT_CHARACTERS])
    return get_window([*left_tokens, token, *right_tokens], len(left_tokens))


def build_isolated_window(token: str) -> list[str]:
    return [*[UNKNOWN_CONTEXT] * WINDOW_RADIUS, token, *[UNKNOWN_CONTEXT] * WINDOW_RADIUS]


def _compute_softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max())
    return odds / odds.sum()


class Tagger:
    """Tags the centre token of a window. `extract_features` must be the function that `model` was trained with."""

    def __init__(
        self, model: ModelFile, extract_features: FeatureExtractor, can_be_verb: Callable[[str], bool] = str.isalpha
    ) -> None:
        self._can_be_verb = can_be_verb
        self.parts_of_speech: list[str] = model.meta["parts_of_speech"]
        self.inflections = list(map(Inflection._make, model.meta["inflections"]))
        self._feature_ids = {feature: index for index, feature in enumerate(model.meta["features"].split("\n"))}
        self._extract_features = extract_features
        self._embeddings = model.arrays["embeddings"]
        self._hidden_weights, self._hidden_bias = model.arrays["hidden_weights"], model.arrays["hidden_bias"]
        weights, bias = model.arrays["output_weights"], model.arrays["output_bias"]
        split_index = len(self.parts_of_speech)
        self._part_of_speech_layer = weights[:, :split_index].copy(), bias[:split_index]
        self._inflection_layer = weights[:, split_index:].copy(), bias[split_index:]
        self._get_vector = lru_cache(_MAX_CACHED_TOKENS)(self._compute_vector)

    def _compute_vector(self, token: str) -> bytes:
        """Return the float32 vector of `token` as bytes, which concatenate faster than arrays."""
        feature_ids = [
            feature_id
            for feature in self._extract_features(token)
            if (feature_id := self._feature_ids.get(feature)) is not None
        ]
        vector: Floats = np.add.reduce(self._embeddings.take(feature_ids, axis=0), dtype=np.float32)
        return vector.tobytes()

    def _compute_scores(self, window: Iterable[str], layer: tuple[Floats, Floats]) -> Floats:
        vector = np.frombuffer(b"".join(map(self._get_vector, window)), np.float32)
        scores: Floats = np.maximum(vector @ self._hidden_weights + self._hidden_bias, 0) @ layer[0] + layer[1]
        return scores

    def predict_parts_of_speech(self, window: Iterable[str]) -> dict[str, float]:
        probabilities = _compute_softmax(self._compute_scores(window, self._part_of_speech_layer))
        return dict(zip(self.parts_of_speech, probabilities.tolist(), strict=True))

    def predict_inflections(self, window: Iterable[str]) -> Floats:
        """Return the probability of each of `inflections`."""
        return _compute_softmax(self._compute_scores(window, self._inflection_layer))

    def tag_part_of_speech(self, window: Iterable[str]) -> str:
        return self.parts_of_speech[self._compute_scores(window, self._part_of_speech_layer).argmax()]

    def tag_inflection(self, window: Iterable[str]) -> Inflection:
        return self.inflections[self._compute_scores(window, self._inflection_layer).argmax()]

    def is_finite_verb(self, tokens: Sequence[str], index: int) -> bool:
        token = tokens[index]
        return self._can_be_verb(token) and self.tag_part_of_speech(get_window(tokens, index)) == FINITE_VERB

    def has_finite_verb(self, tokens: Sequence[str]) -> bool:
        return any(self.is_finite_verb(tokens, index) for index in range(len(tokens)))
