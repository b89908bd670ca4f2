"""The `normalise` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from newsmill.cli.options import STANDARD_INPUT, InputFile, Language

app = typer.Typer()


@app.command("normalise")
def normalise_file(
    language: Language,
    file: InputFile = STANDARD_INPUT,
    vocabulary: Annotated[
        Path | None,
        typer.Option(metavar="V", help="A table of written and spoken forms, in place of the starter table."),
    ] = None,
) -> None:
    """Write each line of text in spoken words."""
    from newsmill.formats.text_files import batch_by_length, read_lines
    from newsmill.normalise import CHARACTERS_PER_BATCH, verbalise_texts
    from newsmill.normalise.vocabulary import Vocabulary, read_entries

    custom_vocabulary = Vocabulary(read_entries(vocabulary, language), language) if vocabulary else None
    for lines in batch_by_length(read_lines(file), CHARACTERS_PER_BATCH):
        sys.stdout.buffer.write("\n".join([*verbalise_texts(lines, language, custom_vocabulary), ""]).encode())
