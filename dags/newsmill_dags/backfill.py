"""### Import old crawls, or a site's history

Imports archives, directories and JSON Lines files, fetches the given feeds, sitemaps or pages, and runs every stage on
the new pages. Completed files are skipped, and interrupted imports resume where they stopped. With no input it only
recomputes stale layers.

#### When it fails

No stored data is lost, and triggering it again with the same inputs is always safe.

| Failed task | Cause | What to do |
|---|---|---|
| `plan_import`, `plan_fetch` | An input is missing or the date range is invalid | Correct it, and trigger again. Every worker must see the same paths |
| `import`, `fetch` or a stage | The database or the worker failed on every retry | Fix the cause, and clear the task |
| `report` | Most files are corrupt or unsupported, every URL failed, or a stage failed for most articles | `newsmill status` lists them. A repaired file is read again; `newsmill retry` re-enqueues failed articles |
"""  # noqa: E501

from typing import Any

from airflow.sdk import DAG, Param, get_current_context, task

from newsmill_dags.common_tasks import (
    COMMON_DAG_ARGUMENTS,
    add_stage_tasks,
    fail_on_user_error,
    get_qualified_run_id,
    import_files,
)
from newsmill_dags.retrain_trigger import add_retrain_trigger_task

_PARAMS = {
    "inputs": Param(
        [],
        type=["array", "null"],
        items={"type": "string"},
        title="Paths, globs or URLs",
        description="One per line: archives, directories, JSON Lines, patterns with {date}, feeds, sitemaps or pages.",
    ),
    "since": Param(
        None,
        type=["string", "null"],
        format="date",
        title="First day",
        description="Selects a pattern's files, an archive's captures and a sitemap's entries. Empty: no limit.",
    ),
    "until": Param(None, type=["string", "null"], format="date", title="Last day", description="Inclusive."),
}


def _get_params() -> dict[str, Any]:
    params = get_current_context()["params"]
    return {name: params[name] for name in _PARAMS}


@task
def plan_import() -> list[int]:
    """Enqueue the input files that are not completely imported, and return the shard indexes."""
    from newsmill.jobs.ingest import inputs

    with fail_on_user_error():
        return inputs.plan_import(get_qualified_run_id(), _get_params())


@task
def plan_fetch() -> list[int]:
    """Enqueue the URLs of feeds, sitemaps and pages, and return the shard indexes."""
    from newsmill.jobs.ingest import inputs

    with fail_on_user_error():
        return inputs.plan_fetch(_get_params())


@task(task_id="fetch")
def fetch_links(shard: int) -> dict[str, int]:
    """Fetch the input URLs and the pages that they list."""
    from newsmill.jobs.ingest import crawler, inputs

    with fail_on_user_error():
        return crawler.crawl_due_links(inputs.get_source_ids(_get_params()))


@task(task_id="sources", trigger_rule="all_success")  # Skipped if `fetch` is skipped.
def evaluate_sources() -> list[dict[str, int]]:
    """Count the input URLs that failed."""
    from newsmill.jobs.ingest import inputs, polling

    return [polling.evaluate_sources(inputs.get_source_ids(_get_params()))]


with DAG(
    "newsmill_backfill",
    schedule=None,
    doc_md=__doc__,
    is_paused_upon_creation=False,
    params=_PARAMS,
    **COMMON_DAG_ARGUMENTS,
):
    import_task, fetch_task = import_files.expand(shard=plan_import()), fetch_links.expand(shard=plan_fetch())
    ingest_tasks = {"import": import_task, "fetch": fetch_task, "sources": fetch_task >> evaluate_sources()}
    add_retrain_trigger_task(add_stage_tasks([import_task, fetch_task], ingest_tasks))
