"""Entity inflection, and the keys under which mentions are stored."""

import unicodedata
from functools import cache
from itertools import islice, product

import msgspec

from newsmill.entities.declension import load_declension
from newsmill.languages.resources import list_languages, load_toml

MAX_KEY_LENGTH = 200  # Characters, so that a key fits an index entry.
_MAX_CANDIDATE_KEYS = 2000
_MAX_DECLINED_WORDS = 3


class Inflection(msgspec.Struct, frozen=True):
    """A language's `name_endings.toml`."""

    is_surname_first: bool = False
    endings: dict[str, list[str]] = {}  # Each case ending of the last word, and its replacements in the nominative.
    alternations: dict[str, str] = {}  # Patterns for a nominative's ending, and their oblique-case replacements.

    def generate_nominatives(self, word: str) -> list[str]:
        """Return the candidate nominatives of `word`, longest ending first."""
        lower_word = word.lower()
        return [
            word[:stem_length].rstrip("-") + replacement
            for stem_length in range(max(2, len(word) - 8), len(word) + 1)
            for replacement in self.endings.get(lower_word[stem_length:], ())
        ]


@cache
def load_inflection(language: str) -> Inflection:
    return msgspec.convert(load_toml(language, "name_endings.toml"), Inflection)


def make_mention_key(base: str) -> str:
    return " ".join(unicodedata.normalize("NFC", base.replace("\xad", "")).casefold().split())[:MAX_KEY_LENGTH]


def generate_mention_keys(name: str, language: str | None = None) -> list[str]:
    """Return the candidate keys of `name`, which may be inflected and in any letter case. The first is literal.

    The others may match a different entity ("Bolt", "Bol"), so use them only if the first is not stored.
    """
    words = make_mention_key(name).split()
    keys = [" ".join(words)]
    for language_code in [language] if language else list_languages("name_endings.toml"):
        if declension := load_declension(language_code):
            word_variants = [
                declension.list_nominatives(word) if index < _MAX_DECLINED_WORDS else [word]
                for index, word in enumerate(words)
            ]
        else:
            word_variants = [[word] for word in words]
            for variants in word_variants[-1:]:
                variants += load_inflection(language_code).generate_nominatives(variants[0])
        keys += map(" ".join, islice(product(*word_variants), _MAX_CANDIDATE_KEYS))
    return list(dict.fromkeys(keys))
