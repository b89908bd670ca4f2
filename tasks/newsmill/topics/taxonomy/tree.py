"""The topic tree."""

import csv
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

from newsmill.errors import NewsmillError

SHIPPED_TREE_PATH = Path(__file__).with_name("tree.csv")
FORMAT_VERSION = 1
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_KEYWORD_SEPARATOR = re.compile(r"[,;|\r\n]")


def split_words(phrase: str) -> list[str]:
    """Split `phrase` into words, preserving case. Unlike the tokeniser, it treats `e-mobilita` as `e mobilita`."""
    return _WORD.findall(unicodedata.normalize("NFKC", phrase).replace("\xad", ""))


def fold_phrase(phrase: str) -> str:
    """Normalise the case, punctuation and spacing of `phrase`, which differ between publishers."""
    return " ".join(split_words(phrase)).lower()


def strip_accents(phrase: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", phrase))


def build_unambiguous_index(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Build a dict from (spelling, key) `pairs`, omitting spellings that map to more than one key."""
    key_by_spelling: dict[str, str] = {}
    for spelling, key in pairs:
        key_by_spelling[spelling] = key if key_by_spelling.get(spelling, key) == key else ""
    return {spelling: key for spelling, key in key_by_spelling.items() if key and spelling}


@dataclass(frozen=True, slots=True)
class Topic:
    key: str
    parent: str | None
    names: dict[str, str]  # By language.
    keywords: dict[str, tuple[str, ...]] = field(default_factory=dict)  # By language. They need not include the name.
    iptc: str | None = None  # Such as `medtop:15000000`.

    @classmethod
    def from_cells(cls, cells: Mapping[str, str]) -> Topic:
        """Build a topic from one row of a tree table, given as `cells` by column name."""
        names, keywords = {}, {}
        for column, cell in cells.items():
            column_type, _, language = column.partition("_")
            if cell and column_type == "name":
                names[language] = cell
            elif cell and column_type == "keywords":
                keywords[language] = tuple(filter(None, map(str.strip, _KEYWORD_SEPARATOR.split(cell))))
        return cls(cells["key"], cells.get("parent") or None, names, keywords, cells.get("iptc") or None)

    def get_name(self, language: str = "en") -> str:
        return self.names.get(language) or self.names.get("en") or next(iter(self.names.values()), self.key)

    def get_phrases(self, language: str) -> tuple[str, ...]:
        """Return the name and the keywords in `language`."""
        keywords = self.keywords.get(language, ())
        return (self.names[language], *keywords) if language in self.names else keywords


class Tree:
    """Topics by key, in pre-order. User-supplied trees are validated by `tree_file`."""

    def __init__(self, topics: Iterable[Topic]) -> None:
        self._children: dict[str | None, list[Topic]] = defaultdict(list)
        for topic in topics:
            self._children[topic.parent].append(topic)
        self.topics = {topic.key: topic for topic in self._walk_descendants(None)}
        self._ancestors: dict[str, tuple[str, ...]] = {}
        for key, topic in self.topics.items():
            self._ancestors[key] = (topic.parent, *self._ancestors[topic.parent]) if topic.parent else ()

    def _walk_descendants(self, key: str | None) -> Iterator[Topic]:
        for child in self._children.get(key, ()):
            yield child
            yield from self._walk_descendants(child.key)

    @classmethod
    def load(cls, data: bytes) -> Tree:
        document = json.loads(data)
        if document["format"] > FORMAT_VERSION:
            raise NewsmillError("This corpus's topic tree was written by a newer newsmill. Upgrade newsmill to use it.")
        return cls(
            Topic(key, parent, names, {language: tuple(words) for language, words in keywords.items()}, iptc)
            for key, parent, names, keywords, iptc in document["topics"]
        )

    def dump(self) -> bytes:
        rows = [(topic.key, topic.parent, topic.names, topic.keywords, topic.iptc) for topic in self.topics.values()]
        return json.dumps({"format": FORMAT_VERSION, "topics": rows}, ensure_ascii=False, sort_keys=True).encode()

    @cached_property
    def languages(self) -> list[str]:
        """The languages in which any topic has a name or a keyword, English first."""
        languages = {language for topic in self.topics.values() for language in (*topic.names, *topic.keywords)}
        return sorted(languages, key=lambda language: (language != "en", language))

    def get_children(self, key: str | None = None) -> list[str]:
        """Return the keys of the children of `key`, or of the top categories if it is None."""
        return [child.key for child in self._children.get(key, ())]

    def get_ancestors(self, key: str) -> tuple[str, ...]:
        """Return the ancestors of `key`, from its parent to its top category."""
        return self._ancestors[key]

    def get_top_category(self, key: str) -> str:
        return (key, *self._ancestors[key])[-1]

    def get_subtree(self, key: str) -> set[str]:
        """Return `key` and the keys of all its descendants."""
        return {key, *(topic.key for topic in self._walk_descendants(key))}

    def expand_with_ancestors(self, keys: Iterable[str]) -> set[str]:
        """Return `keys` with all their ancestors. Keys that are not in the tree are omitted."""
        return {path_key for key in keys if key in self.topics for path_key in (key, *self._ancestors[key])}

    def get_phrases(self, language: str) -> list[tuple[str, str]]:
        """Return a (phrase, topic key) pair for each name and keyword in `language`."""
        return [(phrase, key) for key, topic in self.topics.items() for phrase in topic.get_phrases(language)]

    def resolve_key(self, name: str, language: str | None = None) -> str:
        """Return the key of the topic whose key, name or keyword is `name`. `language` resolves ambiguities."""
        if name in self.topics:
            return name
        folded_name = fold_phrase(name)
        matches = self._spellings.get(folded_name) or [
            entry for spelling, entries in self._spellings.items() if strip_accents(spelling) == folded_name
            for entry in entries
        ]  # fmt: skip
        for preferred_languages in (("",), (language,), self.languages):
            keys = sorted({key for entry_language, key, _ in matches if entry_language in preferred_languages})
            if len(keys) == 1:
                return keys[0]
        if keys:
            raise NewsmillError(f'"{name}" matches the topics {" and ".join(keys)}. Use one of those keys.')
        if suggestions := get_close_matches(folded_name[:100], self._spellings, n=1, cutoff=0.7):
            raise NewsmillError(f'There is no topic "{name}"; did you mean "{self._spellings[suggestions[0]][0][2]}"?')
        raise NewsmillError(f'There is no topic "{name}"; pick one from `newsmill tree show`.')

    @cached_property
    def _spellings(self) -> dict[str, list[tuple[str, str, str]]]:
        """The (language, topic key, original spelling) entries of each folded phrase. Keys have an empty language."""
        spellings = {fold_phrase(key): [("", key, key)] for key in self.topics}
        for language in self.languages:
            for phrase, key in self.get_phrases(language):
                spellings.setdefault(fold_phrase(phrase), []).append((language, key, phrase))
        return spellings


@cache
def load_shipped_tree() -> Tree:
    with SHIPPED_TREE_PATH.open(encoding="utf-8", newline="") as file:
        return Tree(map(Topic.from_cells, csv.DictReader(file)))
