"""Pronounces words by a user's dictionary, the respellings and the model, in that order of precedence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from newsmill.errors import NewsmillError
from newsmill.formats.model_file import read_model
from newsmill.languages import SPOKEN_LANGUAGES
from newsmill.pronunciation.edit_model import MAX_WORD_LENGTH
from newsmill.pronunciation.model import MODEL_KIND, MODELS_DIRECTORY, PronunciationModel, get_phonology
from newsmill.pronunciation.phone_sets import IPA, PhoneSet, index_typed_phones, normalise_typed_phone, read_entries
from newsmill.pronunciation.respelling import Respelling, get_respeller

WORDS_PER_BATCH = 10_000
SPOKEN_NOISE_PHONE = "SPN"  # Kaldi's convention for a word without a pronunciation.


class Pronunciations(NamedTuple):
    variants: list[str]  # Space-separated phones, the best first. Empty if the word has nothing to pronounce.
    is_guess: bool = False


@cache
def get_shipped_model(language: str) -> PronunciationModel:
    if language not in SPOKEN_LANGUAGES:
        raise NewsmillError(f'`--lang` must be {" or ".join(SPOKEN_LANGUAGES)} for pronunciations, not "{language}".')
    return PronunciationModel.from_file(read_model(MODELS_DIRECTORY / f"{language}.model", MODEL_KIND))


class Pronouncer:
    def __init__(self, model: PronunciationModel, phones: str = IPA, dictionary_path: Path | None = None) -> None:
        self._model, self._language = model, model.language
        self._phonology, self._respeller = get_phonology(model.language), get_respeller(model.language)
        self.phone_set = PhoneSet.load(phones, model.language)
        self._dictionary: dict[str, list[str]] = {}
        if dictionary_path:
            self._dictionary = self._read_dictionary(dictionary_path)

    def pronounce_words(self, words: Sequence[str]) -> list[Pronunciations]:
        respellings = [self._respeller.respell_word(self._verbalise_symbols(word)) for word in words]
        spellings = list(
            {
                spelling: None
                for respelling in respellings
                for spelling in respelling.variants
                if not respelling.is_literal and len(spelling) <= MAX_WORD_LENGTH
            }
        )
        predictions = dict(zip(spellings, self._model.predict_pronunciations(spellings), strict=True))
        return [
            self._select_pronunciations(word, respelling, predictions)
            for word, respelling in zip(words, respellings, strict=True)
        ]

    def _select_pronunciations(
        self, word: str, respelling: Respelling, predictions: dict[str, list[str]]
    ) -> Pronunciations:
        if entry := self._dictionary.get(word) or self._dictionary.get(word.lower()):
            return Pronunciations(entry)
        variants, is_guess = list[str](), respelling.is_foreign
        for spelling in respelling.variants:
            if respelling.is_literal or spelling not in predictions:
                variants.append(self._apply_rules(spelling))
            elif known_variants := self._model.find_exception(spelling):
                variants += known_variants
                is_guess = False
            else:
                variants += predictions[spelling]
                is_guess = is_guess and spelling.lower() not in self._model.foreign_words
        converted_variants = (self.phone_set.convert_phones(phones.split()) for phones in variants)
        return Pronunciations(list(dict.fromkeys(filter(None, converted_variants))), is_guess)

    def _apply_rules(self, spelling: str) -> str:
        if spelling.startswith("/"):
            return spelling.strip("/")
        return " ".join(self._phonology.transcribe_word(spelling.lower()).get_audible_phones())

    def _verbalise_symbols(self, word: str) -> str:
        """Return `word` with its digits, or its symbols if it has no letter, in words."""
        if word.isalpha() or (any(map(str.isalpha, word)) and not any(map(str.isdigit, word))):
            return word
        from newsmill.normalise import verbalise_texts

        return verbalise_texts([word], self._language)[0]

    def _read_dictionary(self, path: Path) -> dict[str, list[str]]:
        """Return the entries of `path`. One with capitals also applies in lower case, unless that has its own."""
        entries = defaultdict[str, list[str]](list)
        for word, phones in self._parse_dictionary(path):
            if phones not in entries[word]:
                entries[word].append(phones)
        if not entries:
            raise NewsmillError(f"`--dictionary` {path} has no entries; each line must have a word and its phones.")
        return {word.lower(): variants for word, variants in entries.items()} | entries

    def _parse_dictionary(self, path: Path) -> Iterator[tuple[str, str]]:
        output_symbols = set(chain.from_iterable(map(str.split, self.phone_set.symbols.values())))
        ipa_phones = index_typed_phones(self.phone_set.symbols)
        respelling_characters = {*self._phonology.alphabet, "-"}
        for location, word, symbols in read_entries(path):
            phones = [ipa_phones.get(normalise_typed_phone(symbol), "") for symbol in symbols]
            # Decoder symbols, such as <unk>, [noise] and !SIL, and words without a pronunciation.
            if word.startswith(("<", "[", "!")) or symbols == [SPOKEN_NOISE_PHONE]:
                continue
            if not symbols:
                raise NewsmillError(f'{location}: "{word}" has no phones.')
            if output_symbols.issuperset(symbols):
                yield word, " ".join(symbols)
            elif all(phones):
                yield word, self.phone_set.convert_phones(phones)
            elif len(symbols) == 1 and respelling_characters.issuperset(symbols[0][0].lower() + symbols[0][1:]):
                yield word, self.phone_set.convert_phones(self._apply_rules(symbols[0]).split())
            else:
                unknown_symbol = next(symbol for symbol in symbols if symbol not in output_symbols)
                raise NewsmillError(
                    f'{location}: "{unknown_symbol}" in the entry for "{word}" is not a phone of '
                    f"{self.phone_set.name}. Give a respelling, or separate these phones with spaces: "
                    f"{' '.join(sorted(output_symbols))}"
                )
