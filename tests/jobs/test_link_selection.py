"""Tests of which links the crawler follows: sitemap entries by priority and URL pattern, and `rel=next` pages."""

import pytest

from newsmill.demo.newspaper import load_stories
from newsmill.formats.limits import MAX_PAGES_PER_ARTICLE
from newsmill.jobs.ingest.page_inspection import MIN_LISTINGS_TO_DROP
from newsmill.records import CLEAN
from newsmill.store.layers import read_layer
from tests.sites import (
    CONSENT_WALL,
    TODAY,
    StubResponse,
    add_sources,
    build_rss,
    build_sitemap,
    build_story,
    fetch_and_clean,
    get_article_paths,
)
from tests.support import build_news_page

STORIES = load_stories("cs")
LISTING = "<html><h1>Štítek</h1>{}</html>".format(
    "".join(f'<div><h2><a href="{story.path}">{story.title} a další zprávy</a></h2></div>' for story in STORIES[:12])
)


def publish_tag_pages(site, tag_count, *other_entries):
    paths = [f"/tag/tema-{index}" for index in range(tag_count)]
    site.responses |= dict.fromkeys(paths, LISTING)
    site.responses["/map"] = build_sitemap(*(f"{path} {TODAY}" for path in paths), *other_entries)
    site.requests.clear()


def count_tag_requests(site):
    return sum(path.startswith("/tag/") for path in site.get_requested_paths())


def test_feed_and_dated_entries_precede_tag_pages_whose_pattern_is_dropped(db, site):
    add_sources(db, site.publish_stories(0, 1), site.url + "/map")
    site.responses |= {"/2020/03/05/a": build_story(2), "/bez-data": build_story(3)}
    publish_tag_pages(site, 100, "/2020/03/05/a", "/bez-data", "/clanek/1")
    fetch_and_clean()
    assert sorted(site.get_requested_paths()[2:4]) == ["/clanek/0", "/clanek/1"]
    assert site.get_requested_paths()[4] == "/2020/03/05/a"
    assert get_article_paths(db, site) == ["/2020/03/05/a", "/bez-data", "/clanek/0", "/clanek/1"]
    assert count_tag_requests(site) == MIN_LISTINGS_TO_DROP
    publish_tag_pages(site, 150)
    fetch_and_clean()
    assert count_tag_requests(site) == 1


@pytest.mark.parametrize("listing_path", ["/map", "/rss"])
def test_article_restores_dropped_pattern(db, site, listing_path):
    add_sources(db, site.publish_stories(), site.url + "/map")
    publish_tag_pages(site, 30)
    fetch_and_clean()
    site.responses |= {"/tag/clanek": build_story(0), listing_path: build_sitemap("/tag/clanek")}
    fetch_and_clean()
    if listing_path == "/rss":
        site.responses |= {"/tag/nove": LISTING, "/map": build_sitemap("/tag/nove")}
        fetch_and_clean()
    assert sum(path.startswith("/tag/tema") for path in site.get_requested_paths()) == 30


def test_undated_articles_and_walls_are_not_dropped(db, site):
    pages = {f"/{index}": build_story(index) for index in range(25)}
    pages |= {f"/zpravy/{index}": CONSENT_WALL for index in range(25)}
    site.responses |= pages | {"/map": build_sitemap(*pages)}
    add_sources(db, site.url + "/map")
    assert fetch_and_clean()["pages"] == 50


def build_part(index, next_path=None, title="Dlouhý rozhovor"):
    page = build_news_page("", title, "\n".join([STORIES[40].paragraphs[0], *STORIES[index].paragraphs]))
    return page.body.replace(b"</head>", f'<link rel="next" href="{next_path}"></head>'.encode() if next_path else b"")


def read_text(db):
    text = read_layer(db, CLEAN, [1])[1].text
    db.commit()
    return text


def publish_parts(db, site, *paths):
    next_paths = [*paths[1:], None]
    site.responses |= {path: build_part(index, next_paths[index]) for index, path in enumerate(paths)}
    site.responses["/rss"] = build_rss(paths[0])
    add_sources(db, site.url + "/rss")


@pytest.mark.parametrize("template", ["/a?strana={}", "/a/{}/", "/a-{}.html"])
def test_continuation_pages_form_one_article(db, site, template):
    publish_parts(db, site, "/a", template.format(2), template.format(3))
    fetch_and_clean()
    assert get_article_paths(db, site) == ["/a"]
    expected_paragraphs = [STORIES[40].paragraphs[0], *(line for story in STORIES[:3] for line in story.paragraphs)]
    assert read_text(db).split("\n") == list(dict.fromkeys(expected_paragraphs))


def test_short_last_page_is_appended(db, site):
    publish_parts(db, site, "/a", "/a/strana-2")
    last_paragraph = "Oprava mostu by podle starosty měla skončit nejpozději na podzim příštího roku."
    site.responses["/a/strana-2"] = build_news_page("", "Dlouhý rozhovor", last_paragraph).body
    fetch_and_clean()
    assert read_text(db).endswith(last_paragraph)


def test_continuation_pages_end_at_limit(db, site):
    publish_parts(db, site, "/a", *(f"/a?page={number}" for number in range(2, 30)))
    assert fetch_and_clean()["continuation pages"] == MAX_PAGES_PER_ARTICLE - 1


@pytest.mark.parametrize("response", [StubResponse(status=404), CONSENT_WALL], ids=["404", "wall"])
def test_failed_continuation_page_is_fetched_in_next_run(db, site, response):
    publish_parts(db, site, "/a", "/a/2")
    site.responses["/a/2"] = [response, site.responses["/a/2"]]
    fetch_and_clean()
    assert read_text(db).endswith(STORIES[0].paragraphs[-1])
    fetch_and_clean()
    assert read_text(db).endswith(STORIES[1].paragraphs[-1])


def test_revision_replaces_continuation_pages_unless_it_is_wall(db, site):
    publish_parts(db, site, "/a", "/a/2")
    for day, (body, last_story_index) in enumerate([(site.responses["/a"], 1), (CONSENT_WALL, 1), (build_part(2), 2)]):
        site.responses |= {"/a": body, "/rss": build_sitemap(f"/a 2020-01-0{day + 1}")}
        fetch_and_clean()
        assert read_text(db).endswith(STORIES[last_story_index].paragraphs[-1])


def test_next_post_and_next_page_of_listing_are_not_appended(db, site):
    site.responses |= {
        "/rss": build_rss("/clanek/1", "/post", "/tag/a"),
        "/clanek/1": build_part(0, "/clanek/2"),
        "/clanek/2": build_part(1, title="Jiná zpráva"),
        "/post": build_part(2, "/other-post"),
        "/tag/a": LISTING.replace("<h1>", '<link rel="next" href="/tag/a/2"><h1>'),
    }
    add_sources(db, site.url + "/rss")
    assert "continuation pages" not in fetch_and_clean()
    assert sorted(site.get_requested_paths()) == ["/clanek/1", "/clanek/2", "/post", "/rss", "/tag/a"]
