"""The cleaner's model: two passes of block classification, and a page classifier that detects listings."""

from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsmill.clean.features.blocks import to_matrix
from newsmill.clean.features.context import add_context_features
from newsmill.clean.forest import FloatArray, Forest
from newsmill.clean.parsed_page import ParsedPage
from newsmill.formats.model_file import ModelFile, read_model

SHIPPED_MODEL_PATH = Path(__file__).with_name("cleaner.model")
MODEL_KIND = "cleaning"
SECOND_PASS_THRESHOLD = 0.01  # Most blocks score below this and skip the second pass.
# Arrays in the model file are named "<forest>.<array>". Both tuples follow the order of the dataclass fields.
_FOREST_KEYS = ("first", "second", "listing")
_ARRAY_KEYS = ("columns", "limits", "leaves")


@dataclass(frozen=True, slots=True)
class CleanerModel:
    first_pass: Forest
    second_pass: Forest
    listing: Forest

    def to_file(self) -> ModelFile:
        arrays: dict[str, NDArray[Any]] = {}
        for forest_key, forest in zip(_FOREST_KEYS, (self.first_pass, self.second_pass, self.listing), strict=True):
            keys = (f"{forest_key}.{array_key}" for array_key in _ARRAY_KEYS)
            arrays |= zip(keys, astuple(forest), strict=True)
        return ModelFile(MODEL_KIND, "mul", {}, arrays)


def rescore_blocks(parsed_page: ParsedPage, scores: FloatArray, second_pass: Forest) -> FloatArray:
    """Return each block's probability of being article text, given the first-pass `scores`."""
    add_context_features(parsed_page.layout, parsed_page.features, scores)
    candidate_indices, final_scores = np.flatnonzero(scores > SECOND_PASS_THRESHOLD), scores.copy()
    candidate_rows = to_matrix(parsed_page.features)[candidate_indices]
    final_scores[candidate_indices] = second_pass.predict_probabilities(candidate_rows)
    return final_scores


def score_blocks(parsed_page: ParsedPage, model: CleanerModel) -> FloatArray:
    scores = model.first_pass.predict_probabilities(to_matrix(parsed_page.features))
    return rescore_blocks(parsed_page, scores, model.second_pass)


@cache
def load_shipped_model() -> CleanerModel:
    arrays = read_model(SHIPPED_MODEL_PATH, MODEL_KIND).arrays
    forests = (
        Forest(*(arrays[f"{forest_key}.{array_key}"] for array_key in _ARRAY_KEYS)) for forest_key in _FOREST_KEYS
    )
    return CleanerModel(*forests)
