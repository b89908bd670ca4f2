"""Registers the corpus pages with Airflow."""

from importlib import import_module
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import conf

if TYPE_CHECKING:
    from starlette.types import Receive, Scope, Send

URL_PREFIX = "/newsmill"
_AIRFLOW_ROOT_PATH = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")


class LazyApp:
    """An ASGI application that imports the pages on the first request, since every Airflow process loads plugins."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from starlette.concurrency import run_in_threadpool

        module = await run_in_threadpool(import_module, "newsmill_ui.app")
        await module.app(scope, receive, send)


class CorpusPlugin(AirflowPlugin):
    name = "newsmill"

    def __init__(self) -> None:
        self.fastapi_apps = [{"name": "Corpus", "app": LazyApp(), "url_prefix": URL_PREFIX}]
        self.external_views = [
            {
                "name": "Corpus",
                "href": f"{_AIRFLOW_ROOT_PATH}{URL_PREFIX}/",
                "destination": "nav",
                "url_route": "corpus",
                "nav_top_level": True,
            }
        ]
