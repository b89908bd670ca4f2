"""Named entity recognition. Importing the package loads no model and does not import numba."""

from pathlib import Path

MODELS_DIRECTORY = Path(__file__).with_name("models")


def has_shipped_model(language: str) -> bool:
    return (MODELS_DIRECTORY / f"{language}.model").is_file()
