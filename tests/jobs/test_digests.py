from datetime import date

import pytest

from newsmill.jobs.corpus.digests import build_digest, build_latest_week_digest
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.records import Article
from newsmill.store.connection import execute_sql
from newsmill.store.corpus import digests
from tests.support import add_articles

FLOOD = "Povodeň zaplavila centrum Písku, řeka Otava dosáhla třetího stupně."
MATCH = "Hokejisté Sparty porazili Kometu a postoupili do finále extraligy. Rozhodující branku vstřelil útočník Horák."
NEWS = {
    "https://a.example/flood": (17, f"{FLOOD} Hasiči evakuovali čtyřicet obyvatel nábřeží."),
    "https://b.example/flood": (18, "Řeka Otava zaplavila centrum Písku, povodeň dosáhla třetího stupně. Most stojí."),
    "https://a.example/match": (18, MATCH),
    "https://b.example/match": (18, MATCH),
    "https://c.example/match": (19, MATCH),
    "https://a.example/budget": (19, "Sněmovna schválila státní rozpočet se schodkem dvě stě miliard korun."),
    "https://a.example/old": (1, "Divadlo uvedlo premiéru nové opery o životě skladatele."),
}
WEEK = date(2024, 6, 13), date(2024, 6, 20)


@pytest.fixture
def page_ids(db):
    return add_articles(db, {url: Article(url, text, "cs", f"2024-06-{day:02}") for url, (day, text) in NEWS.items()})


def test_digest_ranks_stories_by_coverage_without_redundant_excerpts(db, page_ids):
    digest = build_digest(db, *WEEK)
    match, flood, _ = digest.stories
    assert [(story.article_count, story.site_count) for story in digest.stories] == [(3, 3), (2, 2), (1, 1)]
    assert (digest.article_count, digest.is_truncated) == (6, False)
    assert " ".join(excerpt.text for excerpt in match.excerpts) == MATCH
    assert len(match.links) == 1
    assert (flood.first_day.day, flood.last_day.day) == (17, 18)
    assert sum("Otava" in excerpt.text for excerpt in flood.excerpts) == 1
    assert all(excerpt.text in NEWS[excerpt.source.url][1] for excerpt in flood.excerpts)


def test_digest_limit_keeps_newest_articles_and_duplicate_represents_original(db, page_ids):
    digest = build_digest(db, *WEEK, max_articles=2)
    assert {story.title for story in digest.stories} == {"https://c.example/match", "https://a.example/budget"}
    assert digest.is_truncated


def test_digest_topic_filter_includes_subtopics(db, page_ids):
    tree = load_active_tree(db)
    subtopic = min(tree.get_subtree(tree.resolve_key("sport")) - {tree.resolve_key("sport")})
    execute_sql(db, "DELETE FROM model_topics")
    execute_sql(
        db, "INSERT INTO model_topics VALUES (:id, :topic, 1)", id=page_ids["https://a.example/match"], topic=subtopic
    )
    assert [story.title for story in build_digest(db, *WEEK, "sport").stories] == ["https://a.example/match"]
    assert build_digest(db, *WEEK, "sport", "hu").stories == []


@pytest.mark.parametrize("frequency_factor", [0, 1000], ids=["frequent_topic", "rare_topic"])
def test_latest_week_digest_orders_by_publication_time(db, monkeypatch, frequency_factor):
    monkeypatch.setattr(digests, "_FREQUENT_TOPIC_FACTOR", frequency_factor)
    times = ["2024-06-19T08:00", "2024-06-19T20:00", "2024-06-19T12:00", "2024-06-01T12:00", "2024-06-19T23:00"]
    news = zip(NEWS.items(), times, strict=False)
    *page_ids, _ = add_articles(
        db, {url: Article(url, text, "cs", f"{time}+02:00") for (url, (_, text)), time in news}
    ).values()
    execute_sql(db, "DELETE FROM model_topics")
    execute_sql(db, "INSERT INTO model_topics SELECT unnest(:ids), 'tennis', 1", ids=page_ids)
    newest_ids, digest = build_latest_week_digest(db, "sport", 5, 2, max_articles=10)
    assert newest_ids == [page_ids[1], page_ids[2], page_ids[0], page_ids[3]]
    assert digest == build_digest(db, date(2024, 6, 13), date(2024, 6, 19), "sport", max_stories=5, max_sentences=2)
    newest_ids, digest = build_latest_week_digest(db, "sport", 5, 2, max_articles=2)
    assert (newest_ids, digest.is_truncated) == ([page_ids[1], page_ids[2]], True)
    assert build_latest_week_digest(db, "weather", 5, 2, max_articles=2) == ([], None)


def test_digest_omits_articles_without_lemmas(db, page_ids):
    execute_sql(
        db, "DELETE FROM layers WHERE stage = 'lemmatise' AND page_id = :id", id=page_ids["https://a.example/budget"]
    )
    assert build_digest(db, *WEEK).article_count == 5


def test_digest_command_prints_dates_and_links_or_hint(newsmill, page_ids):
    text = newsmill("digest", "--until", "2024-06-20").out
    assert "2024-06-17 to 2024-06-18, 2 articles on 2 sites" in text
    assert "2024-06-19 https://a.example/budget" in text
    assert "](https://a.example/budget)" in newsmill("digest", "--since", "2024-06-19", "--format", "markdown").out
    assert "Try --until 2024-06-19" in newsmill("digest").err
    assert newsmill("digest", "--topic", "no such thing").code == 1
