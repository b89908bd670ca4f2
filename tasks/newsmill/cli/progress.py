"""Runs a DAG and shows a progress bar."""

from collections.abc import Mapping
from contextlib import suppress

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from sqlalchemy.exc import DBAPIError

from newsmill.jobs.pipeline import STAGES, list_downstream_stages
from newsmill.local.airflow_client import AirflowClient
from newsmill.store.connection import StoreUnreachableError, connect
from newsmill.store.work_queue import count_backlog


def run_dag(client: AirflowClient, dag_id: str, conf: Mapping[str, object]) -> str:
    """Trigger `dag_id` with `conf`, wait until the run succeeds, and return its id."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        progress_task_id, total_steps = progress.add_task("Starting", total=None), 0

        def update_progress() -> None:
            nonlocal total_steps
            with suppress(StoreUnreachableError, DBAPIError), connect(client.instance.corpus_url) as db:
                backlog = count_backlog(db)
                remaining_steps = sum(
                    count * (1 + len(list_downstream_stages(stage))) for stage, count in backlog.items()
                )
                total_steps = max(total_steps, remaining_steps)
                stage = next((stage.name for stage in STAGES if stage.name in backlog), None)
                label = f"{backlog[stage]:,} pages to {stage}" if stage else "Working"
                progress.update(
                    progress_task_id,
                    description=label,
                    total=total_steps or None,
                    completed=total_steps - remaining_steps,
                )

        run_path = client.trigger_run(dag_id, conf)
        client.wait_for_run(run_path, update_progress if console.is_terminal else lambda: None)
    return run_path.rpartition("/")[2]
