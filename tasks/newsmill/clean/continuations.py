"""Joining of an article that spans several pages."""

from collections.abc import Iterable

from msgspec.structs import replace

from newsmill.clean import clean
from newsmill.records import Article, Page


def append_continuations(article: Article, later_pages: Iterable[Page]) -> Article:
    """Return `article` with the paragraphs of `later_pages`, except repeated ones such as the lead."""
    paragraphs = article.text.split("\n")
    for page in later_pages:
        if isinstance(result := clean(page, is_continuation=True), Article):
            earlier_paragraphs = {article.title, *paragraphs}
            paragraphs += [paragraph for paragraph in result.text.split("\n") if paragraph not in earlier_paragraphs]
    return replace(article, text="\n".join(paragraphs))
