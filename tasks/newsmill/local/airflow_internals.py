"""Every use of Airflow's private API and metadata tables. Check this module before raising the Airflow version.

Airflow is imported inside the functions, because the command line imports this module too and must start quickly.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, exists, func, select, text, update

from newsmill.local.processes import wait_until

# By default `airflow db clean` also deletes DAGs and their versions, and fails on those that a retained run refers to.
HISTORY_TABLES = (
    "asset_event", "callback", "celery_taskmeta", "dag_run", "deadline", "job", "log", "revoked_token", "task_instance",
)  # fmt: skip
_SERVICE_MODULES = ("airflow.__main__", "airflow.models.dag", "airflow.models.dagrun", "airflow.models.taskinstance")
_TASK_RUNTIME_MODULES = (
    "airflow.sdk.execution_time.task_runner",
    "airflow.dag_processing.dagbag",
    "airflow.providers.standard.decorators.python",
)
_MAX_IDLE_SECONDS = 2  # Schedules, retries and timeouts become due without any state change.


class TaskStateCount(NamedTuple):
    """The number of task instances of one DAG run that are in `task_state`."""

    run_id: str
    run_state: str
    task_state: str | None
    task_count: int


def count_active_run_tasks(db: Connection) -> set[TaskStateCount]:
    """Count the task instances of queued and running DAG runs by state. Cheap enough to poll many times a second."""
    query = text(
        """SELECT run_id, dag_run.state AS run_state, task_instance.state AS task_state, count(*) AS task_count
           FROM dag_run LEFT JOIN task_instance USING (dag_id, run_id)
           WHERE dag_run.state IN ('queued', 'running') GROUP BY dag_id, run_id, run_state, task_state"""
    )
    return {TaskStateCount(**row) for row in db.execute(query).mappings()}


def create_executor_class() -> type:
    """Return a `LocalExecutor` subclass that blocks the scheduler loop until a task or a run changes state."""
    from airflow import settings
    from airflow.executors.local_executor import LocalExecutor

    class EventDrivenExecutor(LocalExecutor):
        _previous_counts: set[TaskStateCount] | None = None

        def sync(self) -> None:
            """Wait for a state change if the last scheduler iteration made none, since the next would make none too."""
            with settings.get_engine().connect().execution_options(isolation_level="AUTOCOMMIT") as db:
                counts = count_active_run_tasks(db)
                if counts == self._previous_counts:
                    wait_until(
                        lambda: not self.result_queue.empty() or count_active_run_tasks(db) != counts,
                        _MAX_IDLE_SECONDS,
                        0.05,
                    )
            self._previous_counts = counts
            super().sync()

    return EventDrivenExecutor


def import_service_modules() -> None:
    """Import what all Airflow services need, so that processes forked afterwards share it."""
    for module_name in _SERVICE_MODULES:
        import_module(module_name)


def import_task_modules() -> None:
    """Import what Airflow needs to run a task, so that task processes forked afterwards share it."""
    for module_name in _TASK_RUNTIME_MODULES:
        import_module(module_name)


def run_cli(*arguments: str) -> None:
    """Run the `airflow` command in this process."""
    from airflow.__main__ import main

    sys.argv = ["airflow", *arguments]
    main()


def close_pooled_connections() -> None:
    """Close Airflow's idle database connections, which a forked process must not inherit."""
    from airflow import settings

    settings.get_engine().dispose()


def is_scheduling_enabled() -> bool:
    from airflow.configuration import conf

    return conf.getboolean("scheduler", "use_job_schedule")


def trigger_dag_run(dag_id: str, conf: dict[str, object], user: Any) -> bool:
    """Start a run of `dag_id` for `user`, unless one is queued or running. Return False if the DAG is paused."""
    from airflow.api.common.trigger_dag import trigger_dag
    from airflow.models import DagModel, DagRun
    from airflow.utils.session import create_session
    from airflow.utils.types import DagRunTriggeredByType

    with create_session() as session:
        if session.scalar(select(DagModel.is_paused).where(DagModel.dag_id == dag_id)):
            return False
        if not session.scalar(select(exists().where(DagRun.dag_id == dag_id, DagRun.state.in_(("queued", "running"))))):
            trigger_dag(
                dag_id,
                triggered_by=DagRunTriggeredByType.UI,
                triggering_user_name=user.get_name(),
                conf=conf,
                replace_microseconds=False,
                session=session,
            )
    return True


def fail_active_runs() -> None:
    """Mark every queued or running DAG run, and every unfinished task instance, as failed."""
    from airflow.models import DagRun, TaskInstance
    from airflow.utils.session import create_session
    from airflow.utils.state import State

    unfinished_states = [state for state in State.unfinished if state]
    run_values = {"_state": "failed", "end_date": func.now()}
    with create_session() as session:
        session.execute(update(TaskInstance).where(TaskInstance.state.in_(unfinished_states)).values(state="failed"))
        session.execute(update(DagRun).where(DagRun.state.in_(["queued", "running"])).values(run_values))


def get_user_dependency() -> Callable[..., Any]:
    """Return the FastAPI dependency that resolves the logged-in Airflow user, or responds with HTTP 401."""
    from airflow.api_fastapi.core_api.security import get_user

    return get_user


def is_authorised_for_dag(user: Any, method: Literal["GET", "PUT"], dag_id: str) -> bool:
    """Return whether Airflow's auth manager lets `user` read (`GET`) or edit (`PUT`) the DAG `dag_id`."""
    from airflow.api_fastapi.app import get_auth_manager
    from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails

    return get_auth_manager().is_authorized_dag(method=method, details=DagDetails(id=dag_id), user=user)
