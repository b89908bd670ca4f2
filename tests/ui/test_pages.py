"""The corpus pages in Chromium, inside a real Airflow."""

import re

import httpx2
import pytest
from playwright.sync_api import expect

from tests.ui.corpus import XSS_PAYLOAD

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

PAGE_PATHS = ["/", "/sources", "/topics", "/topic?key=sport", "/articles", "/articles/1", "/models", "/models/1"]
POST_PATHS = [
    *("/failures/retry", "/failures/2/retry", "/sources", "/sources/1/pause", "/sources/1/resume"),
    *("/sources/1/cookie", "/sources/1/cookie/delete"),
    *("/articles/1/topics", "/articles/1/topics/withdraw", "/models/1/use"),
    *("/models/recompute", "/models/starter/cs/use", "/models/holds/cs/release"),
]


def create_client(airflow, username=None):
    client = httpx2.Client(base_url=f"{airflow.base_url}/newsmill", trust_env=False, timeout=60)
    if username:
        token_response = client.post(
            f"{airflow.base_url}/auth/token", json={"username": username, "password": airflow.passwords[username]}
        )
        client.cookies["_token"] = token_response.json()["access_token"]
    return client


def test_every_route_requires_login(airflow):
    client = create_client(airflow)
    assert {client.get(path).status_code for path in [*PAGE_PATHS, "/static/corpus.css"]} == {401}
    assert {client.post(path, headers={"Origin": airflow.base_url}).status_code for path in POST_PATHS} == {401}
    client.close()


def test_viewer_role_is_read_only(airflow):
    client = create_client(airflow, "viewer")
    responses = [client.get(path) for path in PAGE_PATHS]
    assert {response.status_code for response in responses} == {200}
    assert not any("<button" in response.text.replace('<button class="primary">Search', "") for response in responses)
    assert {client.post(path, headers={"Origin": airflow.base_url}).status_code for path in POST_PATHS} == {403}
    client.close()


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_cross_origin_post_is_rejected(airflow, headers):
    client = create_client(airflow, "admin")
    assert {client.post(path, headers=headers).status_code for path in POST_PATHS} == {403}
    client.close()


@pytest.mark.parametrize(
    ("path", "expected_status"),
    [
        ("/articles/999999", 404),
        ("/articles/99999999999999999999", 400),
        ("/articles?q=%00", 400),
        ("/articles?q=%27%29+%7C+%21x%27+most", 200),
        ("/articles?topic=nonesuch", 400),
        ("/articles?since=soon", 400),
        ("/topic?key=nonesuch", 400),
        ("/models/999", 400),
    ],
)
def test_invalid_url_renders_page_without_server_error(airflow, path, expected_status):
    client = create_client(airflow, "viewer")
    response = client.get(path)
    assert (response.status_code, "<main" in response.text) == (expected_status, True)
    client.close()


def test_pages_open_from_airflow_navigation_with_its_theme(log_in):
    page = log_in("admin", color_scheme="dark")
    page.goto("/")
    page.get_by_role("link", name="Corpus").click()
    frame = page.frame_locator("iframe")
    expect(frame.get_by_role("img", name="Articles by day")).to_be_visible()
    expect(frame.locator("html")).to_have_css("color-scheme", "dark")
    frame.get_by_role("link", name="Topics").click()
    frame.get_by_role("link", name="sport", exact=False).first.click()
    expect(frame.get_by_role("heading", name="Digest")).to_be_visible()
    frame.get_by_role("link", name="export form").click()
    expect(page).to_have_url(re.compile("/dags/newsmill_export"))
    expect(page.get_by_role("button", name="Trigger").first).to_be_visible()


def test_search_and_correction_are_keyboard_accessible(log_in):
    page = log_in("admin")
    page.goto("/newsmill/articles")
    page.get_by_role("searchbox").press_sequentially("tramvajemi\n")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Na koleje vyjely nové tramvaje").press("Enter")
    expect(page.locator("tr.summary")).to_have_count(5)
    expect(page.locator(".layers")).to_contain_text("sto osmdesát cestujících")
    for checkbox in page.get_by_role("checkbox").all():
        checkbox.press("Space")
    page.get_by_label("Topics to add").press_sequentially("kultura\n")
    expect(page.get_by_role("status")).to_contain_text("Topics saved")
    expect(page.locator("form tbody tr")).to_have_text([re.compile(r"culture[^!]*user")])
    page.get_by_role("button", name="Withdraw").press("Enter")
    expect(page.locator("form tbody")).to_contain_text("publisher")


def test_article_page_lists_duplicates(log_in):
    page = log_in("viewer")
    page.goto("/newsmill/articles?source=other.example")
    page.get_by_role("link", name="Sníh zasypal").click()
    expect(page.get_by_text("listy.example, 2024-06-19, kept")).to_be_visible()


def test_crawled_text_is_escaped(airflow, log_in):
    page = log_in("admin")
    for path in ("/", "/articles?q=radnice", f"/articles/{airflow.xss_page_id}"):
        page.goto(f"/newsmill{path}")
        expect(page.locator("main")).to_contain_text(XSS_PAYLOAD)
        assert page.locator("main img, main script, a[href^=javascript]").count() == 0


def test_forms_add_and_pause_sources_and_retry_failures(airflow, log_in):
    page = log_in("admin")
    page.goto("/newsmill/sources")
    page.get_by_role("textbox").press_sequentially(f"{airflow.base_url}/rss.xml\n")
    page.get_by_role("button", name=f"Pause {airflow.base_url}").click()
    expect(page.get_by_role("row", name="rss.xml")).to_contain_text("paused")
    page.goto("/newsmill/")
    page.get_by_role("button", name="Retry all").click()
    expect(page.get_by_text("Nothing has failed")).to_be_visible()


def test_model_page_shows_metrics_per_topic(log_in):
    page = log_in("admin")
    page.goto("/newsmill/models")
    expect(page.get_by_role("row", name="against").first).to_be_visible()
    page.get_by_role("link", name="Model 1").click()
    expect(page.get_by_role("row", name="weather")).to_be_visible()
