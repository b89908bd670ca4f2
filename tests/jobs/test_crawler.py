import gzip
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from sqlalchemy.exc import SQLAlchemyError

from newsmill.errors import NewsmillError
from newsmill.jobs.engine.run_checks import check_run_counts
from newsmill.jobs.ingest import crawler, inputs, polling
from newsmill.jobs.ingest.sources import add_source
from newsmill.store.connection import connect, execute_sql
from newsmill.store.ingest import hosts, sources
from newsmill.store.ingest.health import get_source_health
from newsmill.store.ingest.pages import read_pages
from tests.sites import (
    TODAY,
    StubResponse,
    StubSite,
    add_sources,
    build_article,
    build_rss,
    build_sitemap,
    get_stored_urls,
    run_daily_fetch,
)


def crawl_inputs(*urls, **date_bounds):
    params = inputs.build_params(urls, **date_bounds)
    inputs.plan_fetch(params)
    return crawler.crawl_due_links(inputs.get_source_ids(params))


def get_request_intervals(site):
    return [next_request[1] - request[1] for request, next_request in pairwise(site.requests)]


def test_plan_fetch_is_empty_without_sources(db):
    assert polling.plan_fetch() == []
    assert check_run_counts({"sources": [polling.evaluate_saved_sources(TODAY)]}) == {"sources": {}}


def test_feed_supplies_hints_and_is_refetched_conditionally(db, site, monkeypatch):
    monkeypatch.setenv("NEWSMILL_CONTACT", "korpus@example.org")
    add_sources(db, site.publish_articles("/a"))
    item_markup = "<title>Sníh\0</title><category>počasí</category><pubDate>Tue, 14 Jul 2020 00:30:00 CEST</pubDate>"
    site.responses["/rss"] = StubResponse(build_rss("/a", item_markup=item_markup), headers={"ETag": '"1"'})
    assert run_daily_fetch()["pages"] == 1
    [page] = read_pages(db, [1])
    assert (page.hints.title, page.hints.keywords) == ("Sníh", ("počasí",))
    assert page.hints.published == "2020-07-14T00:30:00+02:00"
    assert run_daily_fetch() == {"unchanged": 1}
    assert site.get_requested_paths() == ["/rss", "/a", "/rss"]
    assert all(
        headers["User-Agent"].startswith("newsmill/") and "korpus@" in headers["User-Agent"]
        for *_, headers in site.requests
    )


def test_tracking_parameters_create_no_duplicate_page(db, site):
    add_sources(db, site.publish_articles("/c/7?ref=rss", "/c/7#utm_source=rss", "/c/7", "/c?id=7", "/c?id=8"))
    run_daily_fetch()
    assert get_stored_urls(db, site) == ["/c/7", "/c?id=7", "/c?id=8"]
    assert len(site.get_requested_paths()) == 4


def test_modified_page_is_saved_as_revision(db, site):
    add_sources(db, site.url + "/map")
    for day, text in (("2020-01-01", "first"), ("2020-01-01", "unannounced"), ("2020-01-02", "second")):
        site.responses |= {"/map": build_sitemap(f"/a {day}"), "/a": build_article(text)}
        run_daily_fetch()
    assert site.get_requested_paths().count("/a") == execute_sql(db, "SELECT count(*) FROM revisions").scalar() == 2
    assert [page.body.decode() for page in read_pages(db, [1])] == [build_article("second")]


def test_stalled_feed_times_out_without_blocking_other_sources(db, site, monkeypatch):
    monkeypatch.setenv("NEWSMILL_FETCH_SECONDS", "1.5")
    site.responses["/stalled"] = StubResponse(is_stalled=True)
    add_sources(db, site.url + "/stalled", site.url + "/gone", site.publish_articles("/a"))
    run_daily_fetch()
    assert get_stored_urls(db, site) == ["/a"]
    stalled_source, _, healthy_source = get_source_health(db)
    assert (stalled_source.state, stalled_source.last_error, healthy_source.state) == (
        "failing",
        f"{site.url}/stalled: timed out",
        "ok",
    )
    assert check_run_counts({"sources": [polling.evaluate_saved_sources(TODAY)]})["sources"]["sources that failed"] == 2


def test_run_fails_if_every_source_fails(db, site):
    add_sources(db, site.url + "/gone", site.publish_articles(*(f"/{number}" for number in range(5))))
    site.responses |= {f"/{number}": StubResponse(status=403) for number in range(5)}
    run_daily_fetch()
    assert [(health.failing, health.walled) for health in get_source_health(db)] == [(True, False), (True, True)]
    with pytest.raises(NewsmillError, match="sources failed for 2 of 2"):
        check_run_counts({"sources": [polling.evaluate_saved_sources(TODAY)]})


