"""Detection of a site's pages about itself: its imprint, policies, contacts and advertising rates."""

import re
import unicodedata
from urllib.parse import unquote

from newsmill.clean.parsed_page import ParsedPage
from newsmill.languages.page_phrases import compile_phrase_pattern

_MAX_TITLE_CHARACTERS = 100
_MIN_OPERATOR_PHRASES = 3
_SAMPLE_CHARACTERS = 1500
_TITLE_SEPARATOR = re.compile(r" [-–—|•·»] ")
# The last segment of a path that has at most two.
_SLUG = re.compile(r"\w+://[^/]+(?:/[^/?#]+)?/([^/?#.]+)(?:\.\w+|/(?:index\.\w+)?)?(?:[?#]|$)")


def _is_site_page_name(name: str) -> bool:
    """Return whether `name`, a title or a slug, names a site page. The phrases have no diacritics, like slugs."""
    ascii_name = unicodedata.normalize("NFD", name[:_MAX_TITLE_CHARACTERS].lower()).encode("ascii", "ignore").decode()
    pattern = compile_phrase_pattern("site_page_names", "{}(?: (?:a|es|and) {})?")
    return bool(pattern.fullmatch(" ".join(re.findall("[a-z0-9]+", ascii_name))))


def is_site_page(parsed_page: ParsedPage, title: str, text: str) -> bool:
    structured_data = parsed_page.structured_data
    if structured_data.has_json_ld_type("NewsArticle"):
        return False
    slug_match = _SLUG.match(parsed_page.url[:500])
    if slug_match and _is_site_page_name(unquote(slug_match[1])):
        return True
    if structured_data.is_dated_article:
        return False
    # Later segments of <title> may name the section.
    if any(map(_is_site_page_name, (title, _TITLE_SEPARATOR.split(structured_data.get_first("<title>"))[0]))):
        return True
    phrases = compile_phrase_pattern("operator_phrases", r" {}").findall(
        " " + text[:_SAMPLE_CHARACTERS].lower().replace("\n", " ")
    )
    return len(set(phrases)) >= _MIN_OPERATOR_PHRASES
