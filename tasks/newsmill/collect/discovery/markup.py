"""Extraction of an HTML page's links and title in linear time. No tree is built, so unclosed tags cost nothing."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from newsmill.collect.discovery.entries import decode_listing
from newsmill.records import Page
from newsmill.urls import normalise_url

_BARE_QUERY = re.compile(r"[a-z]+=\d+")


@dataclass(frozen=True, slots=True)
class HtmlLink:
    tag: str  # `a` or `link`.
    attributes: dict[str, str]
    text_parts: list[str] = field(default_factory=list)


class PageLinks(HTMLParser):
    """The `<a>` and `<link>` elements of `page` that have an `href`, and its `<title>`."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.links: list[HtmlLink] = []
        self.title_parts: list[str] = []
        self._page_url = page.url
        self._base_url: str | None = None
        self._open_text_parts: list[str] | None = None
        self.feed(decode_listing(page.body, page.content_type))
        self.close()

    def resolve_url(self, link: HtmlLink) -> str | None:
        href = link.attributes["href"]
        # Some sites omit the question mark of a query, as in `href="p=1"`.
        return normalise_url(f"?{href}" if _BARE_QUERY.fullmatch(href) else href, self._base_url or self._page_url)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "title" and not self.title_parts:
            self._open_text_parts = self.title_parts
        elif tag in ("a", "link", "base"):
            link = HtmlLink(tag, {name: value or "" for name, value in reversed(attrs)})
            if tag == "a":  # As in a browser, an `<a>` closes the previous one.
                self._open_text_parts = link.text_parts
            if "href" in link.attributes and tag == "base":
                self._base_url = self._base_url or self.resolve_url(link)
            elif "href" in link.attributes:
                self.links.append(link)

    def handle_endtag(self, tag: str) -> None:
        if tag in ("a", "title"):
            self._open_text_parts = None

    def handle_data(self, data: str) -> None:
        if self._open_text_parts is not None:
            self._open_text_parts.append(data)
