"""Settings, read from `NEWSMILL_*` environment variables."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from newsmill.errors import NewsmillError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NEWSMILL_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("newsmill"))
    database_url: str | None = None
    exports: Path | None = None  # The export DAG's root directory; by default `exports` in `home`.
    port: int | None = Field(default=None, ge=1, le=65535)
    shards: int = Field(default_factory=lambda: min(os.process_cpu_count() or 1, 16), ge=1, le=1024)
    batch_seconds: float = Field(default=300, gt=0)
    training_words: int = Field(default=12_000_000, ge=10_000)
    retrain_labels: int = Field(default=1000, ge=1)
    contact: str | None = None
    host_delay: float = Field(default=1, ge=0, le=300)
    fetch_seconds: float = Field(default=60, gt=0)
    fetch_hours: float = Field(default=4, gt=0)
    history_days: int = Field(default=30, ge=1)
    late_hours: float = Field(default=6, gt=0)
    alert_email: str | None = None
    alert_notifier: str | None = None
    alert_arguments: dict[str, str] = Field(default={"text": "{message}"})

    @field_validator("home", "exports")
    @classmethod
    def _resolve_directory(cls, directory: Path | None) -> Path | None:
        return directory and directory.expanduser().resolve()


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first_error = error.errors()[0]
        raise NewsmillError(
            f"NEWSMILL_{str(first_error['loc'][0]).upper()} is not valid: {first_error['msg']}."
        ) from error
    except SettingsError as error:
        raise NewsmillError(f"A NEWSMILL_* variable is not valid JSON: {error}.") from error
