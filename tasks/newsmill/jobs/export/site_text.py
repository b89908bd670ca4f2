"""Resolves which blocks and keywords belong to a site's template. It reads the whole corpus, not the selection."""

from collections.abc import Sequence
from functools import cache, partial

from msgspec.structs import replace
from sqlalchemy import Connection

from newsmill.duplicates.blocks import Span, find_block_spans
from newsmill.filters.kinds import FilterKind
from newsmill.records import CLEAN, Article, FilterAnnotation, Sentence, SpokenSentence
from newsmill.store.export import site_text
from newsmill.store.layers import read_layer
from newsmill.topics.taxonomy.labels import SITE_WIDE_SHARE
from newsmill.urls import get_site

# A paragraph of background that a few follow-up stories share is not part of the template.
_MIN_BLOCK_STORIES, _MIN_BLOCK_SHARE = 5, 0.01
_MIN_KEYWORD_ARTICLES = 10


class SiteTextResolver:
    def __init__(self, db: Connection) -> None:
        self._db, self._story_counts = db, dict[int, int]()
        self._count_articles = cache(partial(site_text.count_host_articles, db))
        self._find_keywords = cache(partial(site_text.find_site_wide_keywords, db))

    def find_spans(self, page_ids: Sequence[int]) -> dict[int, list[Span]]:
        """Return the spans of the site-wide blocks in each of `page_ids` that has any."""
        blocks_by_page = site_text.read_page_blocks(self._db, page_ids)
        block_hashes = {block for page in blocks_by_page.values() for block in page.repeated_blocks}
        self._story_counts |= site_text.count_block_stories(self._db, block_hashes - self._story_counts.keys())
        site_wide_blocks = {
            page_id: selected_hashes
            for page_id, page in blocks_by_page.items()
            if (selected_hashes := {block for block in page.repeated_blocks if self._is_site_wide(block, page.host)})
        }
        return {
            page_id: find_block_spans(article.text, blocks_by_page[page_id].blocks, site_wide_blocks[page_id])
            for page_id, article in read_layer(self._db, CLEAN, site_wide_blocks).items()
        }

    def _is_site_wide(self, block: int, host: str) -> bool:
        story_count = self._story_counts[block]
        return story_count >= _MIN_BLOCK_STORIES and story_count >= _MIN_BLOCK_SHARE * self._count_articles(host)

    def remove_keywords(self, article: Article, url: str) -> Article:
        """Return `article` without the site-wide keywords of the host of `url`."""
        if not (article.keywords and (host := get_site(url))):
            return article
        site_wide_keywords = self._find_keywords(host, SITE_WIDE_SHARE, _MIN_KEYWORD_ARTICLES)
        return replace(article, keywords=tuple(item for item in article.keywords if item not in site_wide_keywords))


def annotate_spans(
    sentences: Sequence[Sentence | SpokenSentence], spans: Sequence[Span], annotations: Sequence[FilterAnnotation]
) -> list[FilterAnnotation]:
    """Return an annotation for each sentence in `spans` that `annotations` do not already remove."""
    removed_indices = {annotation.sentence_index for annotation in annotations if not annotation.remaining_text}
    return [
        FilterAnnotation(index, FilterKind.REPEATS)
        for start, end in spans
        for index, sentence in enumerate(sentences)
        if start <= sentence.start < end and index not in removed_indices
    ]
