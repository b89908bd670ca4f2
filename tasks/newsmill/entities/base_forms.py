"""Converts an article's token spans to entities with character offsets and a base form."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from newsmill.entities.inflection import Inflection, load_inflection
from newsmill.entities.nominatives import CaseCosts, Words, get_nominative_analyser
from newsmill.entities.persons import link_surnames
from newsmill.entities.tags import Span
from newsmill.records import Entity

_NEW_NAME_COST = 4.0  # The cost of each distinct name in an article.
_UNCONFIRMED_ENDING_COST = 2.0  # For a base form that the lemmatiser does not confirm.


class AnnotatedSentence(NamedTuple):
    start: int  # The character offset in the article's text.
    tokens: Sequence[str]
    lemmas: Sequence[str]
    spans: Sequence[Span]


class _Mention(NamedTuple):
    words: Words
    lemmas: Words
    kind: str
    case_costs: CaseCosts


def _copy_case(word: str, lemma: str) -> str:
    if word.isupper():
        return lemma.upper()
    prefix_length = next(
        (
            index
            for index, (word_letter, lemma_letter) in enumerate(zip(word, lemma, strict=False))
            if word_letter.lower() != lemma_letter.lower()
        ),
        len(lemma),
    )
    return word[: min(prefix_length, len(lemma))] + lemma[min(prefix_length, len(word)) :] if prefix_length else word


def _remove_case_ending(word: str, lemma: str, inflection: Inflection) -> str:
    """Strip the case ending from `word`. `lemma` only confirms it, as it also lacks plurals and possessives."""
    stem, hyphen, ending = word.rpartition("-")
    if stem and hyphen and ending in inflection.endings:
        return stem
    if word.lower() == lemma.lower():
        return word
    nominatives = [nominative for nominative in inflection.generate_nominatives(word) if len(nominative) >= len(lemma)]
    if lemma.lower() in map(str.lower, nominatives) or (stem and stem.lower() == lemma.lower()):
        return _copy_case(word, lemma)
    return nominatives[0] if nominatives else word


def _score_base_forms(mention: _Mention, language: str) -> Mapping[Words, float]:
    """Return the cost of each candidate base form of `mention`, regardless of the other mentions."""
    if analyser := get_nominative_analyser(language):
        return analyser.score_nominatives(*mention)
    inflection, (*leading_words, word) = load_inflection(language), mention.words
    costs = dict.fromkeys([word, *inflection.generate_nominatives(word)], _UNCONFIRMED_ENDING_COST)
    costs[_remove_case_ending(word, mention.lemmas[-1], inflection)] = 0.0
    return {(*leading_words, base): cost for base, cost in costs.items()}


def _select_base_forms(costs_by_mention: Mapping[_Mention, Mapping[Words, float]]) -> dict[_Mention, Words]:
    """Return a base form for each mention, minimising the mentions' costs plus `_NEW_NAME_COST` per distinct name.

    Names are selected greedily, in the order of how well they explain the mentions. Persons are compared by last word.
    """
    options: defaultdict[Words, dict[_Mention, tuple[float, Words]]] = defaultdict(dict)
    for mention, costs in costs_by_mention.items():
        min_cost = min(costs.values())
        for base_form, cost in costs.items():
            if (gain := _NEW_NAME_COST + min_cost - cost) > 0:
                name_options = options[base_form[-1:] if mention.kind == "PER" else base_form]
                if gain > name_options.get(mention, (0.0,))[0]:
                    name_options[mention] = (gain, base_form)
    selections: dict[_Mention, tuple[float, Words]] = {}
    for name_options in sorted(options.values(), key=lambda gains: -sum(gain for gain, _ in gains.values())):
        # A name is selected only as the best reading of some mention, or as the shared reading of several.
        new_gain = sum(
            max(gain - selections.get(mention, (0.0,))[0], 0.0) for mention, (gain, _) in name_options.items()
        )
        if new_gain >= _NEW_NAME_COST - 1e-6:
            for mention, option in name_options.items():
                selections[mention] = max(option, selections.get(mention, option))
    return {
        mention: selections[mention][1] if mention in selections else min(costs, key=costs.__getitem__)
        for mention, costs in costs_by_mention.items()
    }


def _build_mention(sentence: AnnotatedSentence, span: Span, language: str) -> _Mention:
    start, end, kind = span
    case_costs: CaseCosts = ()
    if analyser := get_nominative_analyser(language):
        context = (sentence.tokens[start - 1], sentence.lemmas[start - 1]) if start else ("", "")
        case_costs = analyser.compute_case_costs(*context, kind)
    return _Mention(tuple(sentence.tokens[start:end]), tuple(sentence.lemmas[start:end]), kind, case_costs)


def _find_token_offsets(text: str, sentence: AnnotatedSentence) -> list[int]:
    """Return the offset in `text` of each token up to the end of the last span."""
    offsets, offset = [], sentence.start
    for token in sentence.tokens[: sentence.spans[-1].end]:
        offsets.append(offset := text.index(token, offset))
        offset += len(token)
    return offsets


def build_entities(text: str, sentences: Iterable[AnnotatedSentence], language: str) -> list[Entity]:
    """Return the entities of one article. Each of `sentences` must have a span."""
    located_mentions: list[tuple[_Mention, list[int]]] = []
    for sentence in sentences:
        offsets = _find_token_offsets(text, sentence)
        located_mentions += (
            (_build_mention(sentence, span, language), offsets[span.start : span.end]) for span in sentence.spans
        )
    distinct_mentions = dict.fromkeys(mention for mention, _ in located_mentions)
    base_forms = _select_base_forms({mention: _score_base_forms(mention, language) for mention in distinct_mentions})
    entities = []
    for mention, offsets in located_mentions:
        base_form, end = "", offsets[0]
        for offset, word, base_word in zip(offsets, mention.words, base_forms[mention], strict=True):
            base_form += " " * (offset > end) + base_word
            end = offset + len(word)
        entities.append(Entity(offsets[0], end, mention.kind, base_form))
    return link_surnames(entities, language)
