"""Ranks the names and terms that are typical of a selection, for recognisers that bias their search by a list."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from newsmill.languages.verbalisation import get_verbaliser
from newsmill.lemmas import Lemmatiser
from newsmill.morphology.tagger import build_isolated_window
from newsmill.records import Entity

MAX_HOTWORDS = 500  # Phrases, inflected forms included.
# Whisper keeps the last 223 tokens of a prompt. Czech and Hungarian lists of this size have 165 to 205.
MAX_PROMPT_BYTES = 420
_MAX_ENTITY_WORDS, _MAX_RUN_WORDS = 6, 4
_MIN_NAME_LETTERS, _MIN_TERM_LETTERS = 3, 6
_TERM_PARTS_OF_SPEECH = ("NOUN", "PROPN", "ADJ")
_MIN_DOCUMENT_COUNT = 2
_MIN_NAME_LIFT, _MIN_TERM_LIFT = 2, 5
_NAME_WEIGHT = 2
_SMOOTHING_COUNT = 10  # Any rare word that is in the selection is specific to it, if only by chance.
# Only letters, since sherpa-onnx reads a word that starts with ":", "#" or "@" as a parameter.
_WORD = re.compile(r"[^\W\d_]+(?:[-_'’][^\W\d_]+)*")


def rank_hotwords(
    documents: Sequence[str],
    word_counts: Mapping[str, int],
    entity_bases: Mapping[str, str],
    language: str,
    lemmatiser: Lemmatiser,
    is_selection: bool,
) -> list[list[str]]:
    """Return the forms of each name or term in `documents`: the best entry first, and its commonest form first.

    `documents` are spoken sentences in their original case, and `word_counts` counts a corpus that includes them.
    `entity_bases` has the base form for each written form of their named entities.
    Unless `is_selection`, the documents stand for that corpus, and its most widespread names are returned.
    """
    phrase_counts, document_indices = Counter[str](), defaultdict[str, set[int]](set)
    selection_counts = Counter(word for document in documents for word in document.split())
    for index, document in enumerate(documents):
        phrase_counts.update(phrases := list(_iter_candidates(document, word_counts, entity_bases, is_selection)))
        for phrase in phrases:
            document_indices[phrase].add(index)
    selection_share = selection_counts.total() / max(sum(word_counts.values()), 1)
    scored_forms = []
    phrases = _filter_terms([phrase for phrase, _ in phrase_counts.most_common()], language)
    for forms in _group_by_base_form(phrases, entity_bases, lemmatiser):
        document_count = len(set[int]().union(*(document_indices[form] for form in forms)))
        is_name = not forms[0].islower()
        # A phrase is as specific to the selection as its rarest word.
        words = {min(form.split(), key=word_counts.__getitem__) for form in forms}
        count, corpus_count = (sum(counts[word] for word in words) for counts in (selection_counts, word_counts))
        # In a large selection, even a word that occurs nowhere else has a small lift.
        min_share = min(selection_share * (_MIN_NAME_LIFT if is_name else _MIN_TERM_LIFT), (1 + selection_share) / 2)
        if document_count >= _MIN_DOCUMENT_COUNT and (count >= min_share * corpus_count or not is_selection):
            specificity = count / (corpus_count + _SMOOTHING_COUNT) if is_selection else 1
            score = math.sqrt(document_count) * specificity * (_NAME_WEIGHT if is_name else 1)
            scored_forms.append((-score, [form.replace("_", " ") for form in forms]))
    return [forms for _, forms in sorted(scored_forms)]


def _iter_candidates(
    document: str, word_counts: Mapping[str, int], entity_bases: Mapping[str, str], include_terms: bool
) -> Iterator[str]:
    """Yield each entity and each other run of capitalised words as a name, and each other long word as a term."""
    for sentence in document.splitlines():
        for words, is_entity in _split_sentence(sentence.split(), entity_bases):
            phrase = " ".join(words)
            if phrase.islower():
                if include_terms:
                    yield from (word for word in words if len(word) >= _MIN_TERM_LETTERS and _WORD.fullmatch(word))
            elif all(map(_WORD.fullmatch, words)):
                is_name = is_entity or (len(words) <= _MAX_RUN_WORDS and min(map(len, words)) > 1)
                # A capitalised common word is only the start of a name, as in "Česká republika".
                is_common_word = len(words) == 1 and word_counts.get(phrase.lower(), 0) > word_counts[phrase]
                min_length = 2 if phrase.isupper() else _MIN_NAME_LETTERS
                if is_name and not is_common_word and len(phrase) >= min_length:
                    yield phrase


def _split_sentence(words: list[str], entity_bases: Mapping[str, str]) -> Iterator[tuple[list[str], bool]]:
    """Yield the longest entities in `words`, each with True, and the runs of one letter case between them."""
    run_start = index = 0
    while index < len(words):
        if entity_length := _match_entity(words[index : index + _MAX_ENTITY_WORDS], entity_bases):
            yield from _split_by_case(words[run_start:index])
            yield words[index : index + entity_length], True
            run_start = index + entity_length
        index += entity_length or 1
    yield from _split_by_case(words[run_start:])


def _match_entity(words: Sequence[str], entity_bases: Mapping[str, str]) -> int:
    """Return the length of the longest capitalised entity at the start of `words`, or 0."""
    lengths = () if words[0].islower() else range(len(words), 0, -1)
    return next((length for length in lengths if " ".join(words[:length]).replace("_", " ") in entity_bases), 0)


def _split_by_case(words: Sequence[str]) -> Iterator[tuple[list[str], bool]]:
    # Spoken text has no punctuation, so "Petr Fiala (ODS)" is divided by letter case alone.
    return ((list(run), False) for _, run in groupby(words, key=lambda word: (word.islower(), word.isupper())))


def _filter_terms(phrases: list[str], language: str) -> list[str]:
    """Remove the terms that are not nouns or adjectives, such as "děkuji", if `language` has a tagger."""
    if not (verbaliser := get_verbaliser(language)):
        return phrases
    tagger = verbaliser.get_tagger()
    return [
        phrase
        for phrase in phrases
        if not phrase.islower()
        or tagger.tag_part_of_speech(build_isolated_window(phrase.rpartition("_")[2])) in _TERM_PARTS_OF_SPEECH
    ]


def _group_by_base_form(
    phrases: Sequence[str], entity_bases: Mapping[str, str], lemmatiser: Lemmatiser
) -> Iterable[list[str]]:
    groups = defaultdict[tuple[str, bool], list[str]](list)
    lemma_lists = lemmatiser.lemmatise(phrase.replace("_", " ").split() for phrase in phrases)
    for phrase, lemmas in zip(phrases, lemma_lists, strict=True):
        base_form = entity_bases.get(phrase.replace("_", " "), " ".join(lemmas))
        groups[base_form.lower(), phrase.islower()].append(phrase)
    return groups.values()


def index_entity_forms(tagged_texts: Iterable[tuple[str, Sequence[Entity]]]) -> dict[str, str]:
    """Return the commonest base form for each written form of an entity, whatever the order of `tagged_texts`."""
    counts = Counter(
        (" ".join(text[entity.start : entity.end].split()), entity.base)
        for text, entities in tagged_texts
        for entity in entities
    )
    return dict(sorted(counts, key=lambda pair: (counts[pair], pair)))


def format_prompt(entries: Iterable[Sequence[str]]) -> str:
    """Return the commonest form of the best `entries` as one sentence of at most `MAX_PROMPT_BYTES`."""
    phrases, byte_count = list[str](), 0
    for forms in entries:
        if (byte_count := byte_count + len(forms[0].encode()) + len(", ")) > MAX_PROMPT_BYTES:
            break
        phrases.append(forms[0])
    return f"{', '.join(phrases)}.\n" if phrases else ""
