"""The arguments that all DAGs share, including the retry policy, and the tasks that run the stages."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import get_current_context, task
from airflow.sdk.exceptions import AirflowFailException

from newsmill.errors import NewsmillError
from newsmill.jobs.engine.stage import Stage
from newsmill.jobs.pipeline import STAGES
from newsmill.masking import mask_secrets

COMMON_DAG_ARGUMENTS: dict[str, Any] = {
    "start_date": datetime(1995, 1, 1, tzinfo=UTC),  # Early enough to backfill any web crawl.
    "catchup": False,
    "tags": ["newsmill"],
    "default_args": {
        "owner": "newsmill",
        "retries": 6,
        "retry_delay": timedelta(seconds=2),
        "retry_exponential_backoff": 2,
        "max_retry_delay": timedelta(minutes=10),
        "execution_timeout": timedelta(hours=12),
        # A step with no shards is skipped, which must not skip its downstream steps.
        "trigger_rule": "none_failed",
    },
}


@contextmanager
def fail_on_user_error() -> Iterator[None]:
    """Fail the task without retries on a `NewsmillError`, which a retry cannot fix."""
    try:
        yield
    except NewsmillError as error:
        raise AirflowFailException(mask_secrets(str(error))) from None


def get_qualified_run_id() -> str:
    """Return the DAG id and the run id, since a run id alone is not unique across DAGs."""
    task_instance = get_current_context()["ti"]
    return f"{task_instance.dag_id} {task_instance.run_id}"


@task(task_id="import")
def import_files(shard: int) -> dict[str, int]:
    """Claim and import the run's files until none is left."""
    from newsmill.jobs.ingest import archives

    with fail_on_user_error():
        return archives.import_files(get_qualified_run_id(), shard)


@task
def plan_stages() -> list[int]:
    """Enqueue the pages with stale layers, and return the shard indexes."""
    from newsmill.jobs.engine import runner  # Keeps heavy imports out of DAG parsing.

    with fail_on_user_error():
        return runner.plan_shards()


@task
def run_stage(stage: str, shard: int) -> dict[str, int]:
    """Claim and process batches from the queue of `stage` until it is empty."""
    from newsmill.jobs.engine import runner

    with fail_on_user_error():
        return runner.run_stage(stage)


@task(task_id="report")
def report_counts(counts: dict[str, Any]) -> dict[str, dict[str, int]]:
    """Sum the `counts` of the run's tasks, and fail if a step failed for most of its items."""
    from newsmill.jobs.engine.run_checks import check_run_counts
    from newsmill.jobs.topics.labels import finalise_topics

    with fail_on_user_error():
        finalise_topics()
        return check_run_counts(counts)


def add_stage_tasks(
    upstream_tasks: Sequence[Any], reported_tasks: dict[str, Any], stages: Sequence[Stage] = STAGES
) -> Any:
    """Add a mapped task for each of `stages` after `upstream_tasks`, and return the final report task.

    The report covers the stage tasks and `reported_tasks`, which maps step names to tasks that return counts.
    """
    shards, stage_tasks = plan_stages(), {}
    shards.set_upstream(list(upstream_tasks))
    for stage in stages:
        stage_tasks[stage.name] = run_stage.override(task_id=stage.name).partial(stage=stage.name).expand(shard=shards)
        if stage.upstream in stage_tasks:
            stage_tasks[stage.name].set_upstream(stage_tasks[stage.upstream])
    return report_counts(reported_tasks | stage_tasks)
