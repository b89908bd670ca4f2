"""Links a lone surname to the full name in the same article."""

import re
from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from newsmill.entities.inflection import load_inflection, make_mention_key
from newsmill.languages.resources import load_toml
from newsmill.records import Entity

_GENERATIONAL_SUFFIX = re.compile(r"(?:[ivx]+|ml|st|jr|sr)\.|jr|mladší|starší")


@cache
def _load_first_names(language: str) -> frozenset[str]:
    return frozenset(load_toml(language, "name_words.toml").get("first_names", "").casefold().split())


def extract_surname(key: str, language: str) -> str:
    """Return the surname in a person's mention `key`."""
    words = key.split()
    if len(words) > 1 and _GENERATIONAL_SUFFIX.fullmatch(words[-1]):
        words.pop()
    # Foreign names keep their order in a language that writes the surname first.
    return words[0 if load_inflection(language).is_surname_first and words[-1] in _load_first_names(language) else -1]


def link_surnames(entities: Sequence[Entity], language: str) -> list[Entity]:
    """Return `entities` with `full_name` set on each lone surname that a full name among them has.

    If several persons share the surname, it refers to the nearest preceding one, or else to the first.
    """
    persons = [
        (index, extract_surname(key, language), " " in key)
        for index, entity in enumerate(entities)
        if entity.kind == "PER" and (key := make_mention_key(entity.base))
    ]
    full_names = {surname: entities[index].base for index, surname, is_full_name in reversed(persons) if is_full_name}
    linked_entities = list(entities)
    for index, surname, is_full_name in persons:
        if is_full_name:
            full_names[surname] = entities[index].base
        elif surname in full_names:
            linked_entities[index] = replace(entities[index], full_name=full_names[surname])
    return linked_entities
