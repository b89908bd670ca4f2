"""The starter model on the Czech Text Document Corpus: `python -m benchmarks.starter test.jsonl.gz`."""

import sys
import time
from collections import Counter
from itertools import batched
from pathlib import Path

from benchmarks.measure import measure_cpu_seconds, print_table
from newsmill.lemmas import get_shipped_lemmatiser
from newsmill.metrics import Metrics
from newsmill.topics.assignment import lemmatise_texts
from newsmill.topics.examples import LemmatisedArticle, read_examples
from newsmill.topics.starter.model import THRESHOLD, StarterModel
from newsmill.topics.taxonomy.tree import load_shipped_tree

# The agency's category codes by top category of the tree; model-labelled. Its other codes are genres and regions.
CATEGORIES = {
    "agriculture": "zem", "business": "efm", "crime": "zak", "culture": "kul", "disasters": "kat",
    "economy": "mak obo eko", "education": "sko", "environment": "ekl", "european-union": "eur",
    "finance": "fin bur bua buk bup", "health": "zdr", "industry": "aut che dre ene hut prm ptr sta str",
    "lifestyle": "spl", "media": "med", "motoring": "mot", "politics": "pol pod", "religion": "nab", "science": "vat",
    "sport": "spo fot hok", "technology": "pit tlk", "transport": "dpr", "travel": "tur", "weather": "met",
    "welfare": "sop", "work": "odb",
}  # fmt: skip
CATEGORY_BY_CODE = {code: key for key, codes in CATEGORIES.items() for code in codes.split()}


def read_articles(path: Path) -> tuple[list[LemmatisedArticle], list[set[str]]]:
    """Return the articles that have a category in the tree, and the expected top categories of each."""
    examples = [example for example in read_examples([path]) if example.topics & CATEGORY_BY_CODE.keys()]
    categories = [{CATEGORY_BY_CODE[code] for code in example.topics & CATEGORY_BY_CODE.keys()} for example in examples]
    return lemmatise_texts([example.text for example in examples], "cs"), categories


def main(path: Path) -> None:
    load_seconds = measure_cpu_seconds(load_shipped_tree)
    get_shipped_lemmatiser("cs")
    start_time = time.process_time()
    model = StarterModel(load_shipped_tree(), "cs")
    build_seconds = time.process_time() - start_time
    articles, expected_categories = read_articles(path)
    model.score_topics(articles[:1])  # Loads the compiled kernels.
    start_time = time.process_time()
    rankings = [ranking for batch in batched(articles, 500) for ranking in model.rank_topics(model.score_topics(batch))]
    ranking_seconds = time.process_time() - start_time

    correct_count = assigned_count = top_hit_count = 0
    for ranking, categories in zip(rankings, expected_categories, strict=True):
        assigned_keys = {
            assignment.topic for assignment in ranking if assignment.score >= THRESHOLD
        } & CATEGORIES.keys()
        assigned_count += len(assigned_keys)
        correct_count += len(assigned_keys & categories)
        top_hit_count += bool(ranking) and ranking[0].topic in categories
    category_counts = Counter(key for categories in expected_categories for key in categories)
    metrics = Metrics.from_counts(
        correct_count=correct_count, predicted_count=assigned_count, expected_count=category_counts.total()
    )
    rows = [
        ("Articles with a category in the tree", len(articles)),
        ("Best top category is right", top_hit_count / len(articles)),
        ("Always guessing the commonest category", max(category_counts.values()) / len(articles)),
        ("Precision of assigned top categories", metrics.precision),
        ("Recall of assigned top categories", metrics.recall),
        ("Articles a CPU-second, from lemmas", len(articles) / ranking_seconds),
        ("Loading the tree, ms", load_seconds * 1000),
        ("Building the model, ms", build_seconds * 1000),
    ]
    print_table(("Measure", "Value"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
