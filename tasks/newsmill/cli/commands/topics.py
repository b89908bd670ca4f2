"""The `classify`, `train topics` and `evaluate topics` commands."""

import gc
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsmill.cli import groups
from newsmill.cli.options import STANDARD_INPUT, InputFile, Language, OptionalLanguage
from newsmill.errors import NewsmillError

if TYPE_CHECKING:
    from newsmill.topics.examples import Example
    from newsmill.topics.models import Predictor, TopicModel

app = typer.Typer()

_LABELLED_FILE_HELP = "JSON lines with title, text and topics."
ModelPath = Annotated[Path | None, typer.Option(metavar="M", help="A file from `newsmill train topics`.")]
Method = Annotated[Literal["default", "paper"], typer.Option(help="paper: unigram models, and the best three topics.")]
TextKind = Annotated[
    Literal["replaced", "lemma", "summary"] | None,
    typer.Option("--text", help="What the paper's method reads. Default: lemma."),
]


def _load_model(model_path: Path, language: str | None) -> TopicModel:
    from newsmill.formats.model_file import read_model
    from newsmill.topics.models import restore_model

    return restore_model(read_model(model_path, "topics", language), str(model_path))


def _load_starter_model(language: str | None) -> Predictor:
    if not language:
        raise NewsmillError("Give --model, or --lang for the starter model.")
    from newsmill.topics.assignment import StarterPredictor
    from newsmill.topics.taxonomy.tree import load_shipped_tree

    if language not in load_shipped_tree().languages:
        raise NewsmillError(f"The starter model has no keywords for {language}. Make a model with `newsmill train`.")
    return StarterPredictor(load_shipped_tree(), language)


@app.command("classify")
def classify_file(
    file: InputFile = STANDARD_INPUT,
    model: ModelPath = None,
    language: OptionalLanguage = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add `words`: those behind each topic.")] = False,
) -> None:
    """Add `topics`, `guessed`, `ranking` and `scores` to JSON lines."""
    from newsmill.formats.jsonlines import print_rows, read_rows
    from newsmill.topics.assignment import StarterPredictor
    from newsmill.topics.examples import Text
    from newsmill.topics.starter.metadata import PageMetadata

    predictor = _load_model(model, language) if model else _load_starter_model(language)
    gc.freeze()  # Excludes numba's many objects from garbage collection.
    for rows in batched(read_rows(file), 256):
        texts = [Text(row.title, row.text) for row in rows]
        if isinstance(predictor, StarterPredictor):
            predictions = predictor.predict(texts, list(map(PageMetadata.from_row, rows)))
        else:
            predictions = predictor.predict(texts)
        for row, text, prediction in zip(rows, texts, predictions, strict=True):
            row.fields.update(topics=prediction.topics, guessed=prediction.topics)
            row.fields.update(ranking=prediction.ranking[:10], scores=prediction.scores[:10])
            if explain:
                row.fields["words"] = {
                    topic: predictor.explain(text, topic, page=PageMetadata.from_row(row))
                    if isinstance(predictor, StarterPredictor)
                    else predictor.explain(text, topic)
                    for topic in prediction.topics
                }
        print_rows(row.fields for row in rows)


@groups.train_app.command("topics")
def train_topics(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help=_LABELLED_FILE_HELP)],
    language: Language,
    out: groups.ModelOutputPath = None,
    method: Method = "default",
    text_kind: TextKind = None,
) -> None:
    """Train a topic model on any labels."""
    from newsmill.topics.examples import read_examples
    from newsmill.topics.models import train_model

    model = train_model(read_examples(files), language, method, text_kind, is_open_ended=out is None)
    groups.save_or_import_model(model.to_file(language), out)


def _load_examples(files: Sequence[Path] | None, language: str, limit: int | None = None) -> list[Example]:
    """Return the first `limit` labelled articles of `files`, or without files the newest of the corpus."""
    if files:
        from itertools import islice

        from newsmill.topics.examples import read_examples

        return list(islice(read_examples(files), limit))
    from newsmill.jobs.topics.training_data import read_stored_examples, select_training_sample
    from newsmill.local.services import open_corpus

    with open_corpus() as db:
        return list(read_stored_examples(db, select_training_sample(db, language)[-(limit or 0) :]))


def _parse_sizes(value: str) -> list[int]:
    sizes = value.replace(",", " ").split()
    if not sizes or not all(size.isdecimal() and int(size) >= 10 for size in sizes):
        raise NewsmillError(f'--sizes "{value}" must be numbers of ten or more, such as 5000,10000.')
    return list(map(int, sizes))


@groups.evaluate_app.command("topics")
def evaluate_topics(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE", help=f"{_LABELLED_FILE_HELP} None: the corpus's articles.")
    ] = None,
    model: ModelPath = None,
    language: OptionalLanguage = None,
    method: Method = "default",
    text_kind: TextKind = None,
    table: Annotated[bool, typer.Option("--table", help="Repeat the paper's Table 2 and Figure 2.")] = False,
    sizes: Annotated[str, typer.Option(help="The collections of --table, in articles.")] = "5000,10000,30000",
    as_json: Annotated[bool, typer.Option("--json", help="Print the metrics as JSON.")] = False,
) -> None:
    """Evaluate a model on labelled files. Without --model, train on the first 80% and test on the rest."""
    from newsmill.formats.jsonlines import print_rows
    from newsmill.topics.examples import read_examples
    from newsmill.topics.metrics import evaluate_model, format_evaluation
    from newsmill.topics.models import train_model
    from newsmill.topics.unigram import experiment

    result: object
    if model:
        if table or not files:
            raise NewsmillError("--model needs files to test on, and does not go with --table, which trains its own.")
        trained_model = _load_model(model, language)
        result = evaluation = evaluate_model(trained_model, read_examples(files, trained_model.topics))
        lines = format_evaluation(evaluation)
    elif not language:
        raise NewsmillError("Give --model to test a model, or --lang to train and test one.")
    elif table:
        collection_sizes = _parse_sizes(sizes)
        result = collections = experiment.run_experiment(
            _load_examples(files, language, max(collection_sizes)), language, collection_sizes
        )
        lines = experiment.format_experiment(collections)
    else:
        train_examples, test_examples = experiment.split_train_test(_load_examples(files, language))
        result = evaluation = evaluate_model(train_model(train_examples, language, method, text_kind), test_examples)
        lines = format_evaluation(evaluation)
    if as_json:
        print_rows([result])
    else:
        print(*lines, sep="\n")
