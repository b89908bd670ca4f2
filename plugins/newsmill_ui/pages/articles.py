"""The article search page."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response, status

from newsmill.errors import NewsmillError
from newsmill.jobs.corpus.search import search_articles
from newsmill.jobs.export import selection
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.store.corpus.counts import count_articles_by_language
from newsmill.store.topics.assignments import read_topics
from newsmill_ui.fields import QueryText
from newsmill_ui.rendering import Db, render_page

router = APIRouter()
_PAGE_SIZE = 50


@router.get("/articles")
def show_search_results(
    request: Request,
    db: Db,
    q: QueryText = "",
    topic: QueryText = "",
    entity: QueryText = "",
    source: QueryText = "",
    language: QueryText = "",
    since: QueryText = "",
    until: QueryText = "",
    day: date | None = None,
    before: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> Response:
    """Render one page of results. `day` and `before` are the date and id of the previous page's last article."""
    form = {
        "q": q,
        "topic": topic,
        "entity": entity,
        "source": source,
        "language": language,
        "since": since,
        "until": until,
    }
    topics, entities, sources = ([text] if text.strip() else [] for text in (topic, entity, source))
    selection_request = selection.SelectionRequest(
        language or None, topics, since=since or None, until=until or None, sources=sources, entities=entities
    )
    articles, error_message = [], None
    try:
        articles = search_articles(
            db, q, selection_request, _PAGE_SIZE + 1, (day, before) if day else None, request.app.state.resource_cache
        )
    except NewsmillError as error:
        error_message = str(error)
    return render_page(
        request,
        "articles",
        status.HTTP_400_BAD_REQUEST if error_message else status.HTTP_200_OK,
        form=form,
        error_message=error_message,
        articles=articles[:_PAGE_SIZE],
        has_more=len(articles) > _PAGE_SIZE,
        topics=read_topics(db, [article.page_id for article in articles]),
        tree=load_active_tree(db),
        languages=list(count_articles_by_language(db)),
    )
