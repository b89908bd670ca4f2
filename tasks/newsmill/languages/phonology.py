"""The rule engine that converts a lower-case word to IPA phones."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

BOUNDARY = "-"  # Between the parts of a word. It prevents digraphs, but not assimilation.


class Transcription(NamedTuple):
    phones: list[str]  # A silent grapheme has an empty string.
    offsets: list[int]  # For each phone, the offset of its grapheme in the word.

    def get_audible_phones(self) -> tuple[str, ...]:
        return tuple(filter(None, self.phones))


@dataclass(frozen=True)
class Phonology:
    alphabet: str  # The letters that the rules know.
    vowel_letters: str
    inventory: Sequence[str]
    # Patterns without capturing groups, and their space-separated phones. The first match applies; a letter without
    # a rule is its own phone.
    graphemes: Mapping[str, str]
    assimilate: Callable[[list[str]], None]  # Modifies the phones in place.

    @cached_property
    def _grapheme_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(f"({pattern})" for pattern in self.graphemes) + f"|[^{BOUNDARY}]")

    @cached_property
    def _phones_by_group(self) -> dict[int | None, list[str]]:
        return {group: phones.split(" ") for group, phones in enumerate(self.graphemes.values(), 1)}

    def transcribe_word(self, word: str) -> Transcription:
        phones, offsets, phones_by_group = list[str](), list[int](), self._phones_by_group
        for match in self._grapheme_pattern.finditer(word):
            for phone in phones_by_group.get(match.lastindex) or match[0]:
                phones.append(phone)
                offsets.append(match.start())
        self.assimilate(phones)
        return Transcription(phones, offsets)


class Voicing:
    """Regressive voicing assimilation of obstruents."""

    def __init__(self, pairs: str, non_triggers: Collection[str], non_targets: Collection[str] = ()) -> None:
        """`pairs` has space-separated entries `voiced/voiceless`."""
        voiceless_phones = dict(pair.split("/") for pair in pairs.split())
        self._conversions = {
            True: {voiceless: voiced for voiced, voiceless in voiceless_phones.items() if voiceless not in non_targets},
            False: voiceless_phones,
        }
        self._is_voiced = dict.fromkeys(voiceless_phones, True) | dict.fromkeys(voiceless_phones.values(), False)
        self._non_triggers = non_triggers

    def assimilate(self, phones: list[str], devoice_final: bool) -> None:
        is_voiced = False if devoice_final else None
        for index in reversed(range(len(phones))):
            if phone := phones[index]:
                if is_voiced is not None:
                    phone = phones[index] = self._conversions[is_voiced].get(phone, phone)
                is_voiced = None if phone in self._non_triggers else self._is_voiced.get(phone)
