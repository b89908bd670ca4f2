"""The measurements in docs/benchmarks/entities.md. A corpus is a directory with train.conll.gz and test.conll.gz."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer

from benchmarks.measure import measure_cpu_seconds, print_table
from newsmill.entities import MODELS_DIRECTORY
from newsmill.entities.corpora import read_tagged_sentences, read_tokens
from newsmill.entities.crf.features import encode_tokens
from newsmill.entities.crf.tagger import Labeller
from newsmill.entities.hashing import encode_words
from newsmill.entities.metrics import ALL_CLASSES, evaluate_spans, evaluate_tagger
from newsmill.entities.streams import tag_conll, tag_text
from newsmill.entities.taggers import build_tagger, get_shipped_tagger, train_model
from newsmill.entities.tags import TaggedSentence, Tagger, decode_spans
from newsmill.formats.conllu import read_blocks
from newsmill.formats.model_file import read_model
from newsmill.formats.text_files import read_lines

app = typer.Typer()
FEATURE_COUNTS = (20, 60, 135, None)


@cache
def read_split(corpus: Path, split_name: str) -> list[TaggedSentence]:
    return read_tagged_sentences([corpus / f"{split_name}.conll.gz"])


def compute_f1_scores(tagger: Tagger, corpus: Path) -> list[float]:
    """Return the term-level and phrase-level F1 of `tagger` on the test split of `corpus`."""
    return [scores[ALL_CLASSES].f1 for scores in evaluate_tagger(tagger, read_split(corpus, "test")).values()]


@app.command("accuracy")
def measure_accuracy(corpora: list[Path]) -> None:
    """Train the default model on each corpus and test on all of the same language, which prefixes their names."""
    rows = []
    for corpus in corpora:
        language, models = corpus.name[:2], []
        seconds = measure_cpu_seconds(lambda: models.append(train_model(read_split(corpus, "train"), language)))  # noqa: B023
        test_corpora = [test_corpus for test_corpus in corpora if test_corpus.name[:2] == language]
        rows += [
            [corpus.name, seconds, test_corpus.name, *compute_f1_scores(build_tagger(models[0]), test_corpus)]
            for test_corpus in test_corpora
        ]
    print_table(["Trained on", "CPU-seconds", "Tested on", "Term F1", "Phrase F1"], rows)


@app.command("czech")
def evaluate_czech_model(path: Path) -> None:
    """Test the shipped Czech model on JSON lines with `text` and `entities`, as `newsmill entities` prints them.

    MISC, and names that start inside an expected MISC, are ignored.
    """
    articles = [json.loads(line) for line in read_lines(path)]
    with TemporaryDirectory() as directory:
        (text_path := Path(directory, "lines.txt")).write_text("".join(row["text"] + "\n" for row in articles), "utf-8")
        results: list[Any] = list(tag_text(get_shipped_tagger("cs"), text_path, "cs"))
    ignored_offsets = {
        (index, offset)
        for index, row in enumerate(articles)
        for entity in row["entities"]
        if entity["kind"] == "MISC"
        for offset in range(entity["start"], entity["end"])
    }
    expected, predicted = (
        {
            (index, entity["start"], entity["end"], entity["kind"]): entity["base"].lower()
            for index, row in enumerate(rows)
            for entity in row["entities"]
            if (index, entity["start"]) not in ignored_offsets
        }
        for rows in (articles, results)
    )
    table = []
    for kinds in (["PER"], ["LOC"], ["ORG"], ["PER", "LOC", "ORG"]):
        matches = [predicted[span] == expected[span] for span in predicted.keys() & expected if span[-1] in kinds]
        span_count = sum(span[-1] in kinds for span in (*predicted, *expected))
        table.append([" ".join(kinds), 2 * len(matches) / span_count, sum(matches) / len(matches)])
    print_table(["Classes", "Phrase F1", "Correct base forms"], table)


@app.command("shipped")
def evaluate_shipped_models(pos_path: Path, corpora: list[Path]) -> None:
    """Test the shipped models on a CoNLL-U file and on Hungarian corpora."""
    print_table(
        ["Tested on", "Term F1", "Phrase F1"],
        ([corpus.name, *compute_f1_scores(get_shipped_tagger("hu"), corpus)] for corpus in corpora),
    )
    blocks = list(read_blocks(read_lines(pos_path), str(pos_path)))
    tagger = Labeller(read_model(MODELS_DIRECTORY / "hu-pos.model").arrays)
    tokens = encode_tokens([block.forms for block in blocks])
    labels = tagger.decode_labels(tagger.compute_scores(tokens, encode_words(tokens.words)), tokens)
    words = (word for block in blocks for word in block.words)
    correct_count = sum(tagger.labels[label] == word[3] for label, word in zip(labels, words, strict=True))
    print(f"Part-of-speech accuracy: {correct_count / len(labels):.3f}")


@app.command("paper")
def reproduce_paper(corpus: Path, plot: Path = Path("docs/benchmarks/entities-features.svg")) -> None:
    """Repeat the paper's experiment and its Figure 2."""
    from matplotlib.figure import Figure

    training_sentences, figure = read_split(corpus, "train"), Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "Features, best first by chi-squared", "ylabel": "F1"})
    rows = [
        ["baseline", "", *compute_f1_scores(build_tagger(train_model(training_sentences, "hu", "baseline")), corpus)]
    ]
    for method_index, method in enumerate(("tree", "mlp", "svm")):
        models = [train_model(training_sentences, "hu", method, feature_count) for feature_count in FEATURE_COUNTS]
        method_rows = [
            [method, len(model.meta["attributes"]), *compute_f1_scores(build_tagger(model), corpus)] for model in models
        ]
        _, feature_counts, term_f1_scores, phrase_f1_scores = zip(*method_rows, strict=True)
        axes.plot(feature_counts, term_f1_scores, f"C{method_index}o--", label=f"{method}, by term")
        axes.plot(feature_counts, phrase_f1_scores, f"C{method_index}o-", label=f"{method}, by phrase")
        rows += method_rows
    axes.legend()
    figure.savefig(plot, metadata={"Date": None})
    print_table(["Learner", "Features", "Term F1", "Phrase F1"], rows)


