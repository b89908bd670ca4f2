"""Labels: the topics that publishers' keywords and users' corrections assign to articles."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import chain

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.jobs.topics.counts import is_recount_due, recount_topics, track_topic_change
from newsmill.store.connection import connect
from newsmill.store.topics import labels
from newsmill.topics.taxonomy.keywords import get_keyword_matcher
from newsmill.topics.taxonomy.labels import SITE_WIDE_SHARE, Tags, find_site_wide_topics, match_page_topics
from newsmill.topics.taxonomy.tree import Tree


@dataclass(frozen=True, slots=True)
class LabelledStory:
    page_id: int
    day: date
    topics: frozenset[str]  # Includes their ancestors.


def index_labels(db: Connection, page_ids: Collection[int]) -> None:
    """Map the keywords and sections of `page_ids` to topics. This must be the last step of its transaction."""
    tree = load_active_tree(db)
    _map_tags(db, labels.read_tags(db, list(page_ids)), tree)
    update_site_wide_topics(db, tree)


def remap_labels(db: Connection, version: str) -> None:
    """Remap all keywords, unless they were mapped with `version` of the tree and the code.

    The caller must hold the lock on all pages.
    """
    if labels.get_mapping_version(db) == version:
        return
    tree = load_active_tree(db)
    for batch in labels.iter_tag_batches(db):
        _map_tags(db, batch, tree)
    labels.record_tree_mapping(db, version, tree.topics)
    update_site_wide_topics(db, tree)


def _map_tags(db: Connection, tags_by_page: Mapping[int, Tags], tree: Tree) -> None:
    nonempty_tags = {page_id: tags for page_id, tags in tags_by_page.items() if tags.group_by_source()}
    for language in {tags.language for tags in nonempty_tags.values()}:
        keyword_lists = (
            keywords
            for tags in nonempty_tags.values()
            if tags.language == language
            for keywords in tags.group_by_source().values()
        )
        get_keyword_matcher(tree, language).precompute_lemmas(chain.from_iterable(keyword_lists))
    topics_by_page = {
        page_id: match_page_topics(tags, get_keyword_matcher(tree, tags.language), tree)
        for page_id, tags in nonempty_tags.items()
    }
    if topics_by_page:
        labels.save_publisher_topics(db, topics_by_page)


def update_site_wide_topics(db: Connection, tree: Tree) -> None:
    """Recompute the site-wide topics of every site whose articles were added or removed."""
    labels.increment_change_count(db)
    if sites := labels.apply_site_changes(db):
        counts_by_site = labels.find_repetitive_sites(db, sites, SITE_WIDE_SHARE)
        labels.save_site_wide_topics(
            db, sites, {site: find_site_wide_topics(counts, tree) for site, counts in counts_by_site.items()}
        )


def list_labelled_articles(db: Connection, language: str, limit: int | None = None) -> list[LabelledStory]:
    """Return the newest `limit` labelled stories, oldest first, in an order that is independent of page ids.

    `store.topics.labels.count_labelled_stories` counts them without reading them.
    """
    tree = load_active_tree(db)
    expand_topics = lru_cache(maxsize=None)(lambda topics: frozenset(tree.expand_with_ancestors(topics)))
    return [
        LabelledStory(page_id, day, expand_topics(frozenset(topics)))
        for page_id, day, topics in labels.read_labels(db, language, limit)
    ]


def correct_topics(db: Connection, page_id: int, keys: Iterable[str]) -> None:
    """Replace an article's topics with `keys`, each a topic key, name or keyword. The caller commits."""
    tags = labels.read_tags(db, [page_id])
    if not tags:
        raise NewsmillError(f"Page {page_id} is not an article, so it cannot have topics.")
    tree = load_active_tree(db)
    topics = sorted({tree.resolve_key(key, tags[page_id].language) for key in keys})
    with track_topic_change(db, page_id):
        labels.save_correction(db, page_id, topics)


def withdraw_correction(db: Connection, page_id: int) -> None:
    """Delete an article's correction, which restores its publisher and model topics. The caller commits."""
    with track_topic_change(db, page_id):
        labels.delete_correction(db, page_id)


def finalise_topics() -> None:
    """Finish a run: subtract the articles that it removed from the site counts, and recount topics if due."""
    with connect() as db:
        update_site_wide_topics(db, load_active_tree(db))
        db.commit()
        if is_recount_due(db):
            recount_topics(db)
            db.commit()
