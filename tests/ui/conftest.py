import json
import shutil
from dataclasses import dataclass

import pytest
from playwright.sync_api import sync_playwright

from newsmill.local.airflow import find_free_port
from newsmill.local.services import open_airflow, open_corpus_url
from newsmill.store.connection import connect
from tests.processes import run_command
from tests.ui.corpus import populate_corpus

_OFFLINE_CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@dataclass(frozen=True)
class AirflowServer:
    base_url: str
    passwords: dict
    xss_page_id: int


@pytest.fixture(scope="package")
def airflow(tmp_path_factory):
    """A real Airflow on a corpus with a model, a duplicate, a rejection, a failure and an XSS payload."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed.")
    home = tmp_path_factory.mktemp("ui")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEWSMILL_HOME", str(home))
        patch.setenv("NEWSMILL_PORT", str(find_free_port()))
        with open_corpus_url() as url, connect(url) as db:
            patch.setenv("NEWSMILL_DATABASE_URL", url)
            xss_page_id = populate_corpus(db, tmp_path_factory.mktemp("saved pages"))
            with open_airflow() as client:
                run_command("retrain")
                passwords = json.loads((home / "airflow" / "passwords.json").read_text())
                patch.undo()
                yield AirflowServer(client.instance.base_url, passwords, xss_page_id)


@pytest.fixture(scope="package")
def browser(airflow):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE_CHROMIUM_FLAGS)


@pytest.fixture
def log_in(airflow, browser):
    """A function that opens the corpus pages through Airflow's login form. Teardown checks for third-party requests."""
    contexts, requested_urls = [], []

    def log_in_as(username, **options):
        contexts.append(browser.new_context(base_url=airflow.base_url, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: requested_urls.append(request.url))
        page.goto("/newsmill/")
        page.locator("[name=username]").fill(username)
        page.locator("[name=password]").fill(airflow.passwords[username])
        page.keyboard.press("Enter")
        page.wait_for_url(f"{airflow.base_url}/newsmill/")
        return page

    yield log_in_as
    for context in contexts:
        context.close()
    assert [url for url in requested_urls if not url.startswith((airflow.base_url, "data:", "blob:"))] == []