def test_crawler_retries_after_500_and_429(db, site):
    add_sources(db, site.publish_articles("/a"))
    for path, body in {"/robots.txt": "", **site.responses}.items():
        site.responses[path] = [
            StubResponse(status=500),
            StubResponse(status=429, headers={"Retry-After": "0.3"}),
            body,
        ]
    run_daily_fetch()
    assert get_stored_urls(db, site) == ["/a"]
    assert min(get_request_intervals(site)[1::3]) >= 0.3
    assert get_source_health(db)[0].last_error is None


def test_link_is_deferred_after_max_attempts(db, site):
    add_sources(db, site.publish_articles("/a"))
    site.responses["/a"] = [StubResponse(status=503)] * 4 + [build_article("a")]
    assert run_daily_fetch()["not fetched: HTTP 503 Service Unavailable"] == 1
    assert run_daily_fetch()["pages"] == 1


def test_long_retry_after_defers_site(db, site):
    add_sources(db, site.publish_articles("/a", "/b"))
    site.responses |= dict.fromkeys(("/a", "/b"), StubResponse(status=429, headers={"Retry-After": "3600"}))
    run_daily_fetch()
    run_daily_fetch()
    assert len(site.get_requested_paths()) == 2
    assert get_source_health(db)[0].waiting == 3


def test_robots_wildcards_apply_to_links_and_redirects(db, site):
    add_sources(db, site.publish_articles("/clanek-1", "/clanek-1/diskuse", "/old"))
    site.responses["/robots.txt"] = "\ufeffUser-agent: *\nDisallow: /*/diskuse"
    site.responses["/old"] = StubResponse(status=301, headers={"Location": "/clanek-2/diskuse"})
    assert run_daily_fetch()["not fetched: robots.txt forbids it"] == 2
    assert sorted(site.get_requested_paths()) == ["/clanek-1", "/old", "/rss"]


@pytest.mark.parametrize(("status", "pages"), [(403, ["/a"]), (503, [])])
def test_robots_4xx_allows_and_5xx_defers(db, site, status, pages):
    add_sources(db, site.publish_articles("/a"))
    site.responses["/robots.txt"] = [StubResponse(status=status)] * 4 + [""]
    run_daily_fetch()
    assert (get_stored_urls(db, site), bool(site.get_requested_paths())) == (pages, bool(pages))
    run_daily_fetch()
    assert get_stored_urls(db, site) == ["/a"]


def test_crawl_delay_applies_across_workers_and_redirects(db, site):
    with StubSite() as other_site:
        other_url = other_site.url.replace("127.0.0.1", "other.test")
        add_sources(db, site.publish_articles("/a", "/b", "/c"), f"{other_url}/rss")
        site.responses |= {"/robots.txt": "User-agent: newsmill\nCrawl-delay: 0.15", "/d": build_article("d")}
        other_site.responses |= {
            "/rss": build_rss("/go"),
            "/go": StubResponse(status=302, headers={"Location": f"{site.url}/d"}),
        }
        polling.plan_fetch()
        with ThreadPoolExecutor() as workers:
            assert sum(counts.get("pages", 0) for counts in workers.map(crawler.crawl_due_links, [None] * 3)) == 4
    assert sorted(site.get_requested_paths()) == ["/a", "/b", "/c", "/d", "/rss"]
    assert min(get_request_intervals(site)) >= 0.15


def test_crawl_locks_are_limited_and_exclusive(db):
    assert hosts.acquire_crawl_locks(db, ["c", "b", "a", "d"], 2) == ["c", "b"]
    with connect() as other_db:
        assert hosts.acquire_crawl_locks(other_db, ["c", "b", "a", "d"], 0) == []
        assert hosts.acquire_crawl_locks(other_db, ["c", "b", "a", "d"], 3) == ["a", "d"]


def test_crawler_rejects_non_http_urls_and_untrusted_private_hosts(db, site):
    with StubSite() as intranet:
        intranet_url = intranet.url.replace("127.0.0.1", "intranet.test")
        add_sources(db, site.publish_articles("/a", "/in", "/file", f"{intranet_url}/secret", "file:///no/such/file"))
        site.responses["/in"] = StubResponse(status=302, headers={"Location": f"{intranet_url}/secret"})
        site.responses["/file"] = StubResponse(status=302, headers={"Location": "file:///no/such/file"})
        counts = run_daily_fetch()
    assert (get_stored_urls(db, site), intranet.requests) == (["/a"], [])
    assert counts["not fetched: intranet.test has a private IP address and is not the host of a source"] == 2


