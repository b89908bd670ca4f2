"""Tests of whether a full stop lies between two clauses, for stops that the spelling alone cannot classify."""

import re

from newsmill.languages.orthography import Orthography
from newsmill.languages.verbalisation import Casing, Verbaliser
from newsmill.morphology.tagger import FINITE_VERB, get_window, split_context

_CLAUSE_DELIMITER = re.compile(r"[,;:!?(\n]|\.(?<![\dA-Z]\.)(?= [^\Wa-zá-ž\d]|$)")
_NOMINAL_TAGS = ("NOUN", "PROPN", "ADJ")
_NON_NOMINAL_TAGS = (FINITE_VERB, "VERB", "ADV", "ADP", "PRON", "SCONJ", "CCONJ", "PART")
_MAX_CLAUSE_TOKENS = 14


class FullStopContext:
    """`left_text` ends before the token that has the full stop, and `right_text` starts at the next word."""

    def __init__(self, left_text: str, right_text: str, orthography: Orthography, verbaliser: Verbaliser) -> None:
        self._left_text, self._right_text = left_text, right_text
        self._conjunctions, self._verbaliser, self._tagger = (
            orthography.conjunctions,
            verbaliser,
            verbaliser.get_tagger(),
        )
        self._right_tokens = split_context(_CLAUSE_DELIMITER.split(right_text, 1)[0])[:_MAX_CLAUSE_TOKENS] or ["."]

    def _tag_right_token(self, index: int) -> str:
        return self._tagger.tag_part_of_speech(get_window(self._right_tokens, index))

    def _has_left_verb(self) -> bool:
        tokens = split_context(_CLAUSE_DELIMITER.split(self._left_text)[-1])[-_MAX_CLAUSE_TOKENS:]
        return self._tagger.has_finite_verb(tokens)

    def _has_right_verb(self) -> bool:
        """Return whether a verb precedes the first conjunction that joins clauses rather than nouns."""
        previous_token = ""
        for index, token in enumerate(self._right_tokens):
            if previous_token in self._conjunctions and self._tag_right_token(index) not in _NOMINAL_TAGS:
                return False
            if self._tagger.is_finite_verb(self._right_tokens, index):
                return True
            previous_token = token
        return False

    def separates_clauses(self) -> bool:
        """Return whether the next word cannot start a name, or both sides have their own finite verb."""
        word = self._right_tokens[0]
        if not word.isupper() and self._tag_right_token(0) in _NON_NOMINAL_TAGS and not self.precedes_name():
            return True
        return self._has_right_verb() and self._has_left_verb()

    def precedes_name(self) -> bool:
        """Return whether the next word is more than a common word."""
        word = self._right_tokens[0]
        casing = self._verbaliser.classify_casing(word.rstrip(".")) if word.istitle() else Casing.PROPER
        return casing is not Casing.COMMON and (
            casing is not Casing.UNKNOWN or self._tag_right_token(0) in _NOMINAL_TAGS
        )

    def follows_ordinal(self) -> bool:
        *other_words, previous_word = self._left_text.split() or [""]
        if not previous_word.islower() and (
            other_words or self._verbaliser.classify_casing(previous_word) is not Casing.COMMON
        ):
            return False  # The number is part of a name: "Praha 5".
        if not self._verbaliser.permits_ordinal(previous_word, self._right_text) or self.separates_clauses():
            return False
        # A subject and its verb far into a sentence start a new one, even if no verb was found on the left.
        is_subject = (
            len(other_words) > 3 and self._tagger.tag_inflection(get_window(self._right_tokens, 0)).case == "Nom"
        )
        return not (is_subject and self._has_right_verb())
