"""The `entities`, `train entities` and `evaluate entities` commands."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from newsmill.cli import groups
from newsmill.cli.options import STANDARD_INPUT, InputFile, Language
from newsmill.errors import NewsmillError

app = typer.Typer()

TaggedFiles = Annotated[list[Path], typer.Argument(metavar="FILE", help="CoNLL in IOB1 or IOB2, or CNEC's XML.")]
ModelPath = Annotated[Path | None, typer.Option(metavar="M", help="A model file. Without it, the shipped model.")]


class Method(StrEnum):
    SEQUENCE = "sequence"
    TREE = "tree"
    MLP = "mlp"
    SVM = "svm"
    BASELINE = "baseline"


@app.command("entities")
def tag_entities(
    language: Language,
    file: InputFile = STANDARD_INPUT,
    model: ModelPath = None,
    conll: Annotated[bool, typer.Option("--conll", help="Read a token a line, whatever the file's name.")] = False,
) -> None:
    """Find named entities in lines of text, or tag a .conll file."""
    from newsmill.entities.streams import tag_conll, tag_text
    from newsmill.entities.taggers import select_tagger
    from newsmill.formats.jsonlines import print_rows

    tagger = select_tagger(language, model)
    if conll or file.name.lower().removesuffix(".gz").endswith((".conll", ".conllup")):
        sys.stdout.buffer.writelines(map(str.encode, tag_conll(tagger, file)))
    else:
        print_rows(tag_text(tagger, file, language))


@groups.train_app.command("entities")
def train_entities(
    files: TaggedFiles,
    language: Language,
    out: groups.ModelOutputPath = None,
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="All but sequence are the paper's.")
    ] = Method.SEQUENCE,
    features: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Keep the N best by chi-squared (tree, mlp and svm).")
    ] = None,
    text: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Plain text in which to count capitalisation.")
    ] = None,
) -> None:
    """Train a named-entity model."""
    from newsmill.entities.corpora import read_tagged_sentences
    from newsmill.entities.taggers import train_model
    from newsmill.formats.text_files import read_lines
    from newsmill.normalise import split_sentences

    if features and method in (Method.SEQUENCE, Method.BASELINE):
        raise NewsmillError("--features selects among the paper's features. Add --method tree, mlp or svm.")
    # Exports join multiword units with `_`.
    lines = (line.replace("_", " ") for path in text or [] for line in read_lines(path))
    unlabelled_sentences = (tokens for line in lines for _, _, tokens in split_sentences(line, language))
    groups.save_or_import_model(
        train_model(read_tagged_sentences(files), language, method.value, features, unlabelled_sentences), out
    )


@groups.evaluate_app.command("entities")
def evaluate_entities(files: TaggedFiles, language: Language, model: ModelPath = None) -> None:
    """Evaluate a named-entity model.

    Prints precision, recall and F1 for each entity class, by term and by phrase.
    """
    from newsmill.entities.corpora import read_tagged_sentences
    from newsmill.entities.metrics import evaluate_tagger
    from newsmill.entities.taggers import select_tagger

    scores_by_level = evaluate_tagger(select_tagger(language, model), read_tagged_sentences(files))
    print(f"{'level':<8}{'class':<8}{'precision':>10}{'recall':>10}{'F1':>10}{'count':>10}")
    for level, scores in scores_by_level.items():
        for kind, (precision, recall, f1, count) in scores.items():
            print(f"{level:<8}{kind:<8}{precision:>10.4f}{recall:>10.4f}{f1:>10.4f}{count:>10,}")
