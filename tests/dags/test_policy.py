"""Policy checks on all DAGs. They are loaded in a subprocess, since importing Airflow reads and writes its home."""

import json
import os
import subprocess
import sys

import pytest

from newsmill.jobs.pipeline import STAGES

DESCRIBE_DAGS_SCRIPT = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
from newsmill.local.airflow_config import get_dags_directory

dag_bag = DagBag(get_dags_directory())
dags = {
    dag_id: {
        "doc": dag.doc_md,
        "catchup": dag.catchup,
        "tasks": {
            task.task_id: {
                "is_mapped": task.is_mapped,
                "has_backoff": task.retries > 0 and task.retry_exponential_backoff > 1,
                "has_timeout": task.execution_timeout is not None,
                "trigger_rule": task.trigger_rule,
                "upstream_ids": sorted(task.upstream_task_ids),
                "is_leaf": not task.downstream_task_ids,
            }
            for task in dag.tasks
        },
    }
    for dag_id, dag in dag_bag.dags.items()
}
slow_imports = sorted({"numba", "sklearn", "selectolax", "newsmill.store"} & set(sys.modules))
print(json.dumps({"dags": dags, "import_errors": dag_bag.import_errors, "slow_imports": slow_imports}))
"""
INGEST_TASK_IDS = {"plan_import", "import", "plan_fetch", "fetch", "sources", "announce_labels"}
PIPELINE_TASK_IDS = {"plan_stages", *(stage.name for stage in STAGES), "report"}
RETRAIN_STEP_IDS = {"each_language.train", "each_language.evaluate", "each_language.promote"}


@pytest.fixture(scope="module")
def dag_bag(tmp_path_factory):
    environment = os.environ | {"AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow"))}
    result = subprocess.run(
        [sys.executable, "-c", DESCRIBE_DAGS_SCRIPT], env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def test_dags_load_without_slow_imports(dag_bag):
    assert dag_bag["import_errors"] == {}
    assert dag_bag["slow_imports"] == []


def test_dag_and_task_ids_are_stable(dag_bag):
    assert {dag_id: set(dag["tasks"]) for dag_id, dag in dag_bag["dags"].items()} == {
        "newsmill_backfill": INGEST_TASK_IDS | PIPELINE_TASK_IDS,
        "newsmill_daily": INGEST_TASK_IDS | PIPELINE_TASK_IDS,
        "newsmill_export": {"export"},
        "newsmill_retrain": {"collect", *RETRAIN_STEP_IDS, "plan_stages", "classify", "report"},
    }


def test_dags_document_failures_and_disable_catchup(dag_bag):
    for dag_id, dag in dag_bag["dags"].items():
        assert "fail" in dag["doc"], dag_id
        assert not dag["catchup"], dag_id


def test_tasks_have_retry_backoff_and_timeout(dag_bag):
    for dag in dag_bag["dags"].values():
        for task_id, task in dag["tasks"].items():
            assert task["has_backoff"], task_id
            assert task["has_timeout"], task_id


def test_leaf_tasks_propagate_upstream_failures(dag_bag):
    tasks = [task for dag in dag_bag["dags"].values() for task in dag["tasks"].values()]
    assert {task["trigger_rule"] for task in tasks if task["is_leaf"]} <= {"none_failed", "all_success"}


@pytest.mark.parametrize("dag_id", ["newsmill_daily", "newsmill_backfill"])
def test_stage_tasks_are_mapped_over_shards(dag_bag, dag_id):
    tasks = dag_bag["dags"][dag_id]["tasks"]
    assert tasks["fetch"]["is_mapped"]
    assert tasks["import"]["is_mapped"]
    for stage in STAGES:
        assert tasks[stage.name]["is_mapped"]
        assert (stage.upstream or "plan_stages") in tasks[stage.name]["upstream_ids"]
