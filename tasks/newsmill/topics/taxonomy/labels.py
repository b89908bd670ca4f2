"""Separates the keywords that describe an article from site-wide keywords that appear on every page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag

from newsmill.languages.keywords import GENERIC_SITE_KEYWORDS
from newsmill.topics.taxonomy.keywords import KeywordMatcher, find_broad_topic
from newsmill.topics.taxonomy.tree import Tree, fold_phrase

ANY_TOPIC = ""  # A pseudo-topic that matches every keyword, used to count the articles that have any.
SITE_WIDE_SHARE = 0.8
MIN_SITE_ARTICLES = 5
# With this many other labels, a site-wide section is kept only if this fraction of them is in its subtree.
_MIN_LABELS_TO_REJECT_SECTION, _MIN_SECTION_AGREEMENT = 50, 0.1


class LabelSource(IntFlag):
    """The page element that a label comes from. A site template may hard-code one and leave the others to editors."""

    KEYWORDS = 1
    TAG_LINKS = 2
    SECTION = 4


@dataclass(frozen=True, slots=True)
class Tags:
    language: str
    keywords: Sequence[str]
    tag_links: Sequence[str]
    section: str | None

    def group_by_source(self) -> dict[LabelSource, Sequence[str]]:
        """Return the keywords of each non-empty source.

        A page that declares no keywords has its tag links in `keywords`; they are counted only as tag links.
        """
        keywords_by_source = {
            LabelSource.KEYWORDS: () if self.keywords == self.tag_links else self.keywords,
            LabelSource.TAG_LINKS: self.tag_links,
            LabelSource.SECTION: [self.section] if self.section else (),
        }
        return {source: keywords for source, keywords in keywords_by_source.items() if keywords}


def _group_sources_by_topic(topics_by_source: Mapping[LabelSource, Iterable[str]]) -> dict[str, LabelSource]:
    sources_by_topic: dict[str, LabelSource] = defaultdict(lambda: LabelSource(0))
    for source, keys in topics_by_source.items():
        for key in keys:
            sources_by_topic[key] |= source
    return sources_by_topic


def match_page_topics(tags: Tags, matcher: KeywordMatcher, tree: Tree) -> dict[str, LabelSource]:
    """Return the topics that `tags` match, each with the sources that match it."""
    keywords_by_source = tags.group_by_source()
    return _group_sources_by_topic(
        {
            source: {ANY_TOPIC, *match_keyword_topics(keywords, matcher, tree)}
            for source, keywords in keywords_by_source.items()
        }
    )


def match_keyword_topics(keywords: Sequence[str], matcher: KeywordMatcher, tree: Tree) -> set[str]:
    """Return the topics that an article's `keywords` match, other than broad ones.

    A list such as `zprávy, sport, ekonomika, foto` is a site's navigation menu, detectable from a single page: a word
    for "news" occurs with several top categories. Those categories are excluded.
    """
    topics = {key for keyword in keywords for key in matcher.match_keyword(keyword) if key != find_broad_topic(keyword)}
    categories = {key for key in topics if not tree.get_ancestors(key)}
    if len(categories) > 1 and not GENERIC_SITE_KEYWORDS.isdisjoint(map(fold_phrase, keywords)):
        return topics - categories
    return topics


def find_site_wide_topics(counts: Mapping[LabelSource, Mapping[str, int]], tree: Tree) -> dict[str, LabelSource]:
    """Return the topics that a site uses so often in a source that they carry no information there.

    `counts` holds the site's article counts by source and topic. A single-subject site keeps its subject as a label:
    `sport` stays unless `ekonomika` is site-wide too, or the site's other labels are mostly unrelated. A section is
    usually set by an editor rather than a template, as in a feed on transport, so its threshold is lower.
    """
    ubiquitous_topics = {source: _find_ubiquitous_topics(source_counts) for source, source_counts in counts.items()}
    informative_counts = Counter[str]()
    for source, source_counts in counts.items():
        informative_counts |= Counter(
            {key: count for key, count in source_counts.items() if key not in ubiquitous_topics[source]}
        )
    article_count = informative_counts.pop(ANY_TOPIC)

    def is_site_subject(key: str, source: LabelSource) -> bool:
        subtree = tree.get_subtree(key)
        subtree_count = sum(count for other_key, count in informative_counts.items() if other_key in subtree)
        if source is LabelSource.SECTION:
            return (
                informative_counts.total() < _MIN_LABELS_TO_REJECT_SECTION
                or subtree_count >= _MIN_SECTION_AGREEMENT * informative_counts.total()
            )
        related_keys = subtree.union(tree.get_ancestors(key))
        unrelated_count = sum(count for other_key, count in informative_counts.items() if other_key not in related_keys)
        max_unrelated_count = max(subtree_count, (1 - SITE_WIDE_SHARE) * article_count + 1)
        return ubiquitous_topics[source] <= related_keys and unrelated_count <= max_unrelated_count

    return _group_sources_by_topic(
        {
            source: {key for key in keys if not is_site_subject(key, source)}
            for source, keys in ubiquitous_topics.items()
        }
    )


def _find_ubiquitous_topics(counts: Mapping[str, int]) -> set[str]:
    if counts[ANY_TOPIC] < MIN_SITE_ARTICLES:
        return set()
    return {key for key, count in counts.items() if count >= SITE_WIDE_SHARE * counts[ANY_TOPIC]} - {ANY_TOPIC}
