from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import pytest
from msgspec import structs

from newsmill.errors import NewsmillError
from newsmill.jobs.corpus.articles import remove_articles, replace_articles
from newsmill.jobs.topics.counts import get_cached_counts, get_topic_counts, recount_topics
from newsmill.jobs.topics.labels import (
    correct_topics,
    finalise_topics,
    index_labels,
    list_labelled_articles,
    withdraw_correction,
)
from newsmill.jobs.topics.tree_editing import replace_tree
from newsmill.records import Article, Assignment
from newsmill.store.connection import connect, execute_sql
from newsmill.store.topics import assignments
from newsmill.store.topics.labels import count_labelled_stories, find_frequent_keywords
from newsmill.topics.taxonomy.tree import Topic, Tree, load_shipped_tree
from tests.support import add_articles

SERIAL_NUMBERS = count()


def build_article(*keywords, section=None, day="2024-06-19", text=None):
    text = text or " ".join(f"x{next(SERIAL_NUMBERS)}" for _ in range(8))
    return Article("Nic", text, "cs", day, section=section, keywords=keywords)


def store_articles(db, *articles, host="a.example"):
    return list(add_articles(db, {f"https://{host}/{next(SERIAL_NUMBERS)}": article for article in articles}).values())


def read_topic_origins(db, page_id):
    return [(score.topic, score.origin) for score in assignments.read_topics(db, [page_id])[page_id]]


def test_publisher_and_model_topics_are_merged_but_only_labels_are_training_data(db):
    tagged_id, untagged_id = store_articles(db, build_article("Fotbalu", "Praha", section="Počasí"), build_article())
    predictions = [Assignment("football", 0.9), Assignment("film", 0.8), Assignment("tennis", 0.6, is_starter=True)]
    assignments.index_topics(db, {tagged_id: predictions, untagged_id: predictions})
    assert read_topic_origins(db, tagged_id) == [
        ("football", "publisher"), ("weather", "publisher"), ("film", "model"), ("tennis", "starter")
    ]  # fmt: skip
    assert [(story.page_id, story.topics) for story in list_labelled_articles(db, "cs")] == [
        (tagged_id, {"football", "sport", "weather"})
    ]


def test_correction_overrides_topics_survives_cleaning_and_can_be_withdrawn(db):
    (page_id,) = store_articles(db, build_article("fotbal"))
    correct_topics(db, page_id, ["počasí", "weather"])
    replace_articles(db, {page_id: build_article("hokej")})
    assignments.index_topics(db, {page_id: [Assignment("film", 0.5)]})
    index_labels(db, [page_id])
    assert read_topic_origins(db, page_id) == [("weather", "user")]
    correct_topics(db, page_id, [])
    assert (read_topic_origins(db, page_id), list_labelled_articles(db, "cs")) == ([], [])
    withdraw_correction(db, page_id)
    assert read_topic_origins(db, page_id) == [("ice-hockey", "publisher"), ("film", "model")]
    with pytest.raises(NewsmillError, match="not an article"):
        correct_topics(db, page_id + 1, ["sport"])


def test_story_is_labelled_once_when_only_duplicates_are_tagged(db):
    original_id, *duplicate_ids = store_articles(db, build_article(), build_article("tenis"), build_article("tenis"))
    for page_id in (original_id, *duplicate_ids):
        execute_sql(
            db,
            "INSERT INTO duplicate_groups (page_id, original_id) VALUES (:page, :original)",
            page=page_id,
            original=original_id,
        )
    assert [story.topics for story in list_labelled_articles(db, "cs")] == [{"tennis", "sport"}]
    assert count_labelled_stories(db) == {"cs": 1}


def test_latest_correction_of_any_duplicate_applies_to_story(db):
    text = " ".join(f"y{index}" for index in range(30))
    original_id, duplicate_id = store_articles(
        db, build_article("fotbal", text=f"{text} a b c"), build_article("tenis", text=text)
    )
    recount_topics(db)
    correct_topics(db, original_id, ["film"])
    correct_topics(db, duplicate_id, ["weather"])
    assert read_topic_origins(db, original_id) == read_topic_origins(db, duplicate_id) == [("weather", "user")]
    stories = list_labelled_articles(db, "cs")
    assert [(story.page_id, story.topics) for story in stories] == [(original_id, {"weather"})]
    counts = get_cached_counts(db).topics
    assert [counts[key].article_count for key in ("weather", "film", "football")] == [1, 0, 0]
    correct_topics(db, duplicate_id, [])
    assert read_topic_origins(db, original_id) == list_labelled_articles(db, "cs") == []
    withdraw_correction(db, original_id)
    assert ("tennis", "publisher") in read_topic_origins(db, duplicate_id)


def test_site_wide_topics_update_when_articles_are_added_and_removed(db):
    first_id, sport_section_id = store_articles(
        db, build_article("sport", "ekonomika"), build_article("sport", "ekonomika", section="Sport")
    )
    (other_site_id,) = store_articles(db, build_article("sport", "ekonomika"), host="b.example")
    later_ids = store_articles(
        db,
        *(
            build_article("sport", "ekonomika", "film") if index else build_article("sport", "ekonomika")
            for index in range(4)
        ),
    )
    assert (read_topic_origins(db, first_id), read_topic_origins(db, sport_section_id)) == (
        [],
        [("sport", "publisher")],
    )
    assert read_topic_origins(db, later_ids[1]) == [("film", "publisher")]
    remove_articles(db, later_ids)
    db.commit()
    finalise_topics()
    assert (
        read_topic_origins(db, first_id)
        == read_topic_origins(db, other_site_id)
        == [("economy", "publisher"), ("sport", "publisher")]
    )


