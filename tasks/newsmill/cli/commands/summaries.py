"""The `summarise` command."""

from enum import StrEnum
from itertools import batched
from typing import Annotated

import typer

from newsmill.cli.options import STANDARD_INPUT, InputFile, Language

app = typer.Typer()


class Method(StrEnum):
    NEWS = "news"
    TFIDF = "tfidf"
    LEXRANK = "lexrank"


@app.command("summarise")
def summarise_file(
    language: Language,
    file: InputFile = STANDARD_INPUT,
    sentences: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="The length of a summary.")] = 5,
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="news combines position with centrality.")
    ] = Method.NEWS,
) -> None:
    """Add a `summary`, a list of sentences, to JSON lines of text."""
    from newsmill.formats.jsonlines import print_rows, read_rows
    from newsmill.summaries.texts import summarise_texts

    for rows in batched(read_rows(file), 200):
        summaries = summarise_texts([row.text for row in rows], language, sentences, method)
        print_rows(row.fields | {"summary": summary} for row, summary in zip(rows, summaries, strict=True))
