"""Detection of the pages on which an article continues.

Blogs also use `rel=next` for the next post, so a link counts only if its URL is the article's with a page number.
"""

import re
from collections import Counter
from urllib.parse import urlsplit

from newsmill.collect.discovery.markup import PageLinks
from newsmill.records import Page
from newsmill.urls import canonicalise_url, get_site

_REL_NEXT = re.compile(rb"""rel=["']?(?:[a-z]+ ){0,3}next""")  # Applied to lower-case markup.
_PAGE_WORD = re.compile(r"pages?|paged|pg|str|stran[ak]|stranka|oldal|lap|seite")
_NON_ARTICLE_WORD = re.compile(r"comment|cpage|koment|kommen|diskus|diskuz|hozzaszol|foto|photo|gal+er")
_EXTENSIONS = {"html", "htm", "php", "aspx"}


def _count_tokens(url: str) -> Counter[str]:
    parts = urlsplit(canonicalise_url(url))
    tokens = re.findall(r"[a-z]+|\d+", f"{parts.path}?{parts.query}".lower())
    return Counter(token for token in tokens if token not in _EXTENSIONS)


def _is_numbered_variant(first_url: str, url: str) -> bool:
    first_tokens, tokens = _count_tokens(first_url), _count_tokens(url)
    added_tokens = tokens - first_tokens
    return (
        get_site(url) == get_site(first_url)
        and first_tokens - tokens <= Counter(["1"])
        and any(token.isdigit() and len(token) < 3 for token in added_tokens)
        and not any(map(_NON_ARTICLE_WORD.match, added_tokens))
    )


def find_next_page_url(page: Page, first_url: str) -> str | None:
    """Return the `rel=next` URL in `page` that may continue the article at `first_url`, or None."""
    if not _REL_NEXT.search(page.body.lower()):
        return None
    page_links = PageLinks(page)
    next_links = (link for link in page_links.links if "next" in link.attributes.get("rel", "").lower().split())
    urls = filter(None, map(page_links.resolve_url, next_links))
    return next((url for url in urls if _is_numbered_variant(first_url, url)), None)


def _read_title_words(page: Page) -> set[str]:
    return set(re.findall(r"[^\W\d]+", " ".join(PageLinks(page).title_parts).lower()))


def is_continuation(first_page: Page, page: Page) -> bool:
    """Return whether `page` continues `first_page`. The titles decide between `/clanek/1` and `/clanek/2`."""
    if not _is_numbered_variant(first_page.url, page.url):
        return False
    is_subpath = page.url.startswith(first_page.url.rstrip("/") + "/")
    has_page_number = is_subpath or any(map(_PAGE_WORD.fullmatch, _count_tokens(page.url)))
    return has_page_number or _read_title_words(first_page) <= _read_title_words(page)
