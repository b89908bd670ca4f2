"""The pages that show the topic tree and a single topic."""

from fastapi import APIRouter, BackgroundTasks, Request, Response

from newsmill.jobs.corpus.digests import build_latest_week_digest
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.jobs.topics.counts import get_cached_counts, refresh_counts
from newsmill.store.connection import connect
from newsmill.store.corpus.search import list_articles, list_top_entities
from newsmill.store.topics.assignments import read_topics
from newsmill_ui.fields import QueryText
from newsmill_ui.rendering import Db, render_page

router = APIRouter()
_MAX_DIGEST_ARTICLES, _MAX_LISTED_ARTICLES, _MAX_ENTITIES = 100, 20, 15


def _refresh_topic_counts() -> None:
    with connect() as db:
        refresh_counts(db)
        db.commit()


@router.get("/topics")
def show_topic_tree(request: Request, db: Db, background_tasks: BackgroundTasks) -> Response:
    tree, counts = load_active_tree(db), get_cached_counts(db)
    db.commit()  # The first call computes and caches the counts.
    if not counts.is_current:
        background_tasks.add_task(_refresh_topic_counts)

    def get_sorted_children(parent: str | None) -> list[str]:
        return sorted(tree.get_children(parent), key=lambda key: -counts.topics[key].article_count)

    return render_page(request, "topics", tree=tree, counts=counts, get_sorted_children=get_sorted_children)


@router.get("/topic")
def show_topic(request: Request, db: Db, key: QueryText) -> Response:
    tree = load_active_tree(db)
    topic = tree.topics[tree.resolve_key(key)]
    page_ids, digest = build_latest_week_digest(
        db, topic.key, max_stories=5, max_sentences=2, max_articles=_MAX_DIGEST_ARTICLES
    )
    return render_page(
        request,
        "topic",
        tree=tree,
        topic=topic,
        digest=digest,
        entities=list_top_entities(db, page_ids, _MAX_ENTITIES),
        articles=sorted(
            list_articles(db, page_ids[:_MAX_LISTED_ARTICLES]), key=lambda article: page_ids.index(article.page_id)
        ),
        topics=read_topics(db, page_ids[:_MAX_LISTED_ARTICLES]),
    )
