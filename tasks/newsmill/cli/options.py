"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from newsmill.errors import NewsmillError


def _parse_language_code(value: str | None) -> str | None:
    if value is None:
        return None
    code = value.strip().lower().replace("_", "-").partition("-")[0]
    if code == "cz":
        raise NewsmillError('The code for Czech is "cs".')
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise NewsmillError(f'"{value}" is not a language code such as cs or hu.')
    return code


_LANGUAGE_OPTION = typer.Option(
    "--lang", metavar="L", callback=_parse_language_code, help="A language code, such as cs or hu."
)
Language = Annotated[str, _LANGUAGE_OPTION]
OptionalLanguage = Annotated[str | None, _LANGUAGE_OPTION]
InputFile = Annotated[Path, typer.Argument(metavar="FILE", help="Plain or gzipped; - or none for standard input.")]
STANDARD_INPUT = Path("-")
Phones = Annotated[
    str, typer.Option("--phones", metavar="SET", help="ipa, x-sampa, or a table of IPA phones and your symbols.")
]
Dictionary = Annotated[
    Path | None,
    typer.Option("--dictionary", metavar="FILE", help="Words with phones or a respelling, which override the rules."),
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite the file.")]


def check_overwrite(path: Path, force: bool) -> None:
    if path.is_file() and path.stat().st_size and not force:
        raise NewsmillError(f"{path} already exists. Choose another path, or overwrite it with --force.")
