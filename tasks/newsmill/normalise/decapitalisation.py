"""Lowercasing of words that are capitalised only because they start a sentence."""

import re

from newsmill.languages.orthography import get_orthography
from newsmill.languages.verbalisation import Casing, get_verbaliser, load_first_names
from newsmill.morphology.tagger import extract_window, split_context

_WORD = r"([^\W\d_]\w*+)(?=(?P<initial>[.&])|(?: (?P<next>\w))?)"
_FIRST_WORD = re.compile(rf"\W*+(?:\d{{1,3}}(?:[.)]|:\d\d) )?{_WORD}")
# A sentence also starts in quoted speech, and after an agency's dateline.
_EMBEDDED_FIRST_WORD = re.compile(rf"[:)](?:(?<=:) [\"„“»]|(?<=\)) [-–] ){_WORD}")
_MID_SENTENCE_CAPITALISED_WORD = re.compile(r"[A-ZÁČĎÉÍŇÓÖŐŘŠŤÚÜŰŽ](?<=[\w,] .)(?<!\d .)\w+")
_MAX_CONTEXT_CHARACTERS = 20_000  # The length of the text prefix that is searched for other occurrences of a word.
_LIST_MARKER = re.compile(r"\d\d?[.)] ")
_CAPITAL = "[A-ZÁČĎÉĚÍŇÓÖŐŘŠŤÚŮÜŰÝŽ]"
# `re` skips quickly to a leading character class, but not to a leading repetition of one.
_ALL_CAPS_PHRASE = re.compile(rf"{_CAPITAL * 3}(?<!\w...){_CAPITAL}*+(?:[ -]{_CAPITAL}{{3,}}+\b)+")
# The tagger's training text has fewer names than news has, and most of its unknown words are common ones.
_NAME_PROBABILITY_THRESHOLDS = {Casing.UNKNOWN: 0.1, Casing.AMBIGUOUS: 0.5}
_LETTER_RUN = re.compile(r"[^\W\d_]+")


class Decapitaliser:
    """Decapitalises the sentences of `text`, using each word's other occurrences in it as evidence."""

    def __init__(self, text: str, language: str) -> None:
        orthography = get_orthography(language)
        self._text, self._language, self._verbaliser = (
            text[:_MAX_CONTEXT_CHARACTERS],
            language,
            get_verbaliser(language),
        )
        self._sentence_starters = orthography.sentence_starters
        self._classify_casing = self._verbaliser.classify_casing if self._verbaliser else lambda _: Casing.UNKNOWN
        self._match_proper_name = orthography.proper_name_pattern.match
        self._capitalised_words: frozenset[str] | None = None

    def _is_capitalised_elsewhere(self, word: str) -> bool:
        if self._capitalised_words is None:
            self._capitalised_words = frozenset(_MID_SENTENCE_CAPITALISED_WORD.findall(self._text))
        return word in self._capitalised_words

    def _is_proper_name(self, word: str, lowercase_word: str, match: re.Match[str]) -> bool:
        casing = self._classify_casing(word)
        if casing is Casing.PROPER or self._match_proper_name(match.string, match.start(1)):
            return True
        if casing is Casing.COMMON:
            return self._is_capitalised_elsewhere(word) and f" {lowercase_word} " not in self._text
        if casing is Casing.AMBIGUOUS and (match["next"] or "").isupper() and word in load_first_names(self._language):
            return True
        if f" {lowercase_word} " in self._text:
            return False
        if not self._verbaliser or self._is_capitalised_elsewhere(word):
            return True
        if casing is Casing.UNKNOWN and not (match["next"] or "").islower():
            return True  # A full name or a table row. Skipping the tagger here saves much of its time.
        window = extract_window(match.string[match.start(1) :], 0, len(word), word)
        probabilities = self._verbaliser.get_tagger().predict_parts_of_speech(window)
        return probabilities["PROPN"] > _NAME_PROBABILITY_THRESHOLDS[casing]

    def _decapitalise_match(self, match: re.Match[str]) -> str:
        """Return the text of `match`, which ends in a sentence-initial word, with that word truecased."""
        word = match[1]
        if not word.istitle() or "_" in word or (len(word) == 1 and match["initial"]) or len(word) > 40:
            return match[0]
        lowercase_word = word.lower()
        if lowercase_word not in self._sentence_starters and self._is_proper_name(word, lowercase_word, match):
            return match[0]
        return match[0][: -len(word)] + lowercase_word

    def _truecase_all_caps_word(self, match: re.Match[str]) -> str:
        word = match[0]
        casing = self._classify_casing(word.title()) if 3 < len(word) < 40 else Casing.UNKNOWN
        if word.lower() in self._sentence_starters or casing in (Casing.COMMON, Casing.AMBIGUOUS):
            return word.lower()
        return word.title() if casing is Casing.PROPER else word

    def _truecase_personal_name(self, match: re.Match[str]) -> str:
        words = match[0].title()
        return match[0] if load_first_names(self._language).isdisjoint(words.split()) else words

    def _remove_list_marker(self, sentence: str) -> str:
        """Remove the number before a clause. Before a name or an adjective, it may be a rank or an ordinal."""
        if not self._verbaliser or not (marker := _LIST_MARKER.match(sentence)):
            return sentence
        item = sentence[marker.end() :]
        if not (item[:1].isupper() and (first_word := _FIRST_WORD.match(item)) and first_word[1].istitle()):
            return sentence
        if first_word[1].lower() in self._sentence_starters and (first_word["next"] or "").islower():
            return item
        tagger = self._verbaliser.get_tagger()
        is_clause = (
            self._decapitalise_match(first_word).islower()
            and tagger.tag_part_of_speech(extract_window(item, 0, first_word.end(), first_word[1])) != "ADJ"
            and tagger.has_finite_verb(split_context(item[:100]))
        )
        return item if is_clause else sentence

    def decapitalise(self, sentence: str, preserve_first_word: bool = False) -> str:
        if sentence[:1].isdigit():
            sentence = self._remove_list_marker(sentence)
        if sentence.isupper() and " " in sentence:
            return _LETTER_RUN.sub(self._truecase_all_caps_word, sentence)
        if not preserve_first_word and (first_word := _FIRST_WORD.match(sentence)):
            sentence = self._decapitalise_match(first_word) + sentence[first_word.end() :]
        if self._verbaliser:
            sentence = _ALL_CAPS_PHRASE.sub(self._truecase_personal_name, sentence)
        if ":" in sentence or ")" in sentence:
            return _EMBEDDED_FIRST_WORD.sub(self._decapitalise_match, sentence)
        return sentence
