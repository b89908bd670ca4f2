"""### Poll the saved sources, and process all pending work

`fetch` reads the feeds, sitemaps and front pages that `newsmill sources add` saved, and `import` reads the saved
directories and archive patterns. Both resume the work of interrupted runs. A run that finds nothing new succeeds.

Under `airflow backfill create` each run imports its logical date of every `{date}` pattern, and polls no site.

#### When it fails

No stored data is lost, and the next run resumes this run's pending work.

| Failed task | Cause | What to do |
|---|---|---|
| `report` | Every source failed | `newsmill sources list` shows each source's error. Check this machine's network first |
| `report` | A stage failed for most articles | Its log has the tracebacks. Fix the cause, then run `newsmill retry` |
| Any other | The database or the worker failed on every retry | Fix the cause, and clear the task |
"""  # noqa: E501

from datetime import UTC, date, datetime

from airflow.sdk import DAG, CronDataIntervalTimetable, get_current_context, task

from newsmill_dags.alerts import build_alert_arguments
from newsmill_dags.common_tasks import (
    COMMON_DAG_ARGUMENTS,
    add_stage_tasks,
    fail_on_user_error,
    get_qualified_run_id,
    import_files,
)
from newsmill_dags.retrain_trigger import add_retrain_trigger_task


def _get_run_date() -> date:
    """Return the run's logical date, or the current UTC date for a manual run that has none."""
    return (get_current_context().get("logical_date") or datetime.now(UTC)).date()


def _is_backfill_run() -> bool:
    return bool(get_current_context()["dag_run"].run_type == "backfill")


@task
def plan_import() -> list[int]:
    """Enqueue the new files of the saved directories and patterns, and return the shard indexes."""
    from newsmill.jobs.ingest import polling

    with fail_on_user_error():
        return polling.plan_import(get_qualified_run_id(), _get_run_date(), _is_backfill_run())


@task
def plan_fetch() -> list[int]:
    """Enqueue the saved feeds, sitemaps and front pages, and return the shard indexes."""
    from newsmill.jobs.ingest import polling

    with fail_on_user_error():
        return polling.plan_fetch(_is_backfill_run())


@task(task_id="fetch")
def fetch_links(shard: int) -> dict[str, int]:
    """Fetch every link that is due."""
    from newsmill.jobs.ingest import crawler

    with fail_on_user_error():
        return crawler.crawl_due_links()


@task(task_id="sources")
def evaluate_sources() -> list[dict[str, int]]:
    """Count the sources that failed."""
    from newsmill.jobs.ingest import polling

    return [polling.evaluate_saved_sources(_get_run_date(), _is_backfill_run())]


with DAG(
    "newsmill_daily",
    schedule=CronDataIntervalTimetable("0 0 * * *", "UTC"),
    doc_md=__doc__,
    **COMMON_DAG_ARGUMENTS,
    **build_alert_arguments(),
):
    import_task, fetch_task = import_files.expand(shard=plan_import()), fetch_links.expand(shard=plan_fetch())
    sources_task = [import_task, fetch_task] >> evaluate_sources()
    ingest_tasks = {"import": import_task, "fetch": fetch_task, "sources": sources_task}
    add_retrain_trigger_task(add_stage_tasks([import_task, fetch_task], ingest_tasks))
