"""Language identification for articles and sentences."""

import re
from functools import cache

from newsmill.languages.page_phrases import load_page_tables

_SAMPLE_CHARACTERS = 1500
_MIN_DISTINCT_STOP_WORDS, _MIN_STOP_WORD_SHARE = 4, 0.04
_MIN_DISTINCTIVE_LETTERS = 8
_MIN_LOWERCASE_WORDS = 5
_DIGITS_AND_PUNCTUATION = re.compile(r"[!-@\[-`{-~]")


@cache
def _load_stop_word_languages() -> dict[str, str]:
    return {word: language for language, table in load_page_tables().items() for word in table["stop_words"].split()}


def _identify_by_letters(words: list[str]) -> str | None:
    """Return the language whose distinctive letters are frequent in the distinct lower-case `words`, or None."""
    text = " ".join(set(filter(str.islower, words)))
    for language, table in load_page_tables().items():
        letter_rule = table.get("distinctive_letters")
        if letter_rule and sum(map(text.count, letter_rule["letters"])) >= max(
            letter_rule["share"] * len(text), _MIN_DISTINCTIVE_LETTERS
        ):
            return language
    return None


def _identify_by_stop_words(words: list[str]) -> str | None:
    """Return the language whose stop words are frequent in `words`, or None unless exactly one qualifies."""
    language_by_word = _load_stop_word_languages()
    stop_words = [word for word in words if word in language_by_word]
    votes = [language_by_word[word] for word in stop_words]
    best_language = max(load_page_tables(), key=votes.count)
    has_enough_words = (
        len({word for word in stop_words if language_by_word[word] == best_language}) >= _MIN_DISTINCT_STOP_WORDS
    )
    return (
        best_language
        if has_enough_words and votes.count(best_language) >= max(_MIN_STOP_WORD_SHARE * len(words), 0.9 * len(votes))
        else None
    )


def _remove_numbers_and_proper_nouns(text: str) -> str:
    """Return `text` without numbers and proper nouns, which dominate tables and do not indicate the language."""
    words = _DIGITS_AND_PUNCTUATION.sub(" ", text).split()
    lowercase_words = [word for word in words if len(word) > 1 and not word[0].isupper()]
    return " ".join(lowercase_words if len(set(lowercase_words)) >= _MIN_LOWERCASE_WORDS else words)


def identify_language(text: str, title: str = "") -> str:
    """Return the ISO 639 code of the language of `text`.

    py3langid takes 0.6 s and 100 MB to load, so it is used only if letters and stop words are inconclusive.
    """
    # The middle of a long text is the least likely part to hold a dateline, a credit or a foreign abstract.
    start = max(len(text) - _SAMPLE_CHARACTERS, 0) // 2
    sample = text[start : start + _SAMPLE_CHARACTERS]
    words = sample.split()
    if language := _identify_by_stop_words(words) or _identify_by_letters(words):
        return language
    import py3langid

    return str(py3langid.classify(_remove_numbers_and_proper_nouns(f"{title[:_SAMPLE_CHARACTERS]} {sample}"))[0])
