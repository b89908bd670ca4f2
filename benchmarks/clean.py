"""Compare the cleaner with trafilatura: `python -m benchmarks.clean DIRECTORY...`.

Each directory is one data set of annotated pages, in the format of docs/models/cleaner.md. Each page is cleaned by a
model that was trained without its site.
"""

import sys
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import mean

import trafilatura
from selectolax.lexbor import LexborHTMLParser
from trafilatura.settings import Document

from benchmarks.measure import measure_cpu_seconds, print_table
from newsmill.clean import clean
from newsmill.clean.extraction import extract_article
from newsmill.clean.model import CleanerModel
from newsmill.clean.training.examples import Annotation, build_ngrams, get_site_name, read_annotated_pages, split_words
from newsmill.clean.training.trainer import build_examples, train_cleaner
from newsmill.collect.archives.reader import read_pages
from newsmill.formats.encodings import decode_markup
from newsmill.metrics import Metrics
from newsmill.records import Article, Page, Rejected

FOLD_COUNT = 5
EMPTY_ARTICLE = Article("", "", "")
type Results = list[tuple[Article, Annotation]]


def train_models_by_site(annotated_pages: list[tuple[Page, Annotation]]) -> dict[str, CleanerModel]:
    """Return for each site a model trained without it. Sites are assigned round-robin by size to balance the folds."""
    sites = [site for site, _ in Counter(get_site_name(page.url) for page, _ in annotated_pages).most_common()]
    examples = build_examples(annotated_pages)
    models: dict[str, CleanerModel] = {}
    for fold in range(FOLD_COUNT):
        test_sites = set(sites[fold::FOLD_COUNT])
        model = train_cleaner([example for example in examples if example.site not in test_sites])
        models |= dict.fromkeys(test_sites, model)
    return models


def extract_with_newsmill(page: Page, models: dict[str, CleanerModel]) -> Article:
    result = extract_article(page, models[get_site_name(page.url)])
    return EMPTY_ARTICLE if isinstance(result, Rejected) else result


def is_accepted_without_metadata(page: Page, models: dict[str, CleanerModel]) -> bool:
    """Return whether `page` is accepted without its meta tags and JSON-LD, at a URL that indicates nothing."""
    tree = LexborHTMLParser(decode_markup(page.body, page.content_type))
    for node in tree.css('meta, script[type="application/ld+json"]'):
        node.decompose()
    stripped_page = Page("https://news.example/?p=7", page.fetched_at, "text/html", (tree.html or "").encode())
    return isinstance(extract_article(stripped_page, models[get_site_name(page.url)]), Article)


def extract_with_trafilatura(page: Page) -> Article:
    document = trafilatura.bare_extraction(page.body, url=page.url, with_metadata=True, include_comments=False)
    if not isinstance(document, Document) or not document.text:
        return EMPTY_ARTICLE
    keywords = tuple(filter(None, map(str.strip, ",".join(document.tags or []).split(","))))
    return Article(document.title or "", document.text, "", document.date, keywords=keywords)


def compute_ngram_f1(results: Results) -> float:
    """Return the F1 of the mean precision and mean recall of each page's word 4-grams."""
    precisions, recalls = [], []
    for article, annotation in results:
        predicted_ngrams = Counter(build_ngrams(split_words(article.text), 4))
        expected_ngrams = Counter(build_ngrams(split_words(annotation["text"]), 4))
        metrics = Metrics.from_counts(
            correct_count=(predicted_ngrams & expected_ngrams).total(),
            predicted_count=predicted_ngrams.total(),
            expected_count=expected_ngrams.total(),
        )
        precisions.append(metrics.precision)
        recalls.append(metrics.recall)
    return Metrics.from_precision_recall(mean(precisions), mean(recalls)).f1


def compute_snippet_f1(results: Results) -> float:
    """Return the F1 of the annotated snippets that the extracted texts must and must not contain."""
    match_counts: Counter[str] = Counter()
    for article, annotation in results:
        text = " ".join(split_words(article.text))
        for key in ("must_contain", "must_not_contain"):
            snippets = (" ".join(split_words(snippet)) for snippet in annotation[key])
            match_counts[key] += sum(snippet in text for snippet in snippets if snippet)
    return Metrics.from_counts(
        correct_count=match_counts["must_contain"],
        predicted_count=match_counts.total(),
        expected_count=sum(len(annotation["must_contain"]) for _, annotation in results),
    ).f1


def compute_keyword_f1(predicted_keywords: Iterable[str], expected_keywords: Iterable[str]) -> float:
    predicted_set, expected_set = set(map(str.lower, predicted_keywords)), set(map(str.lower, expected_keywords))
    return Metrics.from_counts(
        correct_count=len(predicted_set & expected_set),
        predicted_count=len(predicted_set),
        expected_count=len(expected_set),
    ).f1


def compute_scores(results: Results) -> dict[str, float]:
    acceptance_rate = float(mean(article is not EMPTY_ARTICLE for article, _ in results))
    first_annotation = results[0][1]
    if first_annotation.get("is_article") is False:
        return {"rejected": 1 - acceptance_rate}
    field_scores: dict[str, list[float]] = {"title": [], "date": [], "keywords": []}
    for article, annotation in results:
        if annotation.get("title"):
            field_scores["title"].append(split_words(article.title) == split_words(annotation["title"]))
        if annotation.get("published"):
            field_scores["date"].append((article.published or "")[:10] == annotation["published"])
        if annotation.get("keywords"):
            field_scores["keywords"].append(compute_keyword_f1(article.keywords, annotation["keywords"]))
    text_f1 = compute_ngram_f1(results) if "text" in first_annotation else compute_snippet_f1(results)
    mean_scores = {field: float(mean(scores)) for field, scores in field_scores.items() if scores}
    return {"text": text_f1, "kept": acceptance_rate} | mean_scores


def main(directories: list[Path]) -> None:
    datasets = {directory.name: list(read_annotated_pages(directory, read_pages)) for directory in directories}
    annotated_pages = [pair for dataset in datasets.values() for pair in dataset]
    models = train_models_by_site(annotated_pages)
    pages = [page for page, _ in annotated_pages]
    baseline_articles: dict[Page, Article] = {}
    baseline_seconds = measure_cpu_seconds(
        lambda: baseline_articles.update((page, extract_with_trafilatura(page)) for page in pages)
    )
    rows = []
    for name, dataset in datasets.items():
        scores = compute_scores([(extract_with_newsmill(page, models), annotation) for page, annotation in dataset])
        baseline_scores = compute_scores([(baseline_articles[page], annotation) for page, annotation in dataset])
        rows += [(name, metric, score, baseline_scores[metric]) for metric, score in scores.items()]
    print_table(["Set", "Figure", "newsmill", "trafilatura"], rows)
    acceptance_rates = [
        (name, float(mean(is_accepted_without_metadata(page, models) for page, _ in dataset)))
        for name, dataset in datasets.items()
    ]
    print_table(["Set", "Kept without metadata"], acceptance_rates)
    clean(pages[0])  # Loads the model, which is excluded from the timing.
    seconds = measure_cpu_seconds(partial(list, map(clean, pages)))
    speeds = [len(pages) / seconds, len(pages) / baseline_seconds, baseline_seconds / seconds]
    print_table(["newsmill, pages a CPU-second", "trafilatura", "Ratio"], [speeds])


if __name__ == "__main__":
    main(sorted(map(Path, sys.argv[1:])))
