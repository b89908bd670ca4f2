import logging

import pytest

from newsmill.jobs.ingest import polling
from newsmill.store.ingest.health import get_source_health
from tests.sites import (
    CONSENT_WALL,
    TODAY,
    StubResponse,
    add_sources,
    build_redirect,
    build_rss,
    build_sitemap,
    build_story,
    fetch_and_clean,
    get_article_paths,
)
from tests.support import export_and_read, run_all_stages

WALL_RESPONSES = [
    pytest.param(CONSENT_WALL, id="status 200"),
    pytest.param(build_redirect("/wall"), id="redirect"),
    pytest.param(build_redirect("/consent?url=1"), id="redirect that robots.txt forbids"),
    pytest.param(build_redirect("/nastaveni-souhlasu"), id="redirect to a script"),
]
PAYWALL = (
    "<html><h1>Kraj koupí nové vlaky</h1><p>Kraj vypíše soutěž na dvacet nových vlaků, které mají jezdit od příštího "
    "roku na všech regionálních tratích.</p><p>Zbytek článku je pro předplatitele.</p></html>"
)


@pytest.fixture
def site(site):
    site.responses |= {
        "/robots.txt": "User-agent: *\nDisallow: /consent",
        "/wall": CONSENT_WALL,
        "/nastaveni-souhlasu": '<html><script src="/app.js"></script></html>',
    }
    return site


def poll_and_get_state(db, site):
    fetch_and_clean()
    [health] = get_source_health(db)
    db.commit()
    reason = health.reason and health.reason.partition(" (")[0]
    return health.state, reason, health.example_url and health.example_url.removeprefix(site.url)


@pytest.mark.parametrize("response", WALL_RESPONSES)
def test_consent_wall_is_named_from_first_run_until_it_ends(db, site, response):
    add_sources(db, site.publish_stories(*range(10)))
    assert poll_and_get_state(db, site) == ("ok", None, None)
    site.publish_stories(*range(11))
    site.responses["/clanek/10"] = response
    for _ in range(2):
        assert poll_and_get_state(db, site) == ("walled", "consent wall", "/clanek/10")
    site.publish_stories(*range(11))
    assert poll_and_get_state(db, site) == ("ok", None, None)


@pytest.mark.parametrize("response", WALL_RESPONSES)
def test_consent_wall_on_front_page_is_named(db, site, response):
    site.responses["/"] = response
    add_sources(db, site.url)
    assert poll_and_get_state(db, site) == ("walled", "consent wall", "/")
    assert "/zasady-ochrany-osobnich-udaju" not in site.get_requested_paths()


def test_sitemap_is_read_behind_walled_front_page(db, site):
    site.responses |= {"/": CONSENT_WALL, "/sitemap.xml": build_sitemap(f"/a {TODAY}"), "/a": build_story(0)}
    add_sources(db, site.url)
    assert poll_and_get_state(db, site) == ("ok", None, None)
    assert get_article_paths(db, site) == ["/a"]


def test_short_video_items_are_no_wall(db, site):
    add_sources(db, site.publish_stories(*range(5)))
    video_item = '<html><h1>Video: Sníh na horách</h1><video src="a.mp4"></video><p>Podívejte se.</p></html>'
    site.responses |= {f"/clanek/{index}": video_item for index in range(5)}
    assert poll_and_get_state(db, site)[0] == "ok"


def test_retries_of_old_paywalled_and_dead_links_leave_source_ok(db, site):
    add_sources(db, site.publish_stories(*range(16)))
    site.responses |= {f"/clanek/{index}": StubResponse(status=404) for index in range(5)}
    assert [poll_and_get_state(db, site) for _ in range(2)] == [("ok", None, None)] * 2
    assert "failed" not in polling.evaluate_saved_sources(TODAY)
    site.responses |= {"/rss": build_rss("/premium"), "/premium": PAYWALL}
    assert poll_and_get_state(db, site) == ("ok", None, None)
    site.responses |= {"/rss": build_rss("/b", "/c"), "/b": PAYWALL, "/c": PAYWALL}
    assert poll_and_get_state(db, site)[:2] == ("walled", "paywall")


def test_reason_is_never_that_of_earlier_poll(db, site, newsmill):
    add_sources(db, site.url + "/rss")
    assert poll_and_get_state(db, site) == ("failing", "HTTP 404 Not Found", "/rss")
    site.responses |= {"/rss": build_rss("/a"), "/a": CONSENT_WALL}
    fetch_and_clean()
    assert f"reason: consent wall\n      example: {site.url}/a\n" in newsmill("sources", "list").out
    assert "404 Not" not in newsmill("sources", "list", "--json").out
    site.responses["/rss"] = StubResponse(status=410)
    assert poll_and_get_state(db, site) == ("failing", "HTTP 410 Gone", "/rss")


def test_broken_next_links_are_named_but_no_failure(db, site):
    add_sources(db, site.publish_stories(*range(5)))
    for index in range(5):
        site.responses[f"/clanek/{index}"] += b'<a rel="next" href="?page=2">'
    assert poll_and_get_state(db, site)[:2] == ("ok", "continuation page 2: HTTP 404 Not Found")


def test_robots_rule_against_all_new_pages_is_named(db, site):
    site.responses["/rss"] = build_rss("/consent-1")
    add_sources(db, site.url + "/rss")
    assert poll_and_get_state(db, site) == ("ok", "robots.txt forbids it", "/consent-1")


def test_token_that_links_repeat_from_source_is_not_stored(db, site):
    paths = [f"/a?code=domaci&id={index}&k=hunter2" for index in range(2)]
    site.responses |= {path: build_story(index) for index, path in enumerate(paths)}
    site.responses["/rss?code=domaci&key=hunter2"] = build_rss(*paths)
    add_sources(db, f"{site.url}/rss?code=domaci&key=hunter2")
    fetch_and_clean()
    assert get_article_paths(db, site) == ["/a?code=domaci&id=0&k=***", "/a?code=domaci&id=1&k=***"]
    assert fetch_and_clean() == {"listings": 1}


def test_token_reaches_server_but_no_output_log_or_export(db, site, newsmill, caplog, tmp_path):
    caplog.set_level(logging.INFO)
    site.responses |= {
        "/rss?token=hunter2": [StubResponse(status=503), build_rss("/a?token=hunter2", "/missing?token=hunter2")],
        "/a?token=hunter2": build_story(0),
    }
    results = [newsmill("sources", "add", f"{site.url}/rss?token=hunter2", f"{site.url}/gone?key=hunter2")]
    fetch_and_clean()
    polling.evaluate_saved_sources(TODAY)
    run_all_stages()
    commands = ("status", "sources list", "sources list --json", "sources pause 1", "sources remove 1")
    results += [newsmill(*command.split()) for command in commands]
    results.append(newsmill("sources", "remove", f"{site.url}/other?token=hunter2"))
    assert get_article_paths(db, site) == ["/a?token=***"]
    assert "/rss?token=***: HTTP 503" in caplog.text
    assert "hunter2" not in f"{results} {caplog.text} {export_and_read(newsmill, tmp_path)}"
