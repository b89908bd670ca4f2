"""The `lemmatise` and `train lemmas` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from newsmill.cli import groups
from newsmill.cli.options import STANDARD_INPUT, InputFile, Language

app = typer.Typer()


@app.command("lemmatise")
def print_lemmas(
    language: Language,
    file: InputFile = STANDARD_INPUT,
    model: Annotated[Path | None, typer.Option(metavar="M", help="A file from `newsmill train lemmas`.")] = None,
) -> None:
    """Turn lines of text into lemmas, or fill in CoNLL-U's lemmas."""
    from newsmill.lemmas import get_shipped_lemmatiser, read_lemmatiser
    from newsmill.lemmas.streams import lemmatise_file

    lemmatiser = read_lemmatiser(model, language) if model else get_shipped_lemmatiser(language)
    sys.stdout.buffer.writelines(lemmatise_file(file, lemmatiser, language))


@groups.train_app.command("lemmas")
def train_lemmas(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="CoNLL-U with FORM and LEMMA filled.")],
    language: Language,
    out: groups.ModelOutputPath = None,
) -> None:
    """Train a lemmatiser for any language."""
    from newsmill.formats.conllu import read_blocks
    from newsmill.formats.text_files import get_display_name, read_lines
    from newsmill.lemmas.dictionary import load_dictionary
    from newsmill.lemmas.training import train_lemmatiser

    sentences = (block.pairs for file in files for block in read_blocks(read_lines(file), get_display_name(file)))
    groups.save_or_import_model(train_lemmatiser(sentences, load_dictionary(language)).to_model(language), out)
