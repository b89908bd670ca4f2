"""Benchmark of numeral verbalisation, sentence splitting, decapitalisation and throughput.

    python -m benchmarks.normalise cs:TREEBANK.conllu.gz hu:TREEBANK.conllu.gz cs:ARTICLES.jsonl.gz

Treebanks are used to measure accuracy, and JSON Lines files of articles to measure throughput.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, batched, islice, pairwise
from pathlib import Path

from benchmarks.measure import measure_cpu_seconds, print_table
from newsmill.formats.conllu import read_blocks
from newsmill.formats.jsonlines import read_rows
from newsmill.formats.text_files import batch_by_length, read_lines
from newsmill.languages.cs import numerals as czech
from newsmill.languages.hu import numerals as hungarian
from newsmill.languages.verbalisation import get_verbaliser
from newsmill.morphology.examples import UNSPECIFIED, parse_tagged_tokens
from newsmill.morphology.tagger import get_window
from newsmill.normalise import (
    CHARACTERS_PER_BATCH,
    normalise,
    normalise_texts,
    split_sentences,
    tokenise,
    verbalise_texts,
)
from newsmill.normalise.vocabulary import Vocabulary

SENTENCES_PER_PARAGRAPH = 10  # Sentences joined into one input line.
_ACCEPTED_VARIANTS = {"třech": "tří", "čtyřech": "čtyř", "sta": "sto", "stu": "sto", "stem": "sto"}


@dataclass(frozen=True, slots=True)
class TreebankSentence:
    text: str
    words: list[list[str]]  # The CoNLL-U columns.


def read_treebank(path: Path) -> Iterator[TreebankSentence]:
    text, words = "", []
    for line in [*read_lines(path), ""]:
        if line.startswith("# text = "):
            text = line.removeprefix("# text = ")
        elif line.partition("\t")[0].isdigit():
            words.append(line.split("\t"))
        elif not line and words:
            yield TreebankSentence(
                text or re.sub(r" (?=[.,:;!?)”])|(?<=[(„]) ", "", " ".join(word[1] for word in words)), words
            )
            text, words = "", []


@cache
def build_digits_by_lemma(language: str) -> dict[str, str]:
    """Map numeral lemmas to their digit forms.

    "One" and "first" are excluded, since writers spell out these article-like words.
    """
    if language == "hu":
        cardinals = {
            form: number
            for number in range(2, 1001)
            for form in (
                hungarian.verbalise_cardinal(number),
                hungarian.to_attributive(hungarian.verbalise_cardinal(number)),
            )
        }
        ordinals = {hungarian.verbalise_ordinal(number): number for number in range(2, 101)}
    else:
        cardinals = {czech.verbalise_cardinal(number): number for number in range(2, 101)}
        ordinals = {
            czech.verbalise_ordinal(number, czech.Form(czech.NOM, czech.INANIMATE)): number for number in range(2, 101)
        }
    return {word: str(number) for word, number in cardinals.items()} | {
        word: f"{number}." for word, number in ordinals.items()
    }


def generate_numeral_cases(sentence: TreebankSentence, language: str) -> Iterator[tuple[str, str]]:
    """Yield the text of `sentence` with one attributive numeral replaced by digits, and the original word."""
    digits_by_lemma = build_digits_by_lemma(language)
    for previous_word, word, next_word in zip(sentence.words, sentence.words[1:], sentence.words[2:], strict=False):
        form, lemma = word[1:3]
        is_single_numeral = (
            previous_word[3] != "NUM" and next_word[3] in ("NOUN", "ADJ") and sentence.text.count(form) == 1
        )
        if (
            lemma in digits_by_lemma
            and word[3] in ("NUM", "ADJ")
            and is_single_numeral
            and (language == "cs" or form in digits_by_lemma)
        ):
            yield sentence.text.replace(form, digits_by_lemma[lemma]), form.lower()


def has_expected_numeral(expected: str, spoken_text: str) -> bool:
    return not {expected, _ACCEPTED_VARIANTS.get(expected)}.isdisjoint(spoken_text.lower().split())


def verbalise_text(text: str, language: str) -> str:
    return " ".join(sentence.spoken for sentence in normalise(text, language))


def verbalise_with_num2words(text: str, language: str) -> str:
    from num2words import num2words

    return " ".join(re.findall(r"\w+", re.sub(r"\d{1,12}", lambda digits: num2words(digits[0], lang=language), text)))


def compute_sentence_f1(sentences: list[TreebankSentence], language: str) -> float:
    """Return the F1 of sentence spans. A span is correct if both its boundaries are."""
    correct_count = predicted_count = 0
    for paragraph in batched((sentence.text for sentence in sentences), SENTENCES_PER_PARAGRAPH):
        starts = accumulate((len(text) + 1 for text in paragraph), initial=0)
        spans = {span[:2] for span in split_sentences(" ".join(paragraph), language)}
        correct_count += len(spans & {(start, next_start - 1) for start, next_start in pairwise(starts)})
        predicted_count += len(spans)
    return 2 * correct_count / (predicted_count + len(sentences))


def generate_casing_cases(sentences: list[TreebankSentence], language: str) -> Iterator[tuple[str, bool, bool]]:
    """Yield each capitalised first word, whether it is a proper name, and whether it stays capitalised.

    Each sentence is normalised separately.
    """
    for sentence in sentences:
        first_word = next((word for word in sentence.words if word[3] != "PUNCT"), None)
        if first_word and first_word[1].istitle() and first_word[1].isalpha():
            yield (
                first_word[1],
                first_word[3] == "PROPN" or first_word[2][0].isupper(),
                verbalise_text(sentence.text, language)[:1].isupper(),
            )


def evaluate_treebank(language: str, path: Path) -> list[object]:
    sentences = list(read_treebank(path))
    cases = [case for sentence in sentences for case in generate_numeral_cases(sentence, language)]
    numeral_accuracies = [
        sum(has_expected_numeral(word, verbalise(text, language)) for text, word in cases) / len(cases)
        for verbalise in (verbalise_text, verbalise_with_num2words)
    ]
    casing_cases = [
        (is_name, is_capitalised) for _, is_name, is_capitalised in generate_casing_cases(sentences, language)
    ]
    correct_counts = [
        sum(is_name == is_capitalised for is_name, is_capitalised in casing_cases),
        sum(not is_name for is_name, _ in casing_cases),
    ]
    name = f"{path.parent.name}/{path.name}"
    return [
        name,
        len(cases),
        *numeral_accuracies,
        compute_sentence_f1(sentences, language),
        *(count / len(casing_cases) for count in correct_counts),
    ]


def evaluate_tagger(language: str, path: Path) -> list[object]:
    """Return the accuracy of parts of speech on words, and that of each feature on the words that have it."""
    verbaliser = get_verbaliser(language)
    assert verbaliser, f"{language} has no tagger."
    tagger = verbaliser.get_tagger()
    outcomes: list[list[bool]] = [[], [], [], []]
    for tokens in map(parse_tagged_tokens, read_blocks(read_lines(path), str(path))):
        forms = [token.form for token in tokens]
        for index, token in enumerate(tokens):
            if token.form.isalpha():
                window = get_window(forms, index)
                outcomes[0].append(tagger.tag_part_of_speech(window) == token.part_of_speech)
                expected_values = zip(*token.inflections, strict=True)
                for results, value, expected in zip(
                    outcomes[1:], tagger.tag_inflection(window), expected_values, strict=True
                ):
                    if expected[0] not in ("", UNSPECIFIED):
                        results.append(value in expected)
    return [
        f"{path.parent.name}/{path.name}",
        *(sum(results) / len(results) if results else "" for results in outcomes),
    ]


def build_vocabulary(texts: list[str], language: str, size: int) -> Vocabulary:
    """Build a vocabulary of `size` misspelt bigrams from `texts`. No entry matches, so only `size` affects timing."""
    pairs = dict.fromkeys(pair for text in texts for pair in pairwise(text.split()) if "".join(pair).isalpha())
    return Vocabulary(
        {
            f"{first_word} {second_word}qq": f"{first_word}_{second_word}"
            for first_word, second_word in islice(pairs, size)
        },
        language,
    )


def measure_throughput(language: str, path: Path) -> Iterator[list[object]]:
    texts = [row.text for row in read_rows(path)]
    batches = list(batch_by_length(texts, CHARACTERS_PER_BATCH))
    word_count = sum(len(text.split()) for text in texts)
    small_vocabulary, large_vocabulary = (build_vocabulary(texts, language, size) for size in (20, 200_000))
    normalise("Vláda má 2 koruny.", language)  # Loads the word tables.
    operations: list[tuple[str, Callable[[list[str]], Sized]]] = [
        ("tokenise", lambda batch: [tokenise(text, language) for text in batch]),
        ("split_sentences", lambda batch: [split_sentences(text, language) for text in batch]),
        ("normalise_texts", lambda batch: normalise_texts(batch, language)),
        ("verbalise_texts, 20 entries", lambda batch: verbalise_texts(batch, language, small_vocabulary)),
        ("verbalise_texts, 200,000 entries", lambda batch: verbalise_texts(batch, language, large_vocabulary)),
        ("num2words", lambda batch: [verbalise_with_num2words(text, language) for text in batch]),
    ]

    def process_batches(operation: Callable[[list[str]], Sized]) -> int:
        return sum(len(operation(batch)) for batch in batches)

    for name, operation in operations:
        yield [language, name, word_count / measure_cpu_seconds(partial(process_batches, operation))]


def main(arguments: list[str]) -> None:
    inputs = [(language, Path(path)) for language, _, path in (argument.partition(":") for argument in arguments)]
    print_table(
        ["Treebank", "Numerals", "Accuracy", "num2words", "Sentence F1", "Casing accuracy", "Lowercase baseline"],
        (evaluate_treebank(language, path) for language, path in inputs if ".conllu" in path.name),
    )
    print_table(
        ["Treebank", "Part of speech", "Case", "Gender", "Number"],
        (evaluate_tagger(language, path) for language, path in inputs if ".conllu" in path.name),
    )
    print_table(
        ["Language", "Operation", "Words per CPU-second"],
        (row for language, path in inputs if ".conllu" not in path.name for row in measure_throughput(language, path)),
    )


if __name__ == "__main__":
    main(sys.argv[1:])
