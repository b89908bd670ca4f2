"""Measure the perplexity of adapted language models, and the cost of building large ones beside KenLM's lmplz.

python -m benchmarks.lm TRAIN.jsonl --pairs DIRECTORY
python -m benchmarks.lm TRAIN.jsonl --sample SAMPLE.txt --words 5000000 50000000 [--lmplz PATH]

DIRECTORY holds NAME.sample.txt and NAME.test.txt for each domain. Measuring perplexity needs the `dev` extra.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import batched, pairwise
from pathlib import Path

import numpy as np

from benchmarks.corpus import Corpus, open_temporary_corpus, to_articles
from benchmarks.measure import measure_command, print_table
from newsmill.export.casing import Case
from newsmill.formats.jsonlines import read_rows
from newsmill.formats.text_files import read_lines
from newsmill.jobs.engine.runner import run_stage
from newsmill.jobs.export.language_model import build_language_model
from newsmill.jobs.export.samples import Sample
from newsmill.jobs.export.selection import SelectionRequest
from newsmill.jobs.pipeline import list_downstream_stages
from newsmill.lm.options import ModelOptions
from newsmill.normalise import normalise
from newsmill.records import FILTER_ANNOTATIONS, SENTENCES, Article, Sentence
from newsmill.store import layers, work_queue
from newsmill.store.connection import execute_sql

type TableRow = tuple[object, ...]

_SENTENCES_PER_ARTICLE, _WORDS_PER_BATCH = 16, 500_000
_MEAN_RUN_WORDS, _NEW_WORD_SHARE = 3, 0.03


def generate_sentences(words: Sequence[str], lengths: Sequence[int], rng: np.random.Generator) -> list[str]:
    """Return sentences made of short runs of `words`, some with a numbered suffix so that the vocabulary grows."""
    positions = np.arange(_WORDS_PER_BATCH)
    run_starts = np.maximum.accumulate(positions * (rng.random(_WORDS_PER_BATCH) < 1 / _MEAN_RUN_WORDS))
    sources = (rng.integers(len(words), size=_WORDS_PER_BATCH)[run_starts] + positions - run_starts) % len(words)
    tokens = [words[source] for source in sources.tolist()]
    for position in np.flatnonzero(rng.random(_WORDS_PER_BATCH) < _NEW_WORD_SHARE).tolist():
        tokens[position] += str(rng.zipf(1.3))
    ends = rng.choice(lengths, _WORDS_PER_BATCH).cumsum()
    return [" ".join(tokens[start:end]) for start, end in pairwise([0, *ends[ends < _WORDS_PER_BATCH].tolist()])]


def add_spoken_articles(corpus: Corpus, sentences: Sequence[str]) -> None:
    """Store `sentences` as finished articles, with only the layers that an export of text reads."""
    batches = list(batched(sentences, _SENTENCES_PER_ARTICLE))
    page_ids = corpus.add_articles([Article("", "", "cs")] * len(batches), SENTENCES.stage)
    sentence_lists = [[Sentence(0, 0, line.split(), line) for line in lines] for lines in batches]
    layers.save_layers(corpus.db, SENTENCES.stage, "1", dict(zip(page_ids, sentence_lists, strict=True)))
    layers.save_layers(corpus.db, FILTER_ANNOTATIONS.stage, "1", {page_id: [] for page_id in page_ids})
    work_queue.dequeue_pages(corpus.db, [SENTENCES.stage], page_ids)
    corpus.db.commit()


def measure_costs(
    corpus: Corpus, articles: Sequence[Article], arguments: argparse.Namespace, directory: Path
) -> Iterator[TableRow]:
    lines = [line for article in articles for sentence in normalise(article.text, "cs") if (line := sentence.spoken)]
    words, rng = Case.LOWER.convert_text(" ".join(lines)).split(), np.random.default_rng(0)
    lengths, word_count = [length for line in lines if (length := len(line.split())) > 5], 0
    newsmill, output_directory = Path(sys.executable).with_name("newsmill"), directory / "out"
    common_options = ["--lang", "cs", "--out", str(output_directory)]
    for target_count in arguments.words:
        while word_count < target_count:
            add_spoken_articles(corpus, generate_sentences(words, lengths, rng))
            word_count += _WORDS_PER_BATCH
        execute_sql(corpus.db, "ANALYZE")
        corpus.db.commit()
        for command in arguments.commands:
            sample_argument = [arguments.sample] if command.endswith("--like") else []
            shutil.rmtree(output_directory, ignore_errors=True)
            cost = measure_command([newsmill, *command.split(), *sample_argument, *common_options])
            yield word_count, command, *cost, sum(path.stat().st_size for path in output_directory.iterdir()) // 10**6
        if arguments.lmplz:
            shutil.rmtree(output_directory, ignore_errors=True)
            subprocess.run([newsmill, "export", *common_options], check=True, stdout=subprocess.DEVNULL)
            files = ["--text", output_directory / "corpus.txt", "--arpa", arpa_path := output_directory / "lm.arpa"]
            cost = measure_command(
                [arguments.lmplz, "-o", "4", "-S", "1500M", "-T", directory, "--discount_fallback", *files]
            )
            yield word_count, "lmplz -o 4 -S 1500M", *cost, arpa_path.stat().st_size // 10**6


def measure_perplexities(corpus: Corpus, pair_directory: Path, directory: Path) -> Iterator[TableRow]:
    """Yield each domain's test perplexity under several models, on the words that the corpus has."""
    import kenlm

    def load_model(request: SelectionRequest, options: ModelOptions) -> kenlm.Model:
        shutil.rmtree(directory / "out", ignore_errors=True)
        build_language_model(corpus.db, directory / "out", request, options)
        return kenlm.Model(str(directory / "out/lm.arpa"))

    plain_model = load_model(SelectionRequest("cs"), ModelOptions())
    for sample_path in sorted(pair_directory.glob("*.sample.txt")):
        name = sample_path.name.removesuffix(".sample.txt")
        test_sample = Sample.read(corpus.db, pair_directory / f"{name}.test.txt", "cs")
        lines = [Case.LOWER.convert_text(line) for line in test_sample.normalise_sentences(corpus.db)[0]]
        is_known = [not is_oov for line in lines for _, _, is_oov in plain_model.full_scores(line)]
        request = SelectionRequest("cs", sample_path=sample_path)
        models = [
            plain_model,
            load_model(request, ModelOptions()),
            load_model(request, ModelOptions(max_ngrams=500_000)),
        ]
        scores = np.array([[score for line in lines for score, _, _ in model.full_scores(line)] for model in models])
        sample_word_count = sum(len(line.split()) for line in read_lines(sample_path))
        yield name, sample_word_count, *(10 ** -scores[:, is_known].mean(axis=1)).tolist()


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("--pairs", type=Path, help="Measure perplexities on these domains, without timing.")
    parser.add_argument("--sample", type=Path, help="The argument of the commands that end in --like.")
    parser.add_argument("--words", type=int, nargs="+", default=[5_000_000], help="Corpus sizes, ascending.")
    parser.add_argument("--commands", nargs="+", default=["lm", "lm --like", "export --like"])
    parser.add_argument("--lmplz", type=Path)
    arguments = parser.parse_args(argv)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    articles = to_articles(read_rows(arguments.train), "cs")
    with open_temporary_corpus() as corpus, tempfile.TemporaryDirectory() as directory:
        if not arguments.pairs:
            header = ["words", "command", "CPU-seconds", "peak MB", "output MB"]
            print_table(header, measure_costs(corpus, articles, arguments, Path(directory)))
            return
        corpus.add_articles(articles, "normalise")
        for stage in list_downstream_stages("clean"):
            run_stage(stage)
        header = ["domain", "sample words", "lm", "lm --like", "with --max-ngrams 500000"]
        print_table(header, measure_perplexities(corpus, arguments.pairs, Path(directory)))


if __name__ == "__main__":
    main()
