"""The `vocabulary` commands."""

from pathlib import Path
from typing import Annotated

import typer

from newsmill.cli.options import Force, Language, check_overwrite

app = typer.Typer()
vocabulary_app = typer.Typer(help="Tables of typos, preferred spellings and multiword units.", no_args_is_help=True)
app.add_typer(vocabulary_app, name="vocabulary")


@vocabulary_app.command("import")
def import_table(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or TSV with the columns written and spoken.")],
    language: Language,
    add: Annotated[bool, typer.Option("--add", help="Keep the current entries that the file does not have.")] = False,
) -> None:
    """Use a table for a language, in place of its current one."""
    from newsmill.formats.text_files import get_display_name
    from newsmill.jobs.corpus.vocabularies import import_entries
    from newsmill.local.services import open_corpus
    from newsmill.normalise.vocabulary import read_entries

    entries = read_entries(file, language)
    with open_corpus() as db:
        change = import_entries(db, language, entries, get_display_name(Path(file.name)), add)
    if not (change.added_count or change.changed_count or change.removed_count):
        print("The corpus already uses these entries. Nothing is recomputed.")
        return
    print(
        f"Entries: {change.added_count:,} added, {change.changed_count:,} changed, {change.removed_count:,} removed.",
        end=" ",
    )
    print(f"The next run normalises {change.stale_count:,} articles again.")
    if change.removed_count:
        print("The earlier table is kept: see `newsmill vocabulary list`. --add imports without removing.")


@vocabulary_app.command("export")
def export_table(
    language: Language,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .tsv file; - for standard output.")] = Path("-"),
    table: Annotated[int | None, typer.Option(metavar="N", help="An earlier table, by its number in the list.")] = None,
    force: Force = False,
) -> None:
    """Write a language's table for editing in a spreadsheet."""
    from newsmill.formats.tables import write_table
    from newsmill.jobs.corpus.vocabularies import load_active_entries, load_entries_by_number
    from newsmill.local.services import open_corpus
    from newsmill.normalise.vocabulary import HEADER

    check_overwrite(out, force)
    with open_corpus() as db:
        entries = load_active_entries(db, language) if table is None else load_entries_by_number(db, language, table)
    write_table(out, [HEADER, *entries.items()])


@vocabulary_app.command("list")
def list_tables() -> None:
    """Show each language's tables, and which are in use."""
    from newsmill.jobs.corpus.vocabularies import list_vocabularies
    from newsmill.local.services import open_corpus

    with open_corpus() as db:
        tables = list_vocabularies(db)
    print("language  table  entries  in use  origin")
    for table in tables:
        active_label = "yes" if table.is_active else ""
        print(f"{table.language:<8}  {table.number:>5}  {table.entry_count:>7,}  {active_label:<6}  {table.origin}")
