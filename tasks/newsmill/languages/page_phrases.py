"""Phrases of bylines, walls and other boilerplate, from each language's `pages.toml`."""

import re
from functools import cache
from typing import Any

from newsmill.languages.resources import list_languages, load_toml


@cache
def load_page_tables() -> dict[str, dict[str, Any]]:
    """Return each language's table, keyed by language code."""
    tables = {language: load_toml(language, "pages.toml") for language in list_languages("pages.toml")}
    return tables | {"en": load_toml(None, "pages.toml")}


def get_phrases(key: str) -> list[str]:
    """Return the phrases under `key` in all languages, since boilerplate need not be in the article's language."""
    return [phrase for table in load_page_tables().values() for phrase in table[key]]


@cache
def compile_phrase_pattern(key: str, template: str = "{}") -> re.Pattern[str]:
    """Return `template` with `{}` replaced by the phrases under `key`, as a pattern for lower-case text."""
    return re.compile(template.replace("{}", f"(?:{'|'.join(get_phrases(key))})"))