def test_oversized_decompressed_body_fails_only_its_link(db, site):
    add_sources(db, site.publish_articles("/a", "/bomb"))
    site.responses["/bomb"] = StubResponse(gzip.compress(b" " * (11 << 20), 1), headers={"Content-Encoding": "gzip"})
    assert run_daily_fetch()["not fetched: larger than the limit of 10 MB"] == 1
    assert get_stored_urls(db, site) == ["/a"]


def test_nested_and_cyclic_sitemaps_are_fetched_once_per_run(db, site):
    site.publish_articles("/a", "/b")
    site.responses |= {
        "/one": build_sitemap("/two", "/set", is_index=True),
        "/two": build_sitemap("/one", is_index=True),
        "/set": build_sitemap("/a", "/more"),
        "/more": gzip.compress(build_sitemap("/b", "/set").encode()),
    }
    add_sources(db, site.url + "/one")
    run_daily_fetch()
    assert sorted(site.get_requested_paths()) == ["/a", "/b", "/more", "/one", "/set", "/two"]
    site.requests.clear()
    run_daily_fetch()
    assert sorted(site.get_requested_paths()) == ["/more", "/one", "/set", "/two"]


def test_front_page_yields_recent_pages_unless_date_range_is_given(db, site):
    site.publish_articles("/a")
    site.responses |= {path: build_article(path) for path in ("/new", "/old", "/older")} | {
        "/": '<html><link rel="alternate" type="application/rss+xml" href="/rss"></html>',
        "/robots.txt": f"Sitemap: {site.url}/index",
        "/index": build_sitemap("/now", "/map-2011-03.xml", "/map-2010-01.xml", is_index=True),
        "/now": build_sitemap(f"/new {TODAY}"),
        "/map-2011-03.xml": build_sitemap("/old 2011-03-20", "/older 2011-03-01"),
    }
    add_sources(db, site.url)
    run_daily_fetch()
    assert get_stored_urls(db, site) == ["/a", "/new"]
    assert get_source_health(db)[0].listings == [f"{site.url}/index", f"{site.url}/rss"]
    crawl_inputs(site.url, since="10. 3. 2011", until="2011-03-31")
    assert get_stored_urls(db, site) == ["/a", "/new", "/old"]
    assert "/map-2010-01.xml" not in site.get_requested_paths()


def test_page_input_is_stored_without_saving_source(db, site):
    site.publish_articles("/a")
    crawl_inputs(site.url + "/a")
    assert (get_stored_urls(db, site), get_source_health(db), run_daily_fetch()) == (["/a"], [], {})


def test_unsaved_source_with_pending_links_can_be_removed(db, site, newsmill):
    inputs.plan_fetch({"inputs": [site.publish_articles("/a")]})
    assert "left by a single run" in newsmill("sources", "list").out
    newsmill("sources", "remove", site.url + "/rss")
    assert (run_daily_fetch(), site.requests) == ({}, [])


def test_source_without_new_pages_has_quiet_state(db, site):
    add_sources(db, site.publish_articles("/a"))
    run_daily_fetch()
    execute_sql(db, "UPDATE pages SET stored_at = now() - interval '4 days'")
    assert get_source_health(db)[0].state == "quiet"


def test_paused_source_is_not_fetched(db, site):
    add_sources(db, site.publish_articles("/a"))
    sources.set_paused(db, 1, True)
    db.commit()
    assert (run_daily_fetch(), site.requests) == ({}, [])


def test_database_disconnect_records_no_source_error_and_keeps_link_due(db, site):
    def terminate_other_sessions():
        condition = "datname = current_database() AND pid <> pg_backend_pid() AND application_name = 'newsmill'"
        execute_sql(db, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {condition}")
        db.commit()
        return build_article("a")

    add_sources(db, site.publish_articles("/a"))
    site.responses["/a"] = [terminate_other_sessions, build_article("a")]
    with pytest.raises(SQLAlchemyError):
        run_daily_fetch()
    assert get_source_health(db)[0].last_error is None
    assert crawler.crawl_due_links()["pages"] == 1


def test_source_with_since_date_fetches_undated_entries(db, site):
    site.publish_articles("/a")
    site.responses |= {
        "/": '<html><a href="/kraj-koupi-nove-vlaky">Vlaky</a>',
        "/kraj-koupi-nove-vlaky": build_article("b"),
    }
    for location in (site.url, site.url + "/rss"):
        add_source(db, location, TODAY.replace(day=1))
    db.commit()
    run_daily_fetch()
    assert get_stored_urls(db, site) == ["/a", "/kraj-koupi-nove-vlaky"]
