"""The `train` and `evaluate` command groups, and their shared `--out` option."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsmill.errors import NewsmillError

if TYPE_CHECKING:
    from newsmill.formats.model_file import ModelFile

train_app = typer.Typer(help="Train a model from labelled files.", no_args_is_help=True)
evaluate_app = typer.Typer(help="Evaluate a model or an export.", no_args_is_help=True)


def _check_model_path(output_path: Path | None) -> Path | None:
    """Validate `--out` before training starts, since training can take minutes."""
    from newsmill.formats.model_file import is_model_file

    if output_path and not output_path.parent.is_dir():
        raise NewsmillError(f"Cannot write {output_path}: the directory {output_path.parent} does not exist.")
    if (
        output_path
        and output_path.exists()
        and not (output_path.is_file() and (is_model_file(output_path) or not output_path.stat().st_size))
    ):
        raise NewsmillError(f"{output_path} exists and is not a model file. Choose another --out.")
    return output_path


ModelOutputPath = Annotated[
    Path | None,
    typer.Option(
        metavar="M", callback=_check_model_path, help="The file to write. Without it, the model goes into the corpus."
    ),
]


def save_or_import_model(model: ModelFile, output_path: Path | None) -> None:
    """Write `model` to `output_path`, or activate it in the corpus if `output_path` is None."""
    from newsmill.formats.model_file import write_model

    if output_path:
        write_model(output_path, model)
        return
    from newsmill.cli.formatting.models import describe_import
    from newsmill.jobs.corpus.models import import_model
    from newsmill.local.services import open_corpus

    with open_corpus() as db:
        result = import_model(db, model)
    print(*describe_import(result), sep="\n")
