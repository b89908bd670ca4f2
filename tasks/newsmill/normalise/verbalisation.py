"""Verbalisation of sentences: conversion from written to spoken form."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, starmap

from newsmill.languages.orthography import get_orthography
from newsmill.languages.verbalisation import Verbaliser, get_verbaliser
from newsmill.normalise.characters import fold_characters
from newsmill.normalise.decapitalisation import Decapitaliser
from newsmill.normalise.sentences import find_sentence_spans, split_sentences
from newsmill.normalise.tokens import COMBINING_MARKS
from newsmill.normalise.vocabulary import Vocabulary, get_starter_vocabulary
from newsmill.normalise.word_scanning import PhraseFilter, strip_non_words
from newsmill.records import Sentence

CHARACTERS_PER_BATCH = 40_000  # Smaller batches need more NumPy calls, and larger ones overflow the CPU cache.
_find_words_and_numbers = re.compile(
    rf"[^\W_][\w{COMBINING_MARKS}]*+(?:(?:[-'’]|(?<=\d)[.,:](?=\d))[^\W_][\w{COMBINING_MARKS}]*+)*+"
).findall
_search_dotted_letter = re.compile(r"\.(?<=\b[^\W\d]\.)").search
_INVISIBLE_CHARACTER = re.compile("[\xad\u2060]")
# The dash that stands for the decimals of a price: "250,- Kč", "2500.-Ft".
_PRICE_DASH = re.compile(r"[.,](?:(?<=\d\d\.)|(?<=\d,))[-–—]{1,2}(?:(?=Kč|Ft|[€$£]|forint|korun)|(?![-–—\w]| [\dIVX]))")
_get_phrase_filter = cache(PhraseFilter)


def _expand_numbers_and_abbreviations(sentences: list[str], verbaliser: Verbaliser) -> list[str]:
    expanded_sentences = [verbaliser.verbalise_numbers(_PRICE_DASH.sub("", sentence)) for sentence in sentences]
    spoken_sentences = strip_non_words(expanded_sentences)
    candidate_indices = _get_phrase_filter(verbaliser.abbreviations).find_candidates(spoken_sentences)
    abbreviation_indices = [
        index
        for index, sentence in enumerate(expanded_sentences)
        if _search_dotted_letter(sentence)
        or (
            index in candidate_indices
            and not verbaliser.abbreviations.isdisjoint(spoken_sentences[index].replace("-", " ").split())
        )  # "Ft-ot"
    ]
    for index, words in zip(
        abbreviation_indices,
        strip_non_words([verbaliser.expand_abbreviations(expanded_sentences[index]) for index in abbreviation_indices]),
        strict=True,
    ):
        spoken_sentences[index] = words
    return spoken_sentences


def _fold_preserving_marks(text: str) -> str:
    """Fold `text` but, unlike `fold_characters`, keep combining marks, which are vowels in some scripts."""
    return unicodedata.normalize("NFC", _INVISIBLE_CHARACTER.sub("", text)).replace("_", " ")


def _verbalise_sentences(
    texts: Sequence[str], spans: Sequence[Sequence[tuple[int, int]]], language: str, vocabulary: Vocabulary | None
) -> Iterator[str]:
    """Return the spoken form of each span. Each step processes all sentences, so its tables stay in the CPU cache."""
    verbaliser = get_verbaliser(language)
    texts = list(map(get_orthography(language).restore_letters, texts))
    fold_text = fold_characters if verbaliser else _fold_preserving_marks
    folded_sentences = [
        fold_text(text[start:end]) for text, text_spans in zip(texts, spans, strict=True) for start, end in text_spans
    ]
    substitutions = iter((vocabulary or get_starter_vocabulary(language)).substitute(folded_sentences))
    decapitalised_sentences: list[str] = []
    for text, text_spans in zip(texts, spans, strict=True):
        decapitalised_sentences += starmap(
            Decapitaliser(text, language).decapitalise, islice(substitutions, len(text_spans))
        )
    return (
        iter(_expand_numbers_and_abbreviations(decapitalised_sentences, verbaliser))
        if verbaliser
        else map(" ".join, map(_find_words_and_numbers, decapitalised_sentences))
    )


def verbalise_texts(texts: Sequence[str], language: str, vocabulary: Vocabulary | None = None) -> list[str]:
    """Return each of `texts` as one line of spoken words."""
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    spans = [find_sentence_spans(text, language) for text in texts]
    spoken_sentences = _verbalise_sentences(texts, spans, language, vocabulary)
    return [" ".join(filter(None, islice(spoken_sentences, len(text_spans)))) for text_spans in spans]


def normalise_texts(texts: Sequence[str], language: str, vocabulary: Vocabulary | None = None) -> list[list[Sentence]]:
    """Apply `normalise` to each of `texts`, in one batch."""
    sentences_by_text = [split_sentences(text, language) for text in texts]
    spoken_sentences = _verbalise_sentences(
        texts, [[sentence[:2] for sentence in sentences] for sentences in sentences_by_text], language, vocabulary
    )
    return [
        [Sentence(start, end, tokens, next(spoken_sentences)) for start, end, tokens in sentences]
        for sentences in sentences_by_text
    ]


def normalise(text: str, language: str, vocabulary: Vocabulary | None = None) -> list[Sentence]:
    """Return the sentences of `text`, with tokens and spoken forms. `vocabulary` defaults to the starter vocabulary."""
    return normalise_texts([text], language, vocabulary)[0]
