"""The asset that triggers retraining, and the task that emits its events."""

from typing import Any

from airflow.sdk import Asset, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from newsmill.local.airflow_config import SKIP_RETRAIN_TRIGGER_KEY
from newsmill_dags.common_tasks import fail_on_user_error

NEW_LABELS_ASSET = Asset("newsmill_new_labels")


@task(outlets=[NEW_LABELS_ASSET])
def announce_labels() -> dict[str, int]:
    """Trigger retraining if enough labelled articles have been added since the last retraining. Otherwise skip."""
    # `newsmill run` sets this key. Even with scheduling off, the event would be queued until the next `newsmill up`.
    if (get_current_context()["dag_run"].conf or {}).get(SKIP_RETRAIN_TRIGGER_KEY):
        raise AirflowSkipException(f"The run's conf sets `{SKIP_RETRAIN_TRIGGER_KEY}`, as `newsmill run` always does.")
    from newsmill.jobs.topics.retrain_trigger import find_languages_to_retrain

    with fail_on_user_error():
        if new_label_counts := find_languages_to_retrain():
            return new_label_counts
    raise AirflowSkipException("Too few labelled articles have been added since the last retraining.")


def add_retrain_trigger_task(report_task: Any) -> None:
    """Add `announce_labels` as a sibling of `report_task`, which must stay a leaf so that its failure fails the run."""
    announce_labels().set_upstream(report_task.operator.upstream_list)
