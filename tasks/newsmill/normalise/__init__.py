"""Sentence splitting, tokenisation and verbalisation."""

from newsmill.normalise.sentences import split_sentences
from newsmill.normalise.tokens import tokenise
from newsmill.normalise.verbalisation import CHARACTERS_PER_BATCH, normalise, normalise_texts, verbalise_texts

__all__ = ["CHARACTERS_PER_BATCH", "normalise", "normalise_texts", "split_sentences", "tokenise", "verbalise_texts"]
