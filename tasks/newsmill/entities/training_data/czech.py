"""Czech training sentences: corpora converted to one annotation convention, and generated sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from newsmill.entities.declension import Case, Declension, Gender, load_declension
from newsmill.entities.inflection import load_inflection
from newsmill.entities.tags import OUTSIDE, Span, TaggedSentence, decode_spans, encode_iob2
from newsmill.entities.training_data.generator import SentenceGenerator
from newsmill.languages.resources import load_toml
from newsmill.normalise import tokenise

_GENERATED_SENTENCE_COUNT = 24_000
_TITLES = frozenset({"dr", "mudr", "judr", "phdr", "rndr", "mvdr", "ing", "inž", "prof", "doc", "mgr", "p", "."})
_FOREIGN_WORD = re.compile(r"(?!.*(?:sz|gy|zs|cs|Sz|Gy|Zs|Cs|[KZ][fr]t))[A-Z][A-Za-z]+")
_MIN_CLAUSE_TOKENS = 5


def _retokenise_sentence(tokens: Sequence[str], spans: Iterable[Span]) -> TaggedSentence:
    """Return the sentence with `tokens` split as the pipeline splits them."""
    parts = [tokenise(token, "cs") for token in tokens]
    offsets = [0]
    for token_parts in parts:
        offsets.append(offsets[-1] + len(token_parts))
    new_spans = [
        Span(offsets[start], offsets[end], kind) for start, end, kind in spans if offsets[start] < offsets[end]
    ]
    return TaggedSentence([part for token_parts in parts for part in token_parts], encode_iob2(new_spans, offsets[-1]))


def harmonise_corpus(examples: Iterable[TaggedSentence], declension: Declension) -> Iterator[TaggedSentence]:
    """Yield `examples` without MISC, without titles in persons' names, and with names of peoples as PER.

    The corpora disagree on whether a lower-case phrase is a name, so sentences with such a name are omitted.
    """
    peoples = {
        form
        for nominative in load_toml("cs", "name_words.toml")["peoples"].split()
        if (paradigm := declension.nouns.find_paradigm(nominative, [Gender.PEOPLE]))
        for case in (Case.NOMINATIVE, Case.GENITIVE, Case.DATIVE)
        for form in paradigm.decline_word(nominative, case)
    }
    for tokens, tags in examples:
        spans = [
            Span(index, index + 1, "PER")
            for index, token in enumerate(tokens)
            if token in peoples and tags[index] == OUTSIDE
        ]
        for start, end, kind in decode_spans(tags):
            while kind == "PER" and start < end - 1 and tokens[start].lower().rstrip(".") in _TITLES | {""}:
                start += 1
            if kind != "MISC":
                spans.append(Span(start, end, kind))
        example = _retokenise_sentence(tokens, spans)
        if example.tokens and all(tokens[span.start][:1].isupper() for span in spans):
            yield example


def extract_clauses(examples: Iterable[TaggedSentence], rng: Random) -> Iterator[TaggedSentence]:
    """Yield the capitalised tail of each sentence from a random token, so that more common words start a sentence."""
    for tokens, tags in examples:
        start = rng.randrange(len(tokens))
        if len(tokens) - start >= _MIN_CLAUSE_TOKENS and tags[start] == OUTSIDE and tokens[start].islower():
            end = next(
                (index for index in range(start + _MIN_CLAUSE_TOKENS, len(tokens)) if tags[index] == OUTSIDE), None
            )
            yield TaggedSentence([tokens[start].capitalize(), *tokens[start + 1 : end]], tags[start:end])


def collect_foreign_names(examples: Iterable[TaggedSentence]) -> dict[str, list[str]]:
    """Return the names of each kind in Hungarian `examples` that have neither Hungarian spelling nor a case ending."""
    case_endings = tuple(
        ending for ending in load_inflection("hu").endings if len(ending) > 1 and ending not in ("on", "en")
    )
    names: dict[str, set[str]] = {"PER": set(), "LOC": set(), "ORG": set(), "MISC": set()}
    for tokens, tags in examples:
        for start, end, kind in decode_spans(tags):
            words = tokens[start:end]
            if len(words) <= 3 and all(map(_FOREIGN_WORD.fullmatch, words)) and not words[-1].endswith(case_endings):
                names[kind].add(" ".join(words))
    return {kind: sorted(kind_names) for kind, kind_names in names.items()}


def build_training_sentences(
    corpus: Iterable[TaggedSentence], hungarian_corpus: Iterable[TaggedSentence]
) -> list[TaggedSentence]:
    """Return the harmonised `corpus` and its augmentations. `hungarian_corpus` supplies foreign names only."""
    rng, declension = Random(0), load_declension("cs")
    assert declension is not None
    examples = list(harmonise_corpus(corpus, declension))
    generator = SentenceGenerator(declension, collect_foreign_names(hungarian_corpus), rng)
    return [
        *examples,
        *extract_clauses(examples, rng),
        *(generator.replace_names(example) for example in examples[::2] if set(example.tags) != {OUTSIDE}),
        *(generator.generate_sentence() for _ in range(_GENERATED_SENTENCE_COUNT)),
    ]
