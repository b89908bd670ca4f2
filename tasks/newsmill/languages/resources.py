"""Lookup of the data files and modules in `languages/<code>`."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

_LANGUAGES_DIRECTORY = Path(__file__).parent


def get_resource_path(language: str | None, file_name: str) -> Path:
    """Return the path of `file_name` for `language`, or in `languages` itself if `language` is None.

    The file need not exist.
    """
    return _LANGUAGES_DIRECTORY / (language or "") / file_name


def list_languages(file_name: str) -> list[str]:
    """Return the sorted codes of the languages that provide `file_name`."""
    return sorted(path.parent.name for path in _LANGUAGES_DIRECTORY.glob(f"*/{file_name}"))


@cache
def load_toml(language: str | None, file_name: str) -> dict[str, Any]:
    """Return the parsed TOML file, or an empty dict if it does not exist. The result is cached: do not mutate it."""
    path = get_resource_path(language, file_name)
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def import_language_module(language: str, module_name: str) -> ModuleType:
    return import_module(f"{__package__}.{language}.{module_name}")
