"""Deduplication: accuracy against brute force, and CPU time as the corpus grows.

python -m benchmarks.duplicates ARTICLES.jsonl... [--sizes 20000 200000] [--copies 2000 20000]
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np
from datasketch import MinHash, MinHashLSH
from scipy import sparse
from sqlalchemy import func, select

from benchmarks.corpus import generate_synthetic_articles, open_temporary_corpus, to_articles
from benchmarks.measure import measure_cpu_seconds, print_table
from newsmill.formats.jsonlines import read_rows
from newsmill.jobs.engine.runner import run_stage
from newsmill.records import Article
from newsmill.store.tables import duplicates

STAGE = "deduplicate"
TIMED_ARTICLE_COUNT = 10_000  # Only the last articles before each corpus size are timed.
MIN_CONTAINMENT = 0.8
type TableRow = tuple[object, ...]


def extract_shingles(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    return {" ".join(words[index : index + 5]) for index in range(len(words) - 4)}


def find_true_pairs(shingle_sets: Sequence[set[str]]) -> list[tuple[int, int]]:
    """Return the index pairs in which the longer text has at least `MIN_CONTAINMENT` of the shorter one's shingles."""
    sizes = np.array([len(shingles) for shingles in shingle_sets])
    _, columns = np.unique([hash(shingle) for shingles in shingle_sets for shingle in shingles], return_inverse=True)
    matrix = sparse.csr_matrix((np.ones(len(columns), np.int32), columns, np.r_[0, sizes.cumsum()]))
    overlaps = sparse.triu(matrix @ matrix.T, 1).tocoo()
    is_duplicate = overlaps.data >= MIN_CONTAINMENT * np.minimum(sizes[overlaps.row], sizes[overlaps.col])
    return list(zip(overlaps.row[is_duplicate].tolist(), overlaps.col[is_duplicate].tolist(), strict=True))


def run_datasketch(articles: Sequence[Article], threshold: float, originals: dict[int, int]) -> None:
    """Fill `originals` using datasketch's in-memory index, longest article first, with the same containment check."""
    shingle_sets = [extract_shingles(article.text) for article in articles]
    lsh_index, empty_signature = MinHashLSH(threshold=threshold, num_perm=128), MinHash(128)
    for index, shingles in sorted(enumerate(shingle_sets), key=lambda item: -len(item[1])):
        if not shingles:
            continue
        signature = empty_signature.copy()
        signature.update_batch([shingle.encode() for shingle in shingles])
        parents = [
            candidate
            for candidate in lsh_index.query(signature)
            if len(shingles & shingle_sets[candidate]) >= MIN_CONTAINMENT * len(shingles)
        ]
        if parents:
            parent = max(parents, key=lambda candidate: (len(shingle_sets[candidate]), -candidate))
            originals[index] = originals.get(parent, parent)
        lsh_index.insert(index, signature)


def measure_accuracy(articles: Sequence[Article], thresholds: Sequence[float]) -> Iterator[TableRow]:
    shingle_sets = [extract_shingles(article.text) for article in articles]
    pairs = find_true_pairs(shingle_sets)

    def build_row(name: str, originals: dict[int, int], seconds: float) -> TableRow:
        removal_recall = np.mean([left in originals or right in originals for left, right in pairs])
        grouping_recall = np.mean([originals.get(left, left) == originals.get(right, right) for left, right in pairs])
        containments = np.array(
            [
                len(shingle_sets[duplicate] & shingle_sets[original]) / len(shingle_sets[duplicate])
                for duplicate, original in originals.items()
                if shingle_sets[duplicate]
            ]
        )
        return (
            name,
            len(pairs),
            removal_recall,
            grouping_recall,
            len(originals),
            int((containments < MIN_CONTAINMENT).sum()),
            containments.min(),
            1000 * seconds / len(articles),
        )

    with open_temporary_corpus() as corpus:
        indices = {page_id: index for index, page_id in enumerate(corpus.add_articles(articles, STAGE))}
        seconds = corpus.measure_cpu_seconds(partial(run_stage, STAGE))
        originals = {indices[row.page_id]: indices[row.original_id] for row in corpus.db.execute(select(duplicates))}
        yield build_row("newsmill", originals, seconds)
    for threshold in thresholds:
        originals = {}
        seconds = measure_cpu_seconds(partial(run_datasketch, articles, threshold, originals))
        yield build_row(f"datasketch, Jaccard {threshold}", originals, seconds)


def measure_scaling(name: str, articles: Iterator[Article], sizes: Sequence[int]) -> Iterator[TableRow]:
    with open_temporary_corpus() as corpus:
        for size in sizes:
            corpus.add_articles(islice(articles, max(size - corpus.article_count - TIMED_ARTICLE_COUNT, 0)), STAGE)
            run_stage(STAGE)
            timed_count = len(corpus.add_articles(islice(articles, size - corpus.article_count), STAGE))
            seconds = corpus.measure_cpu_seconds(partial(run_stage, STAGE))
            duplicate_count = corpus.db.scalar(select(func.count()).select_from(duplicates))
            yield name, size, duplicate_count, 1000 * seconds / timed_count


def measure_workloads(
    articles: Sequence[Article], sizes: Sequence[int], worst_case_sizes: Sequence[int]
) -> Iterator[TableRow]:
    text = next(generate_synthetic_articles(articles[::2])).text
    footer = text.partition("\n")[0]
    near_duplicates = (Article("", f"{text} {number}", "cs") for number in count())
    footer_articles = (
        Article("", f"{article.text}\n{footer}", "cs") for article in generate_synthetic_articles(articles)
    )
    yield from measure_scaling("different", generate_synthetic_articles(articles), sizes)
    yield from measure_scaling("one text, numbered", near_duplicates, worst_case_sizes)
    yield from measure_scaling("one footer", footer_articles, worst_case_sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--sizes", type=int, nargs="*", default=[20_000, 100_000, 200_000])
    parser.add_argument("--copies", type=int, nargs="*", default=[2_000, 10_000], help="Sizes of the worst cases.")
    parser.add_argument("--thresholds", type=float, nargs="*", default=[0.3], help="datasketch's Jaccard thresholds.")
    options = parser.parse_args()
    articles = to_articles((row for path in options.files for row in read_rows(path)), "cs")
    header = ["", "pairs", "not both kept", "in one group", "duplicates", "under 0.8", "minimum", "CPU ms an article"]
    print_table(header, measure_accuracy(articles, options.thresholds))
    header = ["articles", "up to", "duplicates", "CPU ms an article"]
    print_table(header, measure_workloads(articles, options.sizes, options.copies))


if __name__ == "__main__":
    main()
