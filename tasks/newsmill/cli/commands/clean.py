"""The `clean` command."""

from pathlib import Path
from typing import Annotated

import typer

from newsmill.cli.options import STANDARD_INPUT

app = typer.Typer()

_FILES_ARGUMENT = typer.Argument(
    metavar="FILE", help="WARC, ARC or HTML, plain or gzipped; - or none for standard input."
)


@app.command("clean")
def clean_files(files: Annotated[list[Path] | None, _FILES_ARGUMENT] = None) -> None:
    """Print each page's article or rejection reason as a JSON line."""
    from msgspec.structs import asdict

    from newsmill.clean import clean
    from newsmill.collect.archives.reader import read_pages
    from newsmill.formats.jsonlines import print_rows
    from newsmill.records import Page, Rejected

    def build_row(page: Page) -> dict[str, object]:
        result = clean(page)
        return {"url": page.url} | ({"rejected": result.reason} if isinstance(result, Rejected) else asdict(result))

    print_rows(build_row(page) for path in files or [STANDARD_INPUT] for page in read_pages(path))
