"""Digests: the most covered stories of a date range."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from datetime import date, timedelta
from heapq import nlargest
from itertools import batched

import msgspec
from sqlalchemy import Connection

from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.records import CLEAN, LEMMAS, SENTENCES, SUMMARY, Layer
from newsmill.store.corpus.digests import DigestArticle, list_newest_articles
from newsmill.store.layers import read_layer
from newsmill.summaries.grouping import (
    Vector,
    cluster_articles,
    compute_centroid,
    sort_by_centroid_similarity,
    vectorise_articles,
)
from newsmill.summaries.lead import extract_content_words
from newsmill.summaries.stories import Candidate, Digest, Excerpt, Link, Story, select_excerpts

MAX_DIGEST_ARTICLES = 50_000
_MAX_LINKS_PER_STORY = 5
# Clustering reads only the start of an article, so sentences are decoded lazily.
_PACKED_SENTENCES, _decode_sentence = Layer(LEMMAS.stage, list[msgspec.Raw]), msgspec.msgpack.Decoder(list[str]).decode
type DuplicateGroup = list[DigestArticle]  # The representative article, followed by its duplicates.


def build_digest(
    db: Connection,
    since: date,
    until: date,
    topic: str | None = None,
    language: str | None = None,
    max_stories: int = 10,
    max_sentences: int = 3,
    max_articles: int = MAX_DIGEST_ARTICLES,
) -> Digest:
    """Return the most covered stories among the newest `max_articles` articles from `since` to `until` inclusive.

    `topic` is a key, name or keyword, and includes its subtopics.
    """
    key, topics = None, None
    if topic is not None:
        tree = load_active_tree(db)
        topics = tree.get_subtree(key := tree.resolve_key(topic))
    newest_articles = list_newest_articles(db, since, until, language, topics, max_articles + 1)
    article_count, stories = _build_top_stories(db, newest_articles[-max_articles:], max_stories, max_sentences)
    return Digest(key, since, until, article_count, len(newest_articles) > max_articles, stories)


def build_latest_week_digest(
    db: Connection, key: str, max_stories: int, max_sentences: int, max_articles: int
) -> tuple[list[int], Digest | None]:
    """Return the ids of the newest articles of topic `key`, newest first, and the digest of their latest week."""
    newest_articles = list_newest_articles(
        db, date.min, date.max, None, load_active_tree(db).get_subtree(key), max_articles + 1
    )
    if not newest_articles:
        return [], None
    since = newest_articles[-1].day - timedelta(days=6)
    week_articles = [article for article in newest_articles if article.day >= since]
    article_count, stories = _build_top_stories(db, week_articles[-max_articles:], max_stories, max_sentences)
    digest = Digest(key, since, newest_articles[-1].day, article_count, len(week_articles) > max_articles, stories)
    return [article.page_id for article in reversed(newest_articles[-max_articles:])], digest


def _build_top_stories(
    db: Connection, digest_articles: Sequence[DigestArticle], max_stories: int, max_sentences: int
) -> tuple[int, list[Story]]:
    """Return the number of `digest_articles` that have lemmas, and their `max_stories` most covered stories."""
    groups: list[DuplicateGroup] = []
    vectors = vectorise_articles(_iter_lemmas(db, _group_duplicates(digest_articles), groups))

    def compute_coverage(cluster: list[int]) -> tuple[int, int, int]:
        articles = [article for index in cluster for article in groups[index]]
        return len(articles), len({article.host for article in articles}), cluster[-1]

    excerpt_word_sets: list[Set[str]] = []
    top_stories = []
    for cluster in nlargest(max_stories, cluster_articles(vectors), key=compute_coverage):
        centroid = compute_centroid(cluster, vectors)
        top_stories.append(
            _build_story(
                db,
                [groups[index] for index in sort_by_centroid_similarity(cluster, vectors, centroid)],
                centroid,
                max_sentences,
                excerpt_word_sets,
            )
        )
    return sum(map(len, groups)), top_stories


def _group_duplicates(articles: Sequence[DigestArticle]) -> list[DuplicateGroup]:
    """Group `articles` by original. If the original is not among them, its first duplicate represents the group."""
    groups: defaultdict[int, DuplicateGroup] = defaultdict(list)
    for article in articles:
        groups[article.original_id].append(article)
    return [sorted(group, key=lambda member: member.page_id != member.original_id) for group in groups.values()]


def _iter_lemmas(
    db: Connection, groups: Sequence[DuplicateGroup], lemmatised_groups: list[DuplicateGroup]
) -> Iterator[Iterator[list[str]]]:
    """Yield the lemmas of each of `groups` that has been lemmatised, and append that group to `lemmatised_groups`."""
    for batch in batched(groups, 200):
        lemmas = read_layer(db, _PACKED_SENTENCES, [group[0].page_id for group in batch])
        for group in batch:
            if group[0].page_id in lemmas:
                lemmatised_groups.append(group)
                yield map(_decode_sentence, lemmas[group[0].page_id])


def _iter_candidates(db: Connection, links: Sequence[Link]) -> Iterator[Candidate]:
    page_ids = [link.page_id for link in links]
    articles, sentences = dict(read_layer(db, CLEAN, page_ids)), dict(read_layer(db, SENTENCES, page_ids))
    lemmas, summaries = dict(read_layer(db, LEMMAS, page_ids)), read_layer(db, SUMMARY, page_ids)
    for rank, link in enumerate(links):
        page_id = link.page_id
        # Layers can be missing while a run reprocesses the article.
        if all(page_id in layer for layer in (articles, sentences, lemmas, summaries)):
            for summary_position, index in enumerate(summaries[page_id]):
                if index < min(len(sentences[page_id]), len(lemmas[page_id])):
                    text = articles[page_id].text[sentences[page_id][index].start : sentences[page_id][index].end]
                    yield Candidate(
                        Excerpt(text, link), rank, summary_position, extract_content_words(lemmas[page_id][index])
                    )


def _build_story(
    db: Connection,
    ranked_groups: Sequence[DuplicateGroup],
    centroid: Vector,
    max_sentences: int,
    excerpt_word_sets: list[Set[str]],
) -> Story:
    links = [
        Link(article.page_id, article.url, article.host, article.title, article.day)
        for article, *_ in ranked_groups[:_MAX_LINKS_PER_STORY]
    ]
    articles = [article for group in ranked_groups for article in group]
    days, hosts = [article.day for article in articles], {article.host for article in articles}
    excerpts = select_excerpts(list(_iter_candidates(db, links)), centroid, max_sentences, excerpt_word_sets)
    title = next((link.title for link in links if link.title), links[0].url)
    return Story(title, min(days), max(days), len(articles), len(hosts), excerpts, links)
