"""The rule engine and the per-language interface for verbalisation: rewriting text as spoken words."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import NamedTuple

from newsmill.languages import SPOKEN_LANGUAGES
from newsmill.languages.resources import import_language_module, load_toml
from newsmill.morphology.tagger import Tagger

Match = re.Match[str]
# Returns the words for a match, or None to defer to the next rule.
type MatchVerbaliser = Callable[[Match], str | None]

REPLACEMENT_DELIMITER = "\xa0"  # Surrounds each replacement. The input text must contain no such no-break space.
LETTER = r"[^\W\d_]"
ROMAN_NUMERAL = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC])"
# Thousands are separated by spaces or full stops. Some agencies put a comma after the millions: "1,136.548".
INTEGER = r"(?:[1-9]\d{0,2}(?:(?: \d{3}){1,4}(?![:\d])|(?:,\d{3})?(?:\.\d{3}){1,3})|[1-9]\d{0,14}|0)(?!\d)"
DOMAIN_DOT = r"\.(?:(?<=www\.)|(?<=\w\.)(?=(?:cz|sk|hu|com|org|net|eu|info|gov|de|ru|uk|pl|at|ro|tv)\b))"
# A digit run or a symbol. Full stops, dashes and slashes are frequent, so they match only where they may be spoken.
NUMERIC_TRIGGER = r"[0-9§%‰€$£°&+=×±@./–-](?:(?<=\d)\d*+|(?<![./–-])|(?<!\.)(?= ?\d|[$€£])|(?<=\w[./])(?=[a-zéó]))"
MINUS_SIGN = r"(?<![^ (])(?<!\d )[-–](?=\d|[$€£] ?\d)"
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


class Rule(NamedTuple):
    pattern: str
    verbalise: MatchVerbaliser
    next_characters: str = ""  # An optimisation for digit rules: the characters that can follow the first digit run.


class Rewriter:
    """Applies, at each match of `trigger`, the first rule that matches and returns words."""

    def __init__(self, trigger: str, rules: Sequence[Rule], digit_rules: Sequence[Rule] = ()) -> None:
        def compile_rules(
            selected_rules: Iterable[Rule],
        ) -> list[tuple[Callable[[str, int], Match | None], MatchVerbaliser]]:
            return [(re.compile(rule.pattern).match, rule.verbalise) for rule in selected_rules]

        self._search_trigger = re.compile(trigger).search
        self._rules = compile_rules(rules)
        self._default_digit_rules = compile_rules(rule for rule in digit_rules if not rule.next_characters)
        self._digit_rules_by_next_character = {
            character: compile_rules(
                rule for rule in digit_rules if character in rule.next_characters or not rule.next_characters
            )
            for character in {character for rule in digit_rules for character in rule.next_characters}
        }

    def __call__(self, text: str) -> str:
        segments: list[str] = []
        consumed_offset = search_offset = 0
        while trigger_match := self._search_trigger(text, search_offset):
            start, end = trigger_match.span()
            search_offset = start + 1
            rules = (
                self._digit_rules_by_next_character.get(text[end : end + 1], self._default_digit_rules)
                if text[start].isdigit()
                else self._rules
            )
            for match_rule, verbalise in rules:
                if (match := match_rule(text, start)) and (words := verbalise(match)) is not None:
                    segments += text[consumed_offset:start], words
                    consumed_offset = search_offset = match.end()
                    break
        return REPLACEMENT_DELIMITER.join([*segments, text[consumed_offset:]]) if segments else text


class Casing(Enum):
    """The class of a capitalised word, determined without context."""

    COMMON = "a common word"
    AMBIGUOUS = "a common word that is also a name"
    PROPER = "a name"
    UNKNOWN = "a word that no table has"


@dataclass(frozen=True, slots=True)
class Verbaliser:
    verbalise_numbers: Callable[[str], str]  # The result contains no digits.
    expand_abbreviations: Callable[[str], str]
    abbreviations: frozenset[str]  # The words of two or more letters that require `expand_abbreviations`.
    classify_casing: Callable[[str], Casing]
    get_tagger: Callable[[], Tagger]
    # Whether the grammar permits an ordinal between a word and the capitalised text that follows it.
    permits_ordinal: Callable[[str, str], bool]


@cache
def get_verbaliser(language: str) -> Verbaliser | None:
    if language not in SPOKEN_LANGUAGES:
        return None
    verbaliser: Verbaliser = import_language_module(language, "verbalisation").VERBALISER
    return verbaliser


@cache
def load_first_names(language: str) -> frozenset[str]:
    return frozenset(load_toml(language, "name_words.toml")["first_names"].split())


def build_alternation(words: Iterable[str]) -> str:
    """Return a pattern that matches any of `words`, longest first."""
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def parse_mapping(table: str) -> dict[str, str]:
    """Parse `table`, whose `key=value` entries are separated by commas or line breaks."""
    entries = (entry.strip().rpartition("=") for entry in re.split(r"[,\n]", table))
    return {key: value for key, _, value in entries if key}


def parse_integer(text: str) -> int:
    return int(text if text.isdigit() else re.sub(r"\D", "", text))


def parse_roman_numeral(numeral: str) -> int:
    values = [_ROMAN_DIGITS[letter] for letter in numeral]
    return sum(
        -value if value < next_value else value for value, next_value in zip(values, [*values[1:], 0], strict=True)
    )


def parse_month(month: str) -> int:
    return int(month) if month.isdigit() else parse_roman_numeral(month)


def list_roman_numerals() -> frozenset[str]:
    """Return the Roman numerals of two or more letters, from II to XCIX."""
    tens = ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC")
    ones = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
    return frozenset(
        tens_part + ones_part for tens_part in tens for ones_part in ones if len(tens_part + ones_part) > 1
    )


def verbalise_digit_string(
    digits: str, digit_words: Sequence[str], verbalise_cardinal: Callable[[int], str], max_length: int = 4
) -> str:
    """Verbalise non-quantity `digits` as leading zeros and a cardinal, or digit by digit above `max_length`."""
    significant_digits = digits.lstrip("0")
    if significant_digits == digits and len(significant_digits) <= max_length:
        return verbalise_cardinal(int(significant_digits))
    if len(significant_digits) > max_length:
        return " ".join([digit_words[int(digit)] for digit in digits])
    return " ".join(
        [digit_words[0]] * (len(digits) - len(significant_digits))
        + ([verbalise_cardinal(int(significant_digits))] if significant_digits else [])
    )


def get_preceding_words(match: Match, max_characters: int = 30) -> list[str]:
    start = match.start()
    return match.string[start - max_characters if start > max_characters else 0 : start].split()


def get_previous_word(match: Match) -> str:
    words = get_preceding_words(match)
    return words[-1].lstrip("(\"„“'") if words else ""


_NEXT_WORD = re.compile(rf"\s{{0,2}}({LETTER}{{1,40}})")


def get_next_word(match: Match) -> str:
    word_match = _NEXT_WORD.match(match.string, match.end())
    return word_match[1] if word_match else ""


_search_word_character = re.compile(r"\w").search


def is_sentence_final(match: Match) -> bool:
    return not _search_word_character(match.string, match.end())


def search_context(pattern: re.Pattern[str], match: Match, radius: int = 80) -> Match | None:
    """Search for `pattern` within `radius` characters of `match`."""
    return pattern.search(match.string, max(0, match.start() - radius), match.end() + radius)
