"""The `lm` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsmill.cli.options import Dictionary, Phones
from newsmill.cli.progress_bar import show_progress
from newsmill.cli.selectors import CASE_HELP, add_selector_options
from newsmill.lm.options import DEFAULT_ORDER, MAX_ORDER, MIN_ORDER, ModelOptions

if TYPE_CHECKING:
    from newsmill.jobs.export.selection import SelectionRequest

app = typer.Typer()


@app.command("lm")
@add_selector_options(omitted=["word_count"])
def build_model(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A directory that is new or empty.")],
    request: SelectionRequest,
    order: Annotated[
        int, typer.Option(metavar="N", help=f"The longest n-gram, {MIN_ORDER} to {MAX_ORDER}.")
    ] = DEFAULT_ORDER,
    max_ngrams: Annotated[
        int | None, typer.Option(metavar="N", help="Prune by entropy to N n-grams, unigrams included.")
    ] = None,
    max_words: Annotated[int | None, typer.Option(metavar="N", help="Keep the N most probable words.")] = None,
    min_count: Annotated[
        int | None, typer.Option(metavar="N", help="Keep the words with an expected count of at least N.")
    ] = None,
    vocabulary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use exactly the words in this file's first column.")
    ] = None,
    case: Annotated[str, typer.Option(metavar="C", help=CASE_HELP)] = "lower",
    phones: Phones = "ipa",
    dictionary: Dictionary = None,
) -> None:
    """Build a language model for a speech recogniser.

    The model covers the whole corpus of one language, and is adapted to the --like sample or to the selected articles.
    """
    from newsmill.cli.formatting.export import describe_language_model
    from newsmill.export.options import parse_case
    from newsmill.jobs.export.language_model import build_language_model
    from newsmill.local.services import open_corpus

    options = ModelOptions(order, parse_case(case), max_ngrams, max_words, min_count, vocabulary, phones, dictionary)
    with open_corpus() as db, show_progress():
        manifest = build_language_model(db, out, request, options)
    print(*describe_language_model(out, manifest), sep="\n")
