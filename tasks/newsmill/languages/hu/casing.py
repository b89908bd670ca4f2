"""Classification of capitalised Hungarian words as proper names or common words."""

from functools import lru_cache

from newsmill.languages.casing import load_casing_tables
from newsmill.languages.verbalisation import Casing, load_first_names

_MIN_STEM_LENGTH = 4
_MAX_SUFFIX_LENGTH = 4


@lru_cache(maxsize=50_000)
def classify_casing(word: str) -> Casing:
    """Classify `word` by its longest known prefix, since Hungarian agglutinates suffixes."""
    common_words, proper_names = load_casing_tables("hu")
    lowercase_word = word.lower()
    if lowercase_word in common_words:
        return Casing.AMBIGUOUS if lowercase_word in proper_names or word in load_first_names("hu") else Casing.COMMON
    for length in range(len(lowercase_word), min(len(lowercase_word), _MIN_STEM_LENGTH) - 1, -1):
        stem = lowercase_word[:length]
        if stem in common_words and (length > _MIN_STEM_LENGTH or len(lowercase_word) > 8):
            return Casing.AMBIGUOUS
        if stem in proper_names and len(lowercase_word) - length <= _MAX_SUFFIX_LENGTH:
            # "budapesti" is not a proper name.
            return Casing.AMBIGUOUS if lowercase_word[length:] in ("i", "iak") else Casing.PROPER
    return Casing.UNKNOWN
