"""The settings and secrets of the Airflow that newsmill starts."""

import base64
import json
import os
import secrets
from importlib.util import find_spec
from pathlib import Path

from newsmill.local.home import write_private_file

ADMIN_USERNAME = "admin"
# A DAG run whose `conf` sets this key does not emit the asset event that triggers retraining.
SKIP_RETRAIN_TRIGGER_KEY = "skip_retrain_trigger"
_DEFAULT_SETTINGS = {
    "CORE__LOAD_EXAMPLES": "False",
    "CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
    "CORE__HOSTNAME_CALLABLE": "socket.gethostname",  # The default queries DNS, which can block.
    "CORE__MP_START_METHOD": "fork",  # With Python's default, each worker would import Airflow and the stages again.
    "CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin,viewer:viewer",
    "API__INSTANCE_NAME": "newsmill",
    "LOGGING__COLORED_CONSOLE_LOG": "False",
    "LOGGING__NAMESPACE_LEVELS": "http.access=WARNING httpx2=WARNING",
    # The defaults add seconds to every task.
    "WORKERS__MIN_HEARTBEAT_INTERVAL": "1",
    "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.2",
    # With the defaults, a killed scheduler's tasks stay orphaned for five minutes.
    "SCHEDULER__ORPHANED_TASKS_CHECK_INTERVAL": "10",
    "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90",
    "WORKERS__EXECUTION_API_TIMEOUT": "30",
    "WORKERS__EXECUTION_API_RETRIES": "8",  # Covers a restart of Postgres or the API server.
    "DAG_PROCESSOR__PARSING_PROCESSES": "1",
    "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "600",
}
# By default glibc returns each batch's large buffers to the kernel, which must zero them again for the next batch.
_MALLOC_VARIABLES = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}


def get_dags_directory() -> Path:
    spec = find_spec("newsmill_dags")
    assert spec
    assert spec.origin
    return Path(spec.origin).parent


def _load_or_create_secrets(path: Path, initial_secrets: dict[str, str]) -> dict[str, str]:
    if not path.exists():
        write_private_file(path, json.dumps(initial_secrets, indent=2))
    stored_secrets: dict[str, str] = json.loads(path.read_text())
    return stored_secrets


def get_passwords_path(directory: Path) -> Path:
    return directory / "passwords.json"


def _load_passwords(directory: Path) -> dict[str, str]:
    initial_passwords = {username: secrets.token_urlsafe(18) for username in (ADMIN_USERNAME, "viewer")}
    return _load_or_create_secrets(get_passwords_path(directory), initial_passwords)


def get_admin_password(directory: Path) -> str:
    return _load_passwords(directory)[ADMIN_USERNAME]


def load_secret_settings(directory: Path) -> dict[str, str]:
    """Return the settings for Airflow's keys and passwords, which are generated in `directory` on first use."""
    _load_passwords(directory)
    initial_keys = {
        "API_AUTH__JWT_SECRET": secrets.token_urlsafe(64),
        "API__SECRET_KEY": secrets.token_urlsafe(32),
        "CORE__FERNET_KEY": base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
    }
    password_settings = {"CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(get_passwords_path(directory))}
    return _load_or_create_secrets(directory / "secrets.json", initial_keys) | password_settings


def build_environment(
    secrets_directory: Path, required_settings: dict[str, str], default_settings: dict[str, str]
) -> dict[str, str]:
    """Return the environment of Airflow's processes.

    The user's `AIRFLOW__*` variables override `default_settings`, but not `required_settings`.
    """
    required_settings = (
        required_settings | load_secret_settings(secrets_directory) | {"CORE__DAGS_FOLDER": str(get_dags_directory())}
    )
    # Shards are the unit of parallelism, and a forked process must not inherit a thread pool.
    thread_limits = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    no_proxy_hosts = ",".join(filter(None, (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1")))
    return {
        **{f"AIRFLOW__{name}": value for name, value in (_DEFAULT_SETTINGS | default_settings).items()},
        **thread_limits,
        **_MALLOC_VARIABLES,
        "ARROW_DEFAULT_MEMORY_POOL": "system",  # Arrow's default allocator uses a third more memory.
        **os.environ,
        **{f"AIRFLOW__{name}": value for name, value in required_settings.items()},
        "no_proxy": no_proxy_hosts,
    }
