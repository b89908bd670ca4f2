"""The paper's baseline, which matches the unambiguous entities of the training data. Also used as the gazetteer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from newsmill.entities.tags import Document, Span, TaggedSentence, decode_spans

type Gazetteer = list[tuple[str, list[str]]]  # The class and tokens of each entity.


class BaselineTagger:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._kinds = {tuple(tokens): kind for kind, tokens in gazetteer}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for tokens in self._kinds:
            self._lengths[tokens[0]].add(len(tokens))

    def find_longest_matches(self, tokens: Sequence[str]) -> Iterator[Span]:
        match_end = 0
        for index, token in enumerate(tokens):
            if index >= match_end and token in self._lengths:
                for length in sorted(self._lengths[token], reverse=True):
                    if index + length <= len(tokens) and (
                        kind := self._kinds.get(tuple(tokens[index : index + length]))
                    ):
                        yield Span(index, match_end := index + length, kind)
                        break

    def find_spans(self, documents: Sequence[Document]) -> list[list[Span]]:
        return [list(self.find_longest_matches(tokens)) for document in documents for tokens in document]


def build_gazetteer(examples: Sequence[TaggedSentence], count_threshold: int = 0) -> Gazetteer:
    """Return the phrases tagged with one class over `count_threshold` times and in over 90% of occurrences."""
    entity_counts = Counter(
        (kind, tuple(tokens[start:end])) for tokens, tags in examples for start, end, kind in decode_spans(tags)
    )
    matcher = BaselineTagger([(kind, list(tokens)) for kind, tokens in entity_counts])
    phrase_counts = Counter(
        tuple(tokens[start:end]) for tokens, _ in examples for start, end, _ in matcher.find_longest_matches(tokens)
    )
    return [
        (kind, list(tokens))
        for (kind, tokens), count in entity_counts.items()
        if count > max(count_threshold, 0.9 * phrase_counts[tokens])
    ]
