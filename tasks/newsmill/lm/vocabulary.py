"""Chooses a model's vocabulary."""

import re
from pathlib import Path

import numpy as np

from newsmill.errors import NewsmillError
from newsmill.export.casing import Case
from newsmill.formats.text_files import get_display_name, read_lines
from newsmill.lm.array_store import Floats
from newsmill.lm.corpus import SPECIAL_WORDS, Mask
from newsmill.lm.options import ModelOptions

_DECODER_SYMBOL = re.compile(r"<.*>|\[.*\]|#\d+|!SIL")  # Such as <eps>, [unk] and #0 in Kaldi's and Vosk's word lists.


def read_vocabulary(path: Path, case: Case) -> list[str]:
    """Return the words in the first column of `path`, which may be a word list, a symbol table or a lexicon."""
    words = dict[str, None]()
    for line in read_lines(path):
        if "\0" in line:
            raise NewsmillError(f"`--vocabulary` {get_display_name(path)} is not a text file.")
        for entry in line.split()[:1]:
            if not _DECODER_SYMBOL.fullmatch(entry):
                words |= dict.fromkeys(case.convert_text(entry).split())
    if not words:
        raise NewsmillError(f"`--vocabulary` {get_display_name(path)} has no words; it must have one on each line.")
    return list(words)


def choose_words(expected_counts: Floats, options: ModelOptions) -> Mask:
    """Return which word ids meet `options.min_count` and `options.max_words`. Ties go to the lower id."""
    is_kept = expected_counts > (options.min_count or 0) * (1 - 1e-6)  # The margin absorbs rounding errors.
    if options.max_words:
        ranked_words = np.argsort(-expected_counts[len(SPECIAL_WORDS) :], kind="stable") + len(SPECIAL_WORDS)
        is_kept[ranked_words[options.max_words :]] = False
    is_kept[: len(SPECIAL_WORDS)] = True
    return is_kept
