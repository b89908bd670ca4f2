"""Reproduces the paper's Table 2 (training and test text variants) and Figure 2 (size of the statistics)."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from newsmill.errors import NewsmillError
from newsmill.metrics import Metrics
from newsmill.topics.examples import Example
from newsmill.topics.metrics import build_results, evaluate_results
from newsmill.topics.unigram import text_variants
from newsmill.topics.unigram.model import Statistics, UnigramModel

# Each column's training and test text variant.
COLUMNS = {
    "replaced": ("replaced", "replaced"),
    "lemma": ("lemma", "lemma"),
    "summary": ("summary", "summary"),
    "lemma/summary": ("lemma", "lemma summary"),
    "replaced/summary": ("replaced", "summary"),
}
_STATISTICS_HEADINGS = ("words", "words in articles", "words in topics")


@dataclass(frozen=True, slots=True)
class CollectionResult:
    """The field names are keys in the output of `evaluate topics --table --json`."""

    size: int
    results: dict[str, Metrics]
    statistics: dict[str, Statistics]


def split_train_test[T](articles: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
    """Split `articles` into the first 80% for training and the rest for testing, as in the paper."""
    if len(articles) < 10:
        raise NewsmillError(f"{len(articles)} labelled articles are too few to train and test on. Give ten or more.")
    split_index = len(articles) * 4 // 5
    return articles[:split_index], articles[split_index:]


def _extract_variant_terms(examples: Sequence[Example], language: str) -> dict[str, list[list[str]]]:
    terms_by_variant: dict[str, list[list[str]]] = {}
    for batch in batched(examples, 500):
        spoken_articles = text_variants.normalise_texts([example.text for example in batch], language)
        lemmas = text_variants.lemmatise_sentences(spoken_articles, language)
        batch_variants = {"replaced": spoken_articles, "lemma": lemmas}
        batch_variants |= {
            "summary": text_variants.summarise_articles(spoken_articles),
            "lemma summary": text_variants.summarise_articles(lemmas),
        }
        for variant, articles in batch_variants.items():
            terms_by_variant.setdefault(variant, []).extend(
                list(map(sys.intern, words)) for words in text_variants.flatten_sentences(articles)
            )
    return terms_by_variant


def run_experiment(examples: Sequence[Example], language: str, sizes: Sequence[int]) -> list[CollectionResult]:
    """Evaluate each column on the first `size` examples for each of `sizes`, capped at `len(examples)`."""
    sizes = sorted({min(size, len(examples)) for size in sizes})
    terms_by_variant, collections = _extract_variant_terms(examples[: sizes[-1]], language), []
    for size in sizes:
        training_indices, test_indices = split_train_test(range(size))
        models = {
            variant: UnigramModel.fit(
                ((terms_by_variant[variant][index], examples[index].topics) for index in training_indices),
                language,
                variant,
            )
            for variant in ("replaced", "lemma", "summary")
        }
        metrics = {}
        for column, (training_variant, test_variant) in COLUMNS.items():
            predictions = models[training_variant].rank_topics(
                [terms_by_variant[test_variant][index] for index in test_indices]
            )
            metrics[column] = evaluate_results(
                build_results(predictions, (examples[index] for index in test_indices))
            ).by_article
        collections.append(
            CollectionResult(size, metrics, {variant: model.statistics for variant, model in models.items()})
        )
    return collections


def format_experiment(collections: Sequence[CollectionResult]) -> Iterator[str]:
    yield "Results by training text/test text (the paper's Table 2)"
    yield f"{'articles':>8}   " + "".join(f"{column:>18}" for column in COLUMNS)
    for collection in collections:
        for size, name, field in ((f"{collection.size:,}", "P", "precision"), ("", "R", "recall"), ("", "F1", "f1")):
            yield f"{size:>8} {name:<2}" + "".join(
                f"{getattr(metrics, field):18.4f}" for metrics in collection.results.values()
            )
    yield ""
    yield "Lines of statistics (the paper's Figure 2)"
    yield f"{'articles':>8} {'text':<9}" + "".join(f"{heading:>19}" for heading in _STATISTICS_HEADINGS)
    for collection in collections:
        for variant, statistics in collection.statistics.items():
            chart_bar = "█" * round(20 * sum(statistics) / max(1, *map(sum, collections[-1].statistics.values())))
            yield (
                f"{collection.size:8,} {variant:<9}"
                + "".join(f"{count:19,}" for count in statistics)
                + f"  {chart_bar}"
            )
