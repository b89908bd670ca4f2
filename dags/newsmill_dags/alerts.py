"""Alerts for a late or failed daily run, sent through Airflow's notifiers."""

import logging
from datetime import timedelta
from typing import Any

from airflow.sdk import DeadlineAlert, DeadlineReference, SyncCallback

from newsmill.settings import read_settings

logger = logging.getLogger(__name__)


def _send_alert(message: str) -> None:
    from pydantic import ImportString, TypeAdapter

    settings = read_settings()
    logger.error(message)
    if settings.alert_email:
        from airflow.providers.smtp.notifications.smtp import SmtpNotifier

        SmtpNotifier(to=settings.alert_email, subject=message, html_content=message)({})
    if settings.alert_notifier:
        notifier_class = TypeAdapter(ImportString[Any]).validate_python(settings.alert_notifier)
        arguments = {name: value.replace("{message}", message) for name, value in settings.alert_arguments.items()}
        notifier_class(**arguments)({})


def alert_failure(context: Any) -> None:
    _send_alert("newsmill: the daily run has failed. Its page in Airflow says what to do.")


# Airflow stores this function's import path with each queued run, so renaming it breaks runs queued before an upgrade.
def alert_lateness() -> None:
    _send_alert(f"newsmill: the daily run has not ended within {read_settings().late_hours:g} hours.")


def build_alert_arguments() -> dict[str, Any]:
    """Return the `DAG` arguments that send an alert on failure and on a missed deadline."""
    interval = timedelta(hours=read_settings().late_hours)
    deadline = DeadlineAlert(DeadlineReference.DAGRUN_QUEUED_AT, interval, SyncCallback(alert_lateness), name="late")
    return {"on_failure_callback": alert_failure, "deadline": deadline}
