"""The `up`, `down`, `airflow`, `backup` and `restore` commands."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("up")
def start_services() -> None:
    """Start the scheduler and the web UI in the background."""
    from newsmill.local.airflow_config import ADMIN_USERNAME, get_passwords_path
    from newsmill.local.services import open_airflow

    with open_airflow(is_scheduled=True) as client:
        print(f"Airflow:  {client.instance.base_url}")
        print(f"Corpus:   {client.instance.base_url}/newsmill/")
        print(f"Log in as {ADMIN_USERNAME}, with the password in {get_passwords_path(client.airflow.directory)}")
        print("Stop with `newsmill down`.")


@app.command("down")
def shut_down_services() -> None:
    """Stop everything that runs on this home."""
    from newsmill.local.services import stop_services

    stop_services()


@app.command(
    "airflow", context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False
)
def invoke_airflow(context: typer.Context) -> None:
    """Run one of Airflow's own commands on the instance that is up."""
    from newsmill.local.services import run_airflow_command

    raise typer.Exit(run_airflow_command(context.args))


@app.command("backup")
def back_up_corpus(file: Annotated[Path, typer.Argument(help="The file to write.")]) -> None:
    """Write the whole corpus to one file, even during a run."""
    from newsmill.local.backup import create_backup
    from newsmill.local.services import open_corpus_url

    with open_corpus_url() as url:
        create_backup(url, file)
    print(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@app.command("restore")
def restore_corpus(file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Load a backup into an empty corpus."""
    from newsmill.cli.formatting.status import describe_corpus
    from newsmill.local import backup
    from newsmill.local.services import open_corpus, open_corpus_url
    from newsmill.settings import read_settings

    with open_corpus_url() as url:
        backup.restore_backup(url, file, is_embedded=read_settings().database_url is None)
        with open_corpus() as db:
            print(*describe_corpus(db), sep="\n")
