"""Serialises an article as a row of a JSON Lines or Parquet export."""

from collections.abc import Sequence

import msgspec

from newsmill.records import Article, Entity, SpokenSentence, TopicScore
from newsmill.topics.taxonomy.tree import Tree

_LABEL_ORIGINS = ("user", "publisher")


def encode_article_row(
    url: str,
    article: Article,
    sentences: Sequence[SpokenSentence],
    spoken: str,
    summary: Sequence[int],
    scores: Sequence[TopicScore],
    entities: Sequence[Entity],
    tree: Tree,
) -> bytes:
    text, topics = article.text, tree.expand_with_ancestors([score.topic for score in scores])
    row = {
        "url": url,
        "title": article.title,
        "published": article.published,
        "language": article.language,
        "author": article.author,
        "section": article.section,
        "keywords": article.keywords,
        "text": text,
        "spoken": spoken,
        "summary": [text[sentences[index].start : sentences[index].end] for index in summary],
        "topics": sorted(topics),
        "guessed": sorted(
            topics - tree.expand_with_ancestors([score.topic for score in scores if score.origin in _LABEL_ORIGINS])
        ),
        "topic_scores": scores,
        "entities": [
            {
                "text": text[entity.start : entity.end],
                "base": entity.base,
                "full_name": entity.full_name,
                "kind": entity.kind,
                "start": entity.start,
                "end": entity.end,
            }
            for entity in entities
        ],
    }
    line = msgspec.json.encode(row)
    # JSON allows these unescaped, but `str.splitlines` and some editors treat them as line breaks.
    free_text = "".join([text, url, article.title, article.author or "", article.section or "", *article.keywords])
    for separator in "\x85\u2028\u2029":
        if separator in free_text:
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"
