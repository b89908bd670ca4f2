"""Writes the pronunciations of a model's words as a Kaldi lexicon."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import batched, chain, islice
from pathlib import Path

from newsmill.export.casing import Case
from newsmill.progress import track_progress
from newsmill.pronunciation.pronouncer import SPOKEN_NOISE_PHONE, WORDS_PER_BATCH, Pronouncer

LEXICON_FILE_NAME, GUESSES_FILE_NAME = "lexicon.txt", "guesses.txt"
_MIN_FORM_SHARE = 0.2  # Of a word's commonest form.


def write_lexicon(
    words: Sequence[str], word_counts: Mapping[str, int], case: Case, pronouncer: Pronouncer, directory: Path
) -> int:
    """Write the lexicon, and its guessed entries with the commonest word first. Return the number of guessed words.

    Each word is pronounced in the letter case that it has in `word_counts`, since only that identifies an acronym.
    """
    capitalised_counts = defaultdict[str, Counter[str]](Counter)
    for unit, count in word_counts.items():
        for form in [unit] if case is Case.ORIGINAL else unit.split("_"):
            if form != form.lower():
                capitalised_counts[case.convert_text(form)][form] += count

    def count_forms(word: str) -> dict[str, int]:
        """A word of `--vocabulary` that the corpus lacks has one form with the count 0."""
        form = word.lower() if case is Case.UPPER else word
        return {form: word_counts.get(form, 0), **capitalised_counts.get(word, {})}

    guesses = []
    with (directory / LEXICON_FILE_NAME).open("w", encoding="utf-8") as file:
        for batch in batched(track_progress(words, "Pronouncing", len(words)), WORDS_PER_BATCH):
            form_lists = [_select_common_forms(count_forms(word)) for word in batch]
            results = iter(pronouncer.pronounce_words(list(chain.from_iterable(form_lists))))
            for word, forms in zip(batch, form_lists, strict=True):
                pronunciations = list(islice(results, len(forms)))
                variants = dict.fromkeys(variant for variants, _ in pronunciations for variant in variants)
                file.write(lines := "".join(f"{word} {variant}\n" for variant in variants or [SPOKEN_NOISE_PHONE]))
                if pronunciations[0].is_guess or not variants:
                    guesses.append((-sum(count_forms(word).values()), lines))
    (directory / GUESSES_FILE_NAME).write_text("".join(lines for _, lines in sorted(guesses)), encoding="utf-8")
    return len(guesses)


def _select_common_forms(counts: Mapping[str, int]) -> list[str]:
    forms = sorted(counts, key=counts.__getitem__, reverse=True)
    return [form for form in forms if counts[form] >= _MIN_FORM_SHARE * counts[forms[0]]]
