"""Trains the topic model on publishers' keywords and users' corrections, on Sundays and after enough new labels.

- `collect` selects each language's labelled articles, and holds out the newest that the current model was not trained
  on. A language with too few is skipped, and the task's log gives the reason.
- `train` trains a candidate, and `evaluate` evaluates it and the current model on the held-out articles.
- `promote` activates the candidate if it is no worse, after training it on the held-out articles too. After a
  rollback it only stores the candidate, until `newsmill models release`.
- `classify` recomputes the topic layer. An article's old topics stay readable until its new ones are stored.

**If it fails**, the corpus has one complete active model: the old one, or the new one if `promote` succeeded. Read the
failed task's log, then clear that task or start a new run. If `train` or `promote` ran out of memory, lower
`NEWSMILL_TRAINING_WORDS`. The next run of any DAG processes the articles that `classify` did not reach. To undo a
promotion, see `newsmill models list` and `newsmill models use`.
"""

from typing import Any

from airflow.sdk import DAG, AssetOrTimeSchedule, CronTriggerTimetable, Param, task, task_group

from newsmill.jobs.pipeline import get_stage
from newsmill_dags.common_tasks import COMMON_DAG_ARGUMENTS, add_stage_tasks, fail_on_user_error
from newsmill_dags.retrain_trigger import NEW_LABELS_ASSET


@task(task_id="collect")
def collect_training_data(run_id: str | None = None, params: dict[str, Any] | None = None) -> list[int]:
    """Create a retraining for each language that has enough labelled articles, and return the retraining ids."""
    from newsmill.jobs.topics import retrain

    with fail_on_user_error():
        return retrain.collect(str(run_id), (params or {})["force"])


@task
def run_step(step: str, retraining: int) -> None:
    """Run `step` (`train`, `evaluate` or `promote`) of the retraining with id `retraining`."""
    from newsmill.jobs.topics import retrain

    with fail_on_user_error():
        step_functions = {"train": retrain.train, "evaluate": retrain.evaluate, "promote": retrain.promote}
        step_functions[step](retraining)


@task_group(group_id="each_language")
def retrain_language(retraining: int) -> None:
    """Chain the steps of one language, so that its failure does not block the other languages."""
    train_task, evaluate_task, promote_task = (
        run_step.override(task_id=step)(step, retraining) for step in ("train", "evaluate", "promote")
    )
    train_task >> evaluate_task >> promote_task


with DAG(
    "newsmill_retrain",
    schedule=AssetOrTimeSchedule(timetable=CronTriggerTimetable("0 3 * * 0", timezone="UTC"), assets=NEW_LABELS_ASSET),
    doc_md=__doc__,
    max_active_runs=1,
    params={"force": Param(False, type="boolean", title="Promote without a comparison")},
    **COMMON_DAG_ARGUMENTS,
):
    add_stage_tasks([retrain_language.expand(retraining=collect_training_data())], {}, [get_stage("classify")])
