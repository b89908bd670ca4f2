"""Quality and speed of the summarisers compared with sumy's LexRank, and the latency of a digest.

python -m benchmarks.summaries --extracts extracts.jsonl --articles news.jsonl --digest 2024-06-01 2024-06-30
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from itertools import batched, islice, pairwise
from pathlib import Path
from statistics import mean, stdev

from benchmarks.measure import print_table
from newsmill.formats.jsonlines import read_rows
from newsmill.lemmas import get_shipped_lemmatiser
from newsmill.normalise import split_sentences
from newsmill.summaries.texts import summarise_texts

type Summariser = Callable[[Sequence[str]], list[list[str]]]
_WORD = re.compile(r"\w+")


class _Tokenizer:
    """Replaces sumy's tokeniser, which requires an NLTK download."""

    to_words = staticmethod(_WORD.findall)


def _split_text(text: str, language: str) -> list[str]:
    return [text[start:end] for start, end, _ in split_sentences(text, language)]


def _summarise_with_sumy(texts: Sequence[str], language: str) -> list[list[str]]:
    from sumy.models import dom
    from sumy.summarizers.lex_rank import LexRankSummarizer

    paragraphs = (
        dom.Paragraph([dom.Sentence(sentence, _Tokenizer) for sentence in _split_text(text, language)])
        for text in texts
    )
    return [list(map(str, LexRankSummarizer()(dom.ObjectDocumentModel([paragraph]), 5))) for paragraph in paragraphs]


def build_summarisers(language: str) -> dict[str, Summariser]:
    newsmill_summarisers = {
        name: partial(summarise_texts, language=language, method=name) for name in ("news", "lexrank", "tfidf")
    }
    return {
        "first five sentences": lambda texts: [_split_text(text, language)[:5] for text in texts],
        **newsmill_summarisers,
        "sumy's LexRank": partial(_summarise_with_sumy, language=language),
    }


def compute_rouge_2(summary: Sequence[str], extract: Sequence[str]) -> float:
    summary_bigrams, reference_bigrams = (
        Counter(pairwise(_WORD.findall(" ".join(sentences).lower()))) for sentences in (summary, extract)
    )
    return (
        2 * (summary_bigrams & reference_bigrams).total() / max(summary_bigrams.total() + reference_bigrams.total(), 1)
    )


def benchmark_quality(path: Path, language: str) -> None:
    rows = list(read_rows(path))
    scores = {
        name: [
            mean(compute_rouge_2(summary, extract) for extract in row.get("summaries"))
            for summary, row in zip(summarise([row.text for row in rows]), rows, strict=True)
        ]
        for name, summarise in build_summarisers(language).items()
    }
    table = []
    for name, method_scores in scores.items():
        gains = [
            score - baseline_score
            for score, baseline_score in zip(method_scores, scores["first five sentences"], strict=True)
        ]
        table.append([name, mean(method_scores), mean(gains), stdev(gains) / len(gains) ** 0.5])
    print_table(["Method", "ROUGE-2", "Above the first five", "Standard error of that"], table)


def benchmark_speed(path: Path, language: str) -> None:
    texts = [row.text for row in islice(read_rows(path), 4000)]
    table = []
    for name, summarise in islice(build_summarisers(language).items(), 1, None):
        get_shipped_lemmatiser.cache_clear()  # No method may benefit from a cache that another has warmed.
        summarise(texts[:1])
        start_time = time.process_time()
        for batch in batched(texts, 200):
            summarise(batch)
        table.append([name, len(texts) / (time.process_time() - start_time)])
    print_table(["Method", "Articles a CPU-second"], table)


def benchmark_digest(since: date, until: date, topic: str | None) -> None:
    from newsmill.jobs.corpus.digests import MAX_DIGEST_ARTICLES, build_digest
    from newsmill.local.services import open_corpus

    table = []
    with open_corpus() as db:
        for max_articles in (MAX_DIGEST_ARTICLES, 10_000, 1_000, 500):
            start = time.perf_counter()
            digest = build_digest(db, since, until, topic, max_articles=max_articles)
            table.append([digest.article_count, time.perf_counter() - start])
    print_table(["Articles read", "Seconds"], table)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", default="cs")
    parser.add_argument("--extracts", type=Path, help="JSON lines with `text` and `summaries`, lists of sentences")
    parser.add_argument("--articles", type=Path, help="JSON lines with `text`")
    parser.add_argument("--digest", nargs=2, type=date.fromisoformat, metavar="DATE", help="a period of the corpus")
    parser.add_argument("--topic")
    arguments = parser.parse_args(argv)
    if arguments.extracts:
        benchmark_quality(arguments.extracts, arguments.lang)
    if arguments.articles:
        benchmark_speed(arguments.articles, arguments.lang)
    if arguments.digest:
        since, until = arguments.digest
        benchmark_digest(since, until, arguments.topic)


if __name__ == "__main__":
    main()
