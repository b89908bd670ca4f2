from newsmill.topics.sampling import (
    LabelledArticle,
    find_implied_topics,
    has_separable_topics,
    select_holdout_ids,
    select_within_budget,
)
from newsmill.topics.taxonomy.tree import Topic, Tree


def build_articles(*topic_sets):
    return [LabelledArticle(page_id, frozenset(topic_set.split())) for page_id, topic_set in enumerate(topic_sets)]


def test_budget_selects_newest_articles_and_rare_topics():
    articles = build_articles(*["rare"] * 10, *["common"] * 5000)
    selected_articles = select_within_budget(((article, 200) for article in reversed(articles)), max_words=200_000)
    assert selected_articles == articles[:10] + articles[-800:]


def test_budget_is_enforced_when_all_topics_are_rare():
    articles = build_articles(*map(str, range(5000)))
    assert (
        select_within_budget(((article, 200) for article in reversed(articles)), max_words=200_000) == articles[-1000:]
    )


def test_holdout_contains_newest_unseen_articles():
    articles = build_articles(*["sport"] * 100)
    assert select_holdout_ids(articles, set()) == list(range(80, 100))
    assert select_holdout_ids(articles, set(range(30, 100))) == list(range(15, 30))
    assert select_holdout_ids(articles, set(range(90))) == []


def test_single_topic_with_parent_is_not_separable():
    assert not has_separable_topics(build_articles(*["sport hockey"] * 30))
    assert has_separable_topics(build_articles(*["sport hockey"] * 30, *["weather"] * 5))


def test_parent_without_direct_examples_is_implied():
    tree = Tree([Topic("sport", None, {}), Topic("hockey", "sport", {})])
    assert find_implied_topics(build_articles(*["sport hockey"] * 9, "sport"), tree) == {"sport"}
    assert find_implied_topics(build_articles(*["sport hockey", "sport"] * 9), tree) == set()