def test_labels_exclude_template_tag_links_and_section_but_include_keywords(db):
    def build_templated_article(*keywords):
        return structs.replace(build_article(*keywords or ["ropa"], section="Kultura"), tag_links=("ropa",))

    template_only_id, oil_id, *_ = store_articles(
        db,
        build_templated_article(),
        build_templated_article("ropa", "tenis"),
        *(build_templated_article(word) for word in ("golf", "počasí", "volby") * 17),
    )
    assignments.index_topics(db, {template_only_id: [Assignment("oil", 0.5)], oil_id: [Assignment("oil", 0.5)]})
    assert read_topic_origins(db, template_only_id) == [("oil", "model")]
    assert read_topic_origins(db, oil_id) == [("oil", "publisher"), ("tennis", "publisher")]


def test_labels_come_from_tag_links_when_keywords_are_site_wide(db):
    tagged_articles = (
        structs.replace(build_article("sport", "ekonomika"), tag_links=(tag,)) for tag in ["film", "sport"] * 3
    )
    film_id, sport_id, *_ = store_articles(db, *tagged_articles)
    assert (read_topic_origins(db, film_id), read_topic_origins(db, sport_id)) == (
        [("film", "publisher")],
        [("sport", "publisher")],
    )


def test_tag_links_are_suggested_and_remapped_by_new_tree(db):
    (page_id,) = store_articles(db, structs.replace(build_article(), tag_links=("tenis", "nohejbal")))
    assert [keyword for _, keyword, _ in find_frequent_keywords(db, "cs", 0.8, 5)] == ["nohejbal", "tenis"]
    replace_tree(db, Tree([topic for topic in load_shipped_tree().topics.values() if topic.key != "tennis"]))
    assert read_topic_origins(db, page_id) == []


def test_site_counts_are_exact_with_parallel_workers(db):
    page_ids = store_articles(db, *(build_article() for _ in range(24)))
    execute_sql(db, "UPDATE articles SET keywords = '{sport, ekonomika}'")
    db.commit()

    def index_page(page_id):
        with connect() as worker_db:
            index_labels(worker_db, [page_id])
            worker_db.commit()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(index_page, page_ids))
    assert set(execute_sql(db, "SELECT article_count FROM site_topics").scalars()) == {24}
    assert count_labelled_stories(db) == {}


def test_replace_tree_remaps_keywords_and_hides_removed_topics_until_restored(db):
    tagged_id, corrected_id = store_articles(db, build_article("tenis", "nohejbal"), build_article())
    assignments.index_topics(db, {tagged_id: [Assignment("golf", 0.9)]})
    correct_topics(db, corrected_id, ["golf", "chess"])
    remaining_topics = [topic for topic in load_shipped_tree().topics.values() if topic.key not in ("tennis", "golf")]
    reparented_topics = [
        replace(topic, parent="hobbies") if topic.key == "chess" else topic for topic in remaining_topics
    ]
    change = replace_tree(db, Tree([*reparented_topics, Topic("futnet", "sport", {"cs": "nohejbal"})]))
    assert (change.added_keys, change.moved_keys, change.removed_keys) == (["futnet"], ["chess"], ["tennis", "golf"])
    assert (read_topic_origins(db, tagged_id), read_topic_origins(db, corrected_id)) == (
        [("futnet", "publisher")],
        [("chess", "user")],
    )
    replace_tree(db, load_shipped_tree())
    assert read_topic_origins(db, tagged_id) == [("tennis", "publisher"), ("golf", "model")]
    assert read_topic_origins(db, corrected_id) == [("chess", "user"), ("golf", "user")]


def test_topic_counts_are_distinct_per_subtree_and_reflect_corrections(db):
    assert get_topic_counts(db).topics["sport"].article_count == 0
    two_sports_id, *_ = store_articles(
        db,
        build_article("fotbal", "tenis"),
        build_article("hokej", day="2024-06-10"),
        build_article("golf", day="2020-01-01"),
    )
    sport_count = get_topic_counts(db).topics["sport"]
    assert (sport_count.article_count, sport_count.weekly_counts) == (3, (0,) * 10 + (1, 1))
    assert get_topic_counts(db, "hu").topics["sport"].article_count == 0
    correct_topics(db, two_sports_id, ["weather"])
    assert assignments.read_counts(db).is_current
    incremental_counts = get_topic_counts(db)
    assert (incremental_counts.topics["sport"].article_count, incremental_counts.topics["weather"].article_count) == (
        2,
        1,
    )
    recount_topics(db)
    assert get_topic_counts(db) == incremental_counts


def test_finalise_topics_defers_recount_after_small_run_on_large_corpus(db, monkeypatch):
    monkeypatch.setattr("newsmill.jobs.topics.counts._MAX_SMALL_CORPUS_ARTICLES", 2)
    store_articles(db, *(build_article(sport) for sport in ("fotbal", "hokej", "golf", "tenis", "šachy")))
    finalise_topics()
    store_articles(db, build_article("biatlon"))
    finalise_topics()
    assert (get_cached_counts(db).is_current, get_cached_counts(db).topics["sport"].article_count) == (False, 5)
    assert get_topic_counts(db).topics["sport"].article_count == 6
