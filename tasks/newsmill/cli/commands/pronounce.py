"""The `pronounce` command."""

import sys
from itertools import batched
from typing import Annotated

import typer

from newsmill.cli.options import STANDARD_INPUT, Dictionary, InputFile, Language, Phones

app = typer.Typer()


@app.command("pronounce")
def pronounce_file(
    language: Language,
    file: InputFile = STANDARD_INPUT,
    phones: Phones = "ipa",
    dictionary: Dictionary = None,
    mark_guesses: Annotated[
        bool, typer.Option("--mark-guesses", help='Add a column with "guess" to unknown foreign words.')
    ] = False,
) -> None:
    """Write the phones of each word."""
    from newsmill.formats.text_files import read_lines
    from newsmill.pronunciation.pronouncer import WORDS_PER_BATCH, Pronouncer, get_shipped_model

    pronouncer = Pronouncer(get_shipped_model(language), phones, dictionary)
    # Further columns, such as the counts of a frequency list, are ignored.
    words = (word for line in read_lines(file) for word in line.strip().partition("\t")[0].split())
    for batch in batched(words, WORDS_PER_BATCH):
        lines = list[str]()
        for word, (variants, is_guess) in zip(batch, pronouncer.pronounce_words(batch), strict=True):
            if not variants:
                print(f'newsmill: skipped "{word}", which has nothing to pronounce.', file=sys.stderr)
            ending = "\tguess\n" if mark_guesses and is_guess else "\n"
            lines += [f"{word}\t{variant}{ending}" for variant in variants]
        sys.stdout.buffer.write("".join(lines).encode())
