"""Replacement of the corpus's topic tree, and suggestions of keywords to add to it."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection

from newsmill.jobs.engine.versions import enqueue_stale_layers, install_resource
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.languages.keywords import GENERIC_SITE_KEYWORDS
from newsmill.store import resources, work_queue
from newsmill.store.topics import labels
from newsmill.topics.taxonomy.keywords import get_keyword_matcher
from newsmill.topics.taxonomy.labels import MIN_SITE_ARTICLES, SITE_WIDE_SHARE
from newsmill.topics.taxonomy.tree import Tree, fold_phrase, load_shipped_tree


@dataclass(frozen=True, slots=True)
class TreeChange:
    added_keys: list[str]
    moved_keys: list[str]
    removed_keys: list[str]
    stale_count: int  # Articles that the next run reclassifies.


@dataclass(frozen=True, slots=True)
class KeywordSuggestion:
    keyword: str
    language: str
    article_count: int
    nearest_topic: str | None


def replace_tree(db: Connection, tree: Tree) -> TreeChange | None:
    """Activate `tree` and remap all keywords. Return None if it is already active. The caller commits."""
    old_tree = load_active_tree(db)
    if tree.dump() == old_tree.dump():
        return None
    if tree.dump() == load_shipped_tree().dump():  # A stored tree would override those of later releases.
        work_queue.lock_all_pages(db)
        resources.deactivate_resource(db, "tree", resources.ALL_LANGUAGES)
        stale_count = enqueue_stale_layers(db)
    else:
        stale_count = install_resource(db, "tree", resources.ALL_LANGUAGES, tree.dump(), {"topics": len(tree.topics)})
    return TreeChange(
        added_keys=[key for key in tree.topics if key not in old_tree.topics],
        moved_keys=[
            key for key, topic in tree.topics.items() if old_tree.topics.get(key, topic).parent != topic.parent
        ],
        removed_keys=[key for key in old_tree.topics if key not in tree.topics],
        stale_count=stale_count,
    )


def suggest_keywords(db: Connection, language: str | None, limit: int) -> list[KeywordSuggestion]:
    """Return the `limit` most frequent keywords and sections that map to no topic, excluding site-wide ones."""
    from newsmill.topics.starter.model import get_starter_model  # Lazy, since it imports numba.

    tree = load_active_tree(db)
    counts: Counter[tuple[str, str]] = Counter()
    spellings: dict[tuple[str, str], str] = {}
    for keyword_language, keyword, article_count in labels.find_frequent_keywords(
        db, language, SITE_WIDE_SHARE, MIN_SITE_ARTICLES
    ):
        counts[keyword_language, fold_phrase(keyword)] += article_count
        spellings.setdefault((keyword_language, fold_phrase(keyword)), keyword)
    suggestions: list[KeywordSuggestion] = []
    for (keyword_language, folded_keyword), article_count in counts.most_common():
        if article_count < 2 or len(suggestions) == limit:
            break
        keyword = spellings[keyword_language, folded_keyword]
        if (
            folded_keyword
            and folded_keyword not in GENERIC_SITE_KEYWORDS
            and not get_keyword_matcher(tree, keyword_language).match_keyword(keyword)
        ):
            nearest_topic = get_starter_model(tree, keyword_language).find_nearest_topic(keyword)
            suggestions.append(KeywordSuggestion(keyword, keyword_language, article_count, nearest_topic))
    return suggestions
