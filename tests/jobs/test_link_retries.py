import io
from itertools import pairwise

import pytest

from newsmill.store.connection import execute_sql
from newsmill.store.ingest.health import get_source_health
from tests.sites import (
    CONSENT_WALL,
    StubResponse,
    StubSite,
    add_sources,
    build_redirect,
    build_rss,
    build_story,
    fetch_and_clean,
    get_article_paths,
    run_daily_fetch,
)

PATHS = ["/clanek/0", "/clanek/1", "/clanek/2"]


def advance_days(db, day_count):
    execute_sql(db, "UPDATE links SET fetched_at = fetched_at - :day_count * interval '1 day'", day_count=day_count)
    db.commit()


@pytest.mark.parametrize(
    "response",
    [
        pytest.param(build_redirect("/wall"), id="redirect to a consent wall"),
        pytest.param(build_redirect("/wall", 301), id="permanent redirect to a consent wall"),
        pytest.param(build_redirect("/udrzba", 307), id="redirect to a maintenance page"),
        pytest.param(build_redirect("/oznameni"), id="redirect to a notice that resembles an article"),
        pytest.param(build_redirect("/private"), id="redirect that robots.txt forbids"),
        pytest.param(build_redirect("/loop"), id="redirect loop"),
        pytest.param(StubResponse(CONSENT_WALL, headers={"ETag": '"1"'}), id="wall with status 200"),
        pytest.param(StubResponse(status=404), id="404"),
    ],
)
def test_next_run_recovers_articles_although_feed_is_unchanged(db, site, response):
    add_sources(db, site.url + "/rss")
    site.responses |= dict.fromkeys(PATHS, response) | {
        "/rss": StubResponse(build_rss(*PATHS), headers={"ETag": '"feed"'}),
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/wall": CONSENT_WALL,
        "/udrzba": "<html><h1>Údržba</h1><p>Brzy jsme zpět.</p></html>",
        "/oznameni": build_story(9),
        "/loop": build_redirect("/loop"),
    }
    fetch_and_clean()
    site.responses |= {path: StubResponse(build_story(int(path[-1])), headers={"ETag": '"1"'}) for path in PATHS}
    fetch_and_clean()
    assert get_article_paths(db, site)[:3] == PATHS
    [health] = get_source_health(db)
    assert (health.state, health.reason, health.last_error) == ("ok", None, None)
    assert run_daily_fetch() == {"unchanged": 1}


@pytest.mark.parametrize("response", [CONSENT_WALL, StubResponse(status=404)], ids=["wall", "404"])
def test_retries_back_off_and_end_until_retry_command(db, site, newsmill, response):
    add_sources(db, site.publish_stories(0), site.url + "/rss2")
    site.responses |= {PATHS[0]: response, "/rss2": site.responses["/rss"]}
    request_days = []
    for previous_day, day in pairwise((0, 0, 1, 2, 3, 4, 7, 8, 15, 16, 100)):
        advance_days(db, day - previous_day)
        site.requests.clear()
        fetch_and_clean()
        request_days += [day] * site.get_requested_paths().count(PATHS[0])
    assert request_days == [0, 1, 2, 4, 8, 16]
    site.publish_stories(0)
    assert newsmill("retry").out.startswith("Queued 1 again.")
    fetch_and_clean()
    assert get_article_paths(db, site) == PATHS[:1]


def test_retry_command_queues_unreviewed_walls(db, site, newsmill):
    add_sources(db, site.publish_stories(0, 1))
    site.responses[PATHS[0]] = CONSENT_WALL
    fetch_and_clean()
    assert newsmill("retry").out.startswith("Queued 1 again.")


def test_retry_command_releases_links_before_it_locks_pages(db, site, newsmill, monkeypatch):
    add_sources(db, site.publish_stories(0))
    site.responses[PATHS[0]] = CONSENT_WALL
    fetch_and_clean()
    lock_links = "SELECT FROM links FOR UPDATE NOWAIT"
    monkeypatch.setattr("newsmill.store.work_queue.lock_all_pages", lambda _: execute_sql(db, lock_links))
    assert newsmill("retry").out.startswith("Queued 1 again.")


def test_gone_page_and_redirected_article_are_not_retried(db, site):
    add_sources(db, site.publish_stories(0, 1))
    site.responses |= {PATHS[0]: StubResponse(status=410), PATHS[1]: build_redirect("/b"), "/b": build_story(1)}
    fetch_and_clean()
    assert fetch_and_clean() == {"listings": 1}


def test_cookie_lasts_for_one_redirect_chain_and_host(db, site):
    def serve_article():
        if site.requests[-1][2]["Cookie"] == "visited=1":
            return build_story(0)
        return build_redirect("/set")

    with StubSite() as other_site:
        other_url = other_site.url.replace("127.0.0.1", "other.test")
        add_sources(db, site.publish_stories(0, 1), other_url + "/rss")
        site.responses |= dict.fromkeys(PATHS, serve_article)
        site.responses["/set"] = lambda: build_redirect(
            f"{other_url}/back{site.requests[-2][0]}", Set_Cookie="visited=1; Path=/"
        )
        other_site.responses |= {f"/back{path}": build_redirect(site.url + path) for path in PATHS}
        fetch_and_clean()
    assert get_article_paths(db, site) == PATHS[:2]
    assert site.get_requested_paths().count("/set") == 2
    assert not any("Cookie" in headers for *_, headers in other_site.requests)


def test_source_cookie_opens_wall_and_stays_secret(db, site, newsmill, monkeypatch, caplog):
    with StubSite() as other_site:
        other_url = other_site.url.replace("127.0.0.1", "other.test")
        add_sources(db, site.publish_stories(0, 1), other_url + "/rss")
        site.responses[PATHS[0]] = lambda: (
            build_story(0) if site.requests[-1][2]["Cookie"] == "consent=hunter2; a=b" else CONSENT_WALL
        )
        site.responses[PATHS[1]] = build_redirect(other_url + "/missing")
        fetch_and_clean()
        monkeypatch.setattr("sys.stdin", io.StringIO("Cookie: consent=hunter2;a=b\r\n"))
        results = [newsmill("sources", "cookie", 1)]
        fetch_and_clean()
    assert get_article_paths(db, site) == PATHS[:1]
    assert not any("Cookie" in headers for *_, headers in other_site.requests)
    monkeypatch.setattr("sys.stdin", io.StringIO("a=hunter2\nX-Header: 1"))
    results += [newsmill("sources", "cookie", 1), newsmill("sources", "list"), newsmill("sources", "list", "--json")]
    assert [result.code for result in results] == [0, 1, 0, 0]
    assert "a cookie is set" in results[2].out
    assert "hunter2" not in f"{results} {caplog.text}"
    newsmill("sources", "cookie", 1, "--clear")
    assert not get_source_health(db)[0].has_cookie
