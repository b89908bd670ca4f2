"""The topics that a page's URL, section and broad tags suggest. They are evidence for the starter, not labels."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from newsmill.formats.jsonlines import Row
from newsmill.topics.taxonomy.keywords import KeywordMatcher, find_broad_topic

_URL = re.compile(r"\w+://(?P<host>[^/?#]*)(?P<path>[^?#]*)")
_DIRECTORY_NAME = re.compile(r"[^\W\d_]{3,}(?:[-_][^\W\d_]+){0,2}")  # Longer segments are headlines.
_PAGE_FORMAT_NAMES = frozenset({"galerie", "mobile", "tisk"})  # A photo gallery, a mobile site and a print view.


class PageMetadata(NamedTuple):
    url: str = ""
    section: str | None = None
    keywords: Sequence[str] = ()

    @classmethod
    def from_row(cls, row: Row) -> PageMetadata:
        """Read the optional fields `url`, `section` and `keywords`, ignoring values of other types."""
        url, section, keywords = row.get("url"), row.get("section"), row.get("keywords")
        return cls(
            url if isinstance(url, str) else "",
            section if isinstance(section, str) else None,
            list(map(str, keywords)) if isinstance(keywords, list) else (),
        )

    def list_section_names(self) -> list[str]:
        """Return the section, the subdomains and the directories of the URL."""
        match = _URL.match(self.url)
        segments = [*match["host"].split(".")[:-2], *match["path"].strip("/").split("/")[:-1]] if match else []
        names = (name for name in filter(_DIRECTORY_NAME.fullmatch, segments) if name.lower() not in _PAGE_FORMAT_NAMES)
        return [*filter(None, [self.section]), *names]


def match_metadata_topics(pages: Sequence[PageMetadata], matcher: KeywordMatcher) -> list[list[tuple[str, str]]]:
    """Return each page's (phrase, topic key) pairs, one for each topic."""
    phrase_lists = [[*page.list_section_names(), *filter(find_broad_topic, page.keywords)] for page in pages]
    matcher.precompute_lemmas(phrase for phrases in phrase_lists for phrase in phrases)
    phrases_by_key = (
        {key: phrase for phrase in phrases for key in matcher.match_keyword(phrase)} for phrases in phrase_lists
    )
    return [[(phrase, key) for key, phrase in sorted(phrase_by_key.items())] for phrase_by_key in phrases_by_key]
