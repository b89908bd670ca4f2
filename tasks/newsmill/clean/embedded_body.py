"""Article text that a page holds only as data: in JSON-LD's `articleBody`, or in JSON such as `__NEXT_DATA__`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from typing import Any

import msgspec

from newsmill.clean.html.layout import build_layout
from newsmill.clean.html.parser import parse_html
from newsmill.clean.parsed_page import ParsedPage
from newsmill.clean.text import compute_word_overlap, normalise_line
from newsmill.formats.encodings import decode_markup
from newsmill.records import Page, Rejected

# A page that shows more text than this is complete. Application state is large, so its limit is lower.
_MAX_TEASER_CHARACTERS, _MAX_STATE_TEASER_CHARACTERS = 2500, 1000
_MIN_BODY_CHARACTERS, _MIN_MISSING_SHARE = 200, 0.4
_SAMPLE_CHARACTERS = 40
_JSON_SCRIPT = re.compile(rb"<script[^<>]{0,200}(?:__NEXT_DATA__|application/json)[^<>]{0,200}>")
_MARKUP = re.compile(r"</\w+>|<br\b")
_TITLE_KEYS = ("title", "headline")
_BODY_KEYS = ("articleBody", "body", "bodyHtml", "content", "contentHtml", "html", "text", "paragraphs", "blocks")
_NODE_KEYS = (*_BODY_KEYS, "rendered", "value", "children", "data", "json")
_INLINE_TYPES = ("text", "span", "link", "hyperlink", "a", "strong", "em")
_NON_TEXT_TYPE = re.compile("image|photo|gallery|video|embed|related|advert|promo", re.IGNORECASE)
_MAX_NODE_DEPTH = 12


def _join_text(node: object, depth: int = 0) -> str:
    """Return the text or HTML in `node`: a string, a list of paragraphs, or a tree of rich-text nodes."""
    if isinstance(node, str):
        return node
    if depth > _MAX_NODE_DEPTH:
        return ""
    if isinstance(node, list):
        return "".join(_join_text(child, depth + 1) + "\n" * isinstance(child, str) for child in node)
    if not isinstance(node, dict):
        return ""
    node_type = str(node.get("type") or node.get("_type") or node.get("nodeType") or "")
    if _NON_TEXT_TYPE.search(node_type):
        return ""
    text = next(filter(None, (_join_text(node[key], depth + 1) for key in _NODE_KEYS if key in node)), "")
    is_inline = node_type in _INLINE_TYPES or (not node_type and not text.rstrip().endswith((".", "!", "?", "“", "”")))
    return text if is_inline else f"{text}\n"


def _iter_objects(value: object) -> Iterator[dict[str, Any]]:
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            yield value
            stack += value.values()
        elif isinstance(value, list):
            stack += value


def _iter_state_objects(page: Page) -> Iterator[dict[str, Any]]:
    source, end = decode_markup(page.body, page.content_type).encode() if _JSON_SCRIPT.search(page.body) else b"", 0
    while (match := _JSON_SCRIPT.search(source, end)) and (end := source.find(b"</script", match.end())) > 0:
        with suppress(ValueError, RecursionError):
            yield from _iter_objects(msgspec.json.decode(source[match.end() : end]))


def _find_state_body(page: Page, title: str) -> str:
    """Return the longest body in the JSON of `page` that has the title `title`, or the body of its "article"."""
    bodies = [""]
    for item in _iter_state_objects(page):
        item_title = next((_join_text(item[key]) for key in _TITLE_KEYS if key in item), "")
        if item_title and min(compute_word_overlap(item_title, title), compute_word_overlap(title, item_title)) > 0.7:
            bodies += (_join_text(item[key]) for key in _BODY_KEYS if key in item)
        for key in ("article", "post"):
            if isinstance(article := item.get(key), dict) and article.keys().isdisjoint(_TITLE_KEYS):
                bodies.append(_join_text(article))
    return max(bodies, key=len)


def _split_paragraphs(body: str, page: Page) -> list[str]:
    body = unescape(body) if "&lt;" in body else body
    if not _MARKUP.search(body):
        return list(filter(None, map(normalise_line, unescape(body).splitlines())))
    html = body if "</p>" in body else body.replace("\n", "<br>")
    document = parse_html(Page(page.url, page.fetched_at, "text/html; charset=utf-8", html.encode(errors="ignore")))
    if isinstance(document, Rejected):
        return []
    layout = build_layout(document.tree)
    return layout.get_lines(layout.blocks)


def complete_paragraphs(parsed_page: ParsedPage, page: Page, title: str, paragraphs: list[str]) -> list[str] | None:
    """Return the lead in `paragraphs` and the embedded body, or None unless the page lacks much of that body."""
    text_length = sum(map(len, paragraphs))
    body = parsed_page.structured_data.article_body
    if text_length < _MAX_STATE_TEASER_CHARACTERS and len(body) <= text_length:
        body = _find_state_body(page, title)
    if text_length > _MAX_TEASER_CHARACTERS or len(body) < max(_MIN_BODY_CHARACTERS, text_length):
        return None
    body_paragraphs = _split_paragraphs(body, page)
    body_text = " ".join(body_paragraphs)
    # Text that the page has, but that was not selected, is captions and the like.
    page_text = parsed_page.layout.get_line(0, len(parsed_page.layout.text))
    step = max(_SAMPLE_CHARACTERS, len(body_text) // 50)
    samples = [body_text[start : start + _SAMPLE_CHARACTERS] for start in range(0, len(body_text), step)]
    if sum(sample not in page_text for sample in samples) <= _MIN_MISSING_SHARE * len(samples):
        return None
    body_start = next(
        (index for index, paragraph in enumerate(paragraphs) if paragraph[:_SAMPLE_CHARACTERS] in body_text), 1
    )
    return [*paragraphs[:body_start], *body_paragraphs]