@cache
def _extract_window_features(word: str, offset: int) -> list[str]:
    """Return the CRFsuite features of `word` at window position `offset`. Distant positions have fewer."""
    lower_word = word.lower()
    features = {"lower": lower_word, "case": (word.istitle(), word.isupper(), word.isalpha(), word.isdigit())}
    for size in {0: range(1, 6), 1: (3,), 2: ()}[abs(offset)]:
        features |= {f"start{size}": lower_word[:size], f"end{size}": lower_word[-size:]}
    if offset == 0 and word != lower_word:
        features |= {"gram " + "".join(trigram): "" for trigram in zip(word, word[1:], word[2:], strict=False)}
    return [f"{offset} {name} {value}" for name, value in features.items()]


def extract_crfsuite_features(tokens: Sequence[str]) -> list[list[str]]:
    token_count = len(tokens)
    return [
        [
            feature
            for neighbour in range(max(0, index - 2), min(token_count, index + 3))
            for feature in _extract_window_features(tokens[neighbour], neighbour - index)
        ]
        for index in range(token_count)
    ]


@app.command("speed")
def measure_speed(corpus: Path, timing_path: Path) -> None:
    """Train the default model and CRFsuite on a Hungarian corpus, and time both on another CoNLL file."""
    import pycrfsuite

    trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 0.05, "max_iterations": 80}, verbose=False)
    for tokens, tags in read_split(corpus, "train"):
        trainer.append(extract_crfsuite_features(tokens), tags)
    crfsuite_tagger, newsmill_tagger = pycrfsuite.Tagger(), build_tagger(train_model(read_split(corpus, "train"), "hu"))
    with TemporaryDirectory() as directory:
        trainer.train(f"{directory}/model")
        crfsuite_tagger.open(f"{directory}/model")
    test_sentences, token_count = read_split(corpus, "test"), sum(map(len, read_tokens(timing_path)))

    def tag_with_crfsuite(tokens: Sequence[str]) -> list[str]:
        tags: list[str] = crfsuite_tagger.tag(extract_crfsuite_features(tokens))
        return tags

    crfsuite_spans = [decode_spans(tag_with_crfsuite(tokens)) for tokens, _ in test_sentences]
    crfsuite_f1 = evaluate_spans(crfsuite_spans, test_sentences)["phrase"][ALL_CLASSES].f1
    newsmill_f1 = compute_f1_scores(newsmill_tagger, corpus)[1]
    newsmill_seconds = measure_cpu_seconds(lambda: sum(map(len, tag_conll(newsmill_tagger, timing_path))))
    crfsuite_seconds = measure_cpu_seconds(lambda: list(map(tag_with_crfsuite, read_tokens(timing_path))))
    rows = [
        ["newsmill", newsmill_f1, token_count / newsmill_seconds],
        ["CRFsuite", crfsuite_f1, token_count / crfsuite_seconds],
    ]
    print_table(["Tagger", "Phrase F1", "Tokens a CPU-second"], rows)


if __name__ == "__main__":
    app()
