"""The `retrain` command."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command("retrain")
def retrain_topics(
    force: Annotated[
        bool, typer.Option("--force", help="Promote without a comparison, as after a change of the tree.")
    ] = False,
) -> None:
    """Retrain the topic model and reclassify the corpus."""
    from newsmill.cli.formatting.models import describe_retrainings
    from newsmill.cli.progress import run_dag
    from newsmill.local.services import open_airflow, open_corpus
    from newsmill.store.topics.retrainings import list_run_retrainings

    with open_airflow() as client:
        run_id = run_dag(client, "newsmill_retrain", {"force": force})
        with open_corpus() as db:
            print(*describe_retrainings(list_run_retrainings(db, run_id)), sep="\n")
