from functools import cache

import pytest

from newsmill.topics.taxonomy.keywords import KeywordMatcher
from newsmill.topics.taxonomy.labels import ANY_TOPIC, LabelSource, find_site_wide_topics, match_keyword_topics
from newsmill.topics.taxonomy.tree import Topic, Tree, load_shipped_tree

TREE = load_shipped_tree()
get_matcher = cache(lambda language: KeywordMatcher(TREE, language))


@pytest.mark.parametrize(
    ("language", "keyword", "topics"),
    [
        ("cs", "#FOTBAL", {"football"}),
        ("cs", "hokeji", {"ice-hockey"}),
        ("cs", "Solárních elektráren", {"solar"}),
        ("cs", "zivotni-prostredi", {"environment"}),
        ("cs", "Sport / Tenis", {"sport", "tennis"}),
        ("cs", "Karel Poborský", set()),
        ("cs", "Domácí", set()),
        ("hu", "amerikai foci", {"american-sports"}),
        ("cs", "fit", set()),
        ("cs", "", set()),
        ("hu", "Választások", {"elections"}),
        ("hu", "kórházakban", {"hospitals"}),
        ("hu", "Belföld", set()),
        ("cs", "Komunální volby 2026", {"local-elections"}),
        ("cs", "Extraliga 2025/26", {"domestic-hockey"}),
        ("cs", "Senátní volby", {"senate-elections"}),
        ("cs", "Povodně na Moravě 2024", {"floods"}),
        ("cs", "Válka v Sýrii", {"war"}),
        ("cs", "německá ekonomika", {"economy"}),
        ("cs", "německá vláda", set()),
        ("cs", "Válka v kuchyni", set()),
        ("cs", "2026", set()),
        ("hu", "2024-es önkormányzati választás", {"local-elections"}),
        ("hu", "amerikai elnökválasztás 2024", {"presidential-elections"}),
        ("hu", "Magyar Péter", set()),
        ("sk", "doprava", {"transport"}),
    ],
)
def test_match_keyword_returns_topics(language, keyword, topics):
    assert get_matcher(language).match_keyword(keyword) == topics
    precomputed_matcher = KeywordMatcher(TREE, language)
    precomputed_matcher.precompute_lemmas([keyword, "jiná slova"])
    assert precomputed_matcher.match_keyword(keyword) == topics


@pytest.mark.parametrize(
    ("keywords", "topics"),
    [
        (["zprávy", "sport", "ekonomika", "foto"], set()),
        (["Zprávy", "sport", "ekonomika", "tenis"], {"tennis"}),
        (["zprávy", "sport"], {"sport"}),
        (["Děti", "florbal"], {"floorball"}),
        (["deti", "Děti 2026", "florbal"], {"floorball"}),
        (["Děti", "rodičovství"], {"family"}),
        (["sport", "ekonomika"], {"sport", "economy"}),
    ],
)
def test_match_keyword_topics_ignores_navigation_menu(keywords, topics):
    assert match_keyword_topics(keywords, get_matcher("cs"), TREE) == topics


@pytest.mark.parametrize(
    ("counts", "expected_topics"),
    [
        ({"sport": 100, "economy": 100, "film": 10}, {"sport", "economy"}),
        ({"sport": 100, "film": 30, "elections": 40, "tennis": 10}, {"sport"}),
        ({"sport": 100}, set()),
        ({"sport": 100, "football": 50, "tennis": 20, "corruption": 30}, set()),
        ({"sport": 100, "football": 100, "tennis": 100}, {"football", "tennis"}),
        ({"sport": 85, "politics": 15}, set()),
        ({"sport": 50, "weather": 50}, set()),
    ],
)
def test_site_wide_topics_exclude_site_subject(counts, expected_topics):
    assert find_site_wide_topics({LabelSource.KEYWORDS: {ANY_TOPIC: 100, **counts}}, TREE).keys() == expected_topics


VARIED_COUNTS = {ANY_TOPIC: 90, "oil": 5, "film": 30, "elections": 40}


@pytest.mark.parametrize(
    ("keywords", "source", "source_counts", "expected_topics"),
    [
        (VARIED_COUNTS, LabelSource.TAG_LINKS, {ANY_TOPIC: 10, "oil": 10}, {"oil": LabelSource.TAG_LINKS}),
        (VARIED_COUNTS, LabelSource.TAG_LINKS, {ANY_TOPIC: 4, "oil": 4}, {}),
        (VARIED_COUNTS, LabelSource.SECTION, {ANY_TOPIC: 100, "sport": 100}, {"sport": LabelSource.SECTION}),
        (VARIED_COUNTS | {"roads": 20}, LabelSource.SECTION, {ANY_TOPIC: 100, "transport": 100}, {}),
        ({ANY_TOPIC: 6, "finance": 4, "business": 4}, LabelSource.SECTION, {ANY_TOPIC: 10, "economy": 10}, {}),
        (
            {ANY_TOPIC: 100, "film": 100, "oil": 100},
            LabelSource.SECTION,
            {ANY_TOPIC: 100, "sport": 100},
            {"film": LabelSource.KEYWORDS, "oil": LabelSource.KEYWORDS},
        ),
    ],
)
def test_site_wide_topics_are_per_source_and_subject_uses_all_sources(keywords, source, source_counts, expected_topics):
    assert find_site_wide_topics({LabelSource.KEYWORDS: keywords, source: source_counts}, TREE) == expected_topics


def test_broad_tag_labels_user_topic():
    tree = Tree([Topic("kids", None, {"cs": "Děti"}), Topic("women", None, {"cs": "ona"}, {"cs": ("ženy",)})])
    assert match_keyword_topics(["Děti", "Ženy"], KeywordMatcher(tree, "cs"), tree) == {"kids", "women"}
