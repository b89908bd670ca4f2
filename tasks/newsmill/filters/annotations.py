"""Applies the annotations of the sift stage to spoken text and lemmas, and counts what they remove."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from newsmill.filters.kinds import FilterKind
from newsmill.records import FilterAnnotation, Sentence, SpokenSentence


class FilterStatistics:
    """The number of sentences and words that each filter has removed."""

    def __init__(self, disabled_filters: Collection[FilterKind] = ()) -> None:
        self.disabled_filters = disabled_filters
        self.sentence_counts: defaultdict[str, int] = defaultdict(int)
        self.word_counts: defaultdict[str, int] = defaultdict(int)

    def record_removal(self, kind: str, sentence: str, remaining_text: str = "") -> None:
        """Count that the filter `kind` reduced `sentence` to `remaining_text`."""
        self.sentence_counts[kind] += 1
        if sentence:
            remaining_count = remaining_text.count(" ") + 1 if remaining_text else 0
            self.word_counts[kind] += max(sentence.count(" ") + 1 - remaining_count, 0)

    def apply_annotations(
        self, sentences: Sequence[SpokenSentence | Sentence], annotations: Sequence[FilterAnnotation]
    ) -> list[str]:
        """Return each sentence's spoken text after the enabled filters; a removed sentence becomes an empty string."""
        spoken_texts = [sentence.spoken for sentence in sentences]
        for annotation in annotations:
            if annotation.kind not in self.disabled_filters:
                self.record_removal(annotation.kind, spoken_texts[annotation.sentence_index], annotation.remaining_text)
                spoken_texts[annotation.sentence_index] = annotation.remaining_text
        return spoken_texts


@lru_cache(maxsize=10_000)
def _format_lemma(lemma: str) -> str:
    """Return `lemma` as one word ("1 000" becomes "1_000"), or an empty string for punctuation."""
    return "_".join(lemma.split()) if any(map(str.isalnum, lemma)) else ""


def _format_lemma_line(lemmas: Iterable[str]) -> str:
    return " ".join([word for lemma in lemmas if (word := lemma if lemma.isalnum() else _format_lemma(lemma))])


def format_written_lines(
    text: str, sentences: Sequence[Sentence], annotations: Iterable[FilterAnnotation]
) -> list[str]:
    """Return each sentence as `text` has it, with single spaces and without the tokens that `annotations` remove."""
    lines = [text[sentence.start : sentence.end] for sentence in sentences]
    for annotation in annotations:
        line, tokens = lines[annotation.sentence_index], sentences[annotation.sentence_index].tokens
        for token in tokens[: annotation.prefix_token_count]:
            line = line.partition(token)[2]
        for token in reversed(tokens[len(tokens) - annotation.suffix_token_count :]):
            line = line.rpartition(token)[0]
        lines[annotation.sentence_index] = line if annotation.remaining_text else ""
    return [" ".join(line.split()) for line in lines]


def format_lemma_lines(lemmas: Sequence[Sequence[str]], annotations: Iterable[FilterAnnotation]) -> list[str]:
    """Return one line of `lemmas` per sentence, without punctuation and the tokens that `annotations` remove."""
    sentences = list(lemmas)
    for annotation in annotations:
        sentence = sentences[annotation.sentence_index]
        start, end = annotation.prefix_token_count, len(sentence) - annotation.suffix_token_count
        sentences[annotation.sentence_index] = sentence[start:end] if annotation.remaining_text else ()
    return list(map(_format_lemma_line, sentences))
