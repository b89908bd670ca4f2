"""The `export` and `evaluate export` commands."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsmill.cli.groups import evaluate_app
from newsmill.cli.progress_bar import show_progress
from newsmill.cli.selectors import CASE_HELP, add_selector_options

if TYPE_CHECKING:
    from newsmill.jobs.export.selection import SelectionRequest

app = typer.Typer()


@app.command("export")
@add_selector_options()
def export_selection(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A directory that is new or empty.")],
    request: SelectionRequest,
    file_format: Annotated[
        str, typer.Option("--format", metavar="F", help="text, written, lemmas, jsonl, parquet or frequencies.")
    ] = "text",
    gzip: Annotated[bool, typer.Option("--gzip", help="Compress the files.")] = False,
    split: Annotated[str | None, typer.Option(metavar="90/5/5", help="Shares of train, dev and test.")] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND",
            help="Keep tables, labels, captions, addresses, datelines, credits, foreign, repeats, or all.",
        ),
    ] = None,
    case: Annotated[str, typer.Option(metavar="C", help=CASE_HELP)] = "original",
) -> None:
    """Write a selection of the corpus to a directory.

    --topic, --exclude, --source, --entity and --keep may be given several times.
    """
    from newsmill.cli.formatting.export import describe_export
    from newsmill.export.options import ExportOptions
    from newsmill.jobs.export.exporter import export_corpus
    from newsmill.local.services import open_corpus

    options = ExportOptions.parse(file_format, gzip, split, keep or (), case)
    with open_corpus() as db, show_progress():
        manifest = export_corpus(db, out, request, options)
    print(*describe_export(out, manifest), sep="\n")


@evaluate_app.command("export")
@add_selector_options()
def evaluate_export(
    sample: Annotated[Path, typer.Argument(metavar="SAMPLE", help="Text like that which the model is to predict.")],
    request: SelectionRequest,
    as_json: Annotated[bool, typer.Option("--json", help="Print the metrics as JSON.")] = False,
) -> None:
    """Measure how well a selection predicts your sample.

    Compares trigram models of the selection and of the whole corpus. With no selector, the sample selects the
    text as --like does, and is scored by cross-validation.
    """
    from newsmill.cli.formatting.export import describe_comparison, describe_sample_topics, serialise_comparison
    from newsmill.jobs.export.evaluation import evaluate_export
    from newsmill.local.services import open_corpus

    with open_corpus() as db, show_progress():
        selection, comparison = evaluate_export(db, sample, request)
    if as_json:
        print(
            json.dumps(
                {"selected_by": selection.manifest_entry, **serialise_comparison(comparison)}, ensure_ascii=False
            )
        )
        return
    if selection.sample_topics:
        print(describe_sample_topics(selection.sample_topics), end="\n\n")
    print(*describe_comparison(comparison), sep="\n")
