"""Detects sentences that are not in their article's language."""

import re
from collections.abc import Mapping
from typing import Any

_MIN_WORD_COUNT = 3
# Log-likelihood margins, with and without a match of a `foreign` pattern. A related language often scores slightly
# higher on a short sentence.
_MARGIN_WITH_MATCH, _MARGIN_WITHOUT_MATCH = 3, 15
_CJK_SEQUENCE = re.compile("[\u3040-\u9fff]{8}")  # These scripts do not separate words with spaces.


class ForeignSentenceDetector:
    """Language identification with a regex prefilter, since py3langid takes 0.1 ms per sentence."""

    def __init__(self, language: str, patterns: Mapping[str, Any]) -> None:
        self.language = language
        self.search_native = re.compile(f" (?:{'|'.join(patterns.get('native', ['(?!)']))})").search
        self._accents = frozenset(patterns.get("accents", ""))
        self._search_foreign = re.compile("|".join(patterns.get("foreign", ["(?!)"]))).search
        self._search_ambiguous = re.compile("|".join(patterns.get("ambiguous", ["(?!)"]))).search

    def is_foreign(self, sentence: str) -> bool:
        if self.search_native(sentence):
            return False
        words = [word for word in sentence.split() if word[-1].isalpha() or word[:-1].isalpha()]
        # Proper nouns are no evidence of the sentence's language.
        lowercase_words = [word for word in words if word == word.lower()]
        text = " ".join(lowercase_words)
        if len(lowercase_words) < _MIN_WORD_COUNT and not _CJK_SEQUENCE.search(text):
            return False
        if words[0].istitle() and words[1:2] == lowercase_words[:1]:  # Probably capitalised only as the first word.
            text = f"{words[0].lower()} {text}"
        foreign_match = self._search_foreign(text)
        if not (foreign_match or self._accents.isdisjoint(text) or self._search_ambiguous(text)):
            return False
        import py3langid

        scores = dict(py3langid.rank(text))
        best_score = max(scores.values())
        margin = _MARGIN_WITH_MATCH if foreign_match else _MARGIN_WITHOUT_MATCH
        return bool(best_score - scores.get(self.language, best_score) > margin)
