"""The corpus pages without Airflow: its authentication is stubbed, and requests go through an in-process client."""

import sys
from importlib import import_module

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from jinja2 import UndefinedError

from newsmill.jobs.topics import retrain
from newsmill.local import airflow_internals
from newsmill.store.connection import execute_sql
from newsmill_ui import rendering
from tests.sites import CONSENT_WALL, build_rss, fetch_and_clean
from tests.support import run_all_stages
from tests.ui.corpus import XSS_PAYLOAD, populate_corpus


@pytest.fixture
def client(db, monkeypatch):
    monkeypatch.setattr(airflow_internals, "get_user_dependency", lambda: lambda: "admin")
    monkeypatch.setattr(airflow_internals, "is_authorised_for_dag", lambda user, method, dag_id: True)
    host_app = FastAPI()
    host_app.mount("/newsmill", import_module("newsmill_ui.app").app)
    with TestClient(host_app, "http://testserver/newsmill", headers={"Sec-Fetch-Site": "same-origin"}) as test_client:
        yield test_client
    for module_name in ("newsmill_ui.app", "newsmill_ui.access"):  # They keep a reference to the stub.
        del sys.modules[module_name]


def check_pages(client, expected_text_by_path):
    for path, expected_text in expected_text_by_path.items():
        response = client.get(path)
        assert response.status_code == 200, path
        assert expected_text in response.text, path
        assert XSS_PAYLOAD not in response.text, path


def get_page_id(db, url):
    return execute_sql(db, "SELECT id FROM pages WHERE url = :url", url=url).scalar_one()


def test_sources_page_shows_reason_and_hides_token_and_cookie(client, db, site):
    site.responses |= {"/rss?token=hunter2": build_rss("/a"), "/a": CONSENT_WALL}
    submit_form(client, "/sources", location=f"{site.url}/rss?token=hunter2")
    fetch_and_clean()
    html = submit_form(client, "/sources/1/cookie", cookie="consent=hunter2")
    assert f'consent wall, for example at <a class="url" href="{site.url}/a"' in html
    assert ("A cookie is set" in html, "hunter2" in html) == (True, False)
    assert "A cookie is set" not in submit_form(client, "/sources/1/cookie/delete")
    response = client.post("/sources", data={"location": "htps://a.example/?token=hunter2"})
    assert (response.status_code, "Did you mean https://a.example/?token=***" in response.text) == (400, True)


def submit_form(client, path, **fields):
    response = client.post(path, data=fields)
    assert response.status_code == 200, path
    return response.text


def test_pages_render_empty_corpus(client):
    check_pages(
        client,
        {
            "/": "The corpus is empty",
            "/sources": "There are no sources",
            "/topics": "No article has a topic yet",
            "/topic?key=sport": "No article has this topic yet",
            "/articles": "There are no articles yet",
            "/models": "No model has been trained yet",
            "/static/corpus.css": "color-scheme",
        },
    )


def test_pages_render_and_forms_update_populated_corpus(client, db, tmp_path):
    xss_page_id = populate_corpus(db, tmp_path)
    for retraining_id in retrain.collect("test"):
        for run_step in (retrain.train, retrain.evaluate, retrain.promote):
            run_step(retraining_id)
    run_all_stages()
    execute_sql(db, "UPDATE sources SET last_error = 'HTTP 503', last_error_at = now(), polled_at = now()")
    db.commit()
    client.get("/topics")  # Refreshes the topic counts in a background task.
    check_pages(
        client,
        {
            "/": "Articles by day",
            "/sources": "HTTP 503",
            "/topics": "<polyline",
            "/topic?key=sport": "Digest",
            "/articles": "Older articles",
            "/articles?q=tramvajemi": "Na koleje vyjely nové tramvaje",
            f"/articles/{get_page_id(db, 'https://other.example/copy')}": "listy.example, 2024-06-19",
            f"/articles/{get_page_id(db, 'https://listy.example/hu/13')}": '<a class="entity ',
            f"/articles/{xss_page_id}": "&lt;script&gt;",
            "/models": "for the starter model, on",
            "/models/1": "weather",
        },
    )
    html = submit_form(client, "/articles/1/topics", retained_topics=["weather"], added_topics="kultura")
    assert html.count("<td>user</td>") == 2
    assert "<td>user</td>" not in submit_form(client, "/articles/1/topics/withdraw")
    assert "Resume" in submit_form(client, "/sources/1/pause")
    assert "Resume" not in submit_form(client, "/sources/1/resume")
    assert "Source added" in submit_form(client, "/sources", location="https://noviny.example/")
    assert "Nothing has failed" in submit_form(client, "/failures/retry")
    assert "The model is in use" in submit_form(client, "/models/1/use")
    retrain.collect("without new labels")
    html = submit_form(client, "/models/starter/cs/use")
    for expected_text in ("Release the hold", "Start that run now", "<td>skipped</td><td>a comparison needs 20"):
        assert expected_text in html
    assert "Release the hold" not in submit_form(client, "/models/holds/cs/release")


@pytest.mark.parametrize(
    ("path", "expected_status"), [("/articles/999", 404), ("/articles?q=%00", 400), ("/articles?topic=nonesuch", 400)]
)
def test_invalid_request_renders_error_message(client, path, expected_status):
    response = client.get(path)
    assert (response.status_code, 'role="alert"' in response.text) == (expected_status, True)


@pytest.mark.parametrize("source", ["{{ article.missing }}", "{% if article.missing %}{% endif %}"])
def test_undefined_template_attribute_raises(source):
    with pytest.raises(UndefinedError):
        rendering._jinja_environment.from_string(source).render(article=object())
