"""The page that shows one article's layers, and corrects its topics."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response, status

from newsmill.jobs.topics import labels
from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.jobs.topics.explanation import explain_topics
from newsmill.records import CLEAN, ENTITIES, LEMMAS, SENTENCES, SUMMARY, Entity, Layer, Sentence
from newsmill.store import layers
from newsmill.store.corpus.search import list_articles, list_duplicate_group
from newsmill.store.topics.assignments import read_topics
from newsmill.store.topics.labels import is_corrected
from newsmill_ui.fields import FormText, Id
from newsmill_ui.rendering import Db, commit_and_redirect, render_page

router = APIRouter(prefix="/articles/{page_id}")
_MAX_SENTENCES, _MAX_DUPLICATES = 1000, 50


@dataclass(frozen=True, slots=True)
class SentenceRow:
    written_segments: list[tuple[str, Entity | None]]
    spoken_text: str
    lemmas: str
    is_in_summary: bool


def _split_at_entities(
    text: str, sentence: Sentence, entities: Sequence[Entity]
) -> Iterator[tuple[str, Entity | None]]:
    """Yield the segments of `sentence` in `text`, each with the entity that it mentions or with `None`."""
    offset = sentence.start
    start_index, end_index = (
        bisect_left(entities, boundary, key=lambda entity: entity.start) for boundary in (offset, sentence.end)
    )
    for entity in entities[start_index:end_index]:
        yield text[offset : entity.start], None
        yield text[entity.start : entity.end], entity
        offset = entity.end
    yield text[offset : sentence.end], None


@router.get("")
def show_article(request: Request, db: Db, page_id: Id) -> Response:
    def read_list_layer[T](layer: Layer[list[T]]) -> list[T]:
        return layers.read_layer(db, layer, [page_id]).get(page_id, [])

    listed_articles = list_articles(db, [page_id])
    clean_article = layers.read_layer(db, CLEAN, [page_id]).get(page_id)
    if not listed_articles or not clean_article:
        raise HTTPException(status.HTTP_404_NOT_FOUND, f"No article has the id {page_id}.")
    sentences = read_list_layer(SENTENCES)
    entities = read_list_layer(ENTITIES)
    summary = read_list_layer(SUMMARY)
    lemmas = dict(enumerate(read_list_layer(LEMMAS)))
    rows = [
        SentenceRow(
            list(_split_at_entities(clean_article.text, sentence, entities)),
            sentence.spoken,
            " ".join(lemmas.get(index, ())),
            index in summary,
        )
        for index, sentence in enumerate(sentences[:_MAX_SENTENCES])
    ]
    topics = read_topics(db, [page_id])[page_id]
    return render_page(
        request,
        "article",
        article=listed_articles[0],
        clean_article=clean_article,
        rows=rows,
        omitted_sentence_count=len(sentences) - len(rows),
        topics=topics,
        explanations=explain_topics(
            db, page_id, [assignment.topic for assignment in topics], request.app.state.resource_cache
        ),
        tree=load_active_tree(db),
        is_corrected=is_corrected(db, page_id),
        duplicates=list_duplicate_group(db, page_id, _MAX_DUPLICATES),
        versions=layers.read_versions(db, page_id),
    )


@router.post("/topics")
def correct_topics(
    request: Request,
    db: Db,
    page_id: Id,
    retained_topics: Annotated[list[str], Form(default_factory=list, max_length=100)],
    added_topics: FormText = "",
) -> Response:
    labels.correct_topics(db, page_id, [*retained_topics, *filter(None, map(str.strip, added_topics.split(",")))])
    return commit_and_redirect(request, db, f"/articles/{page_id}", "corrected")


@router.post("/topics/withdraw")
def withdraw_correction(request: Request, db: Db, page_id: Id) -> Response:
    labels.withdraw_correction(db, page_id)
    return commit_and_redirect(request, db, f"/articles/{page_id}", "withdrawn")
