"""A page's machine-readable metadata: meta tags and JSON-LD."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import unescape
from operator import itemgetter
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from newsmill.clean.text import compute_word_overlap, normalise_line

_METADATA_SELECTOR = 'meta,title,script[type="application/ld+json" i]'
_MAX_VALUE_CHARACTERS, _MAX_ARTICLES = 3000, 50
_ARTICLE_TYPES = ("article", "blogposting", "mediaposting", "report", "review")
# The share of a JSON-LD headline's words that the page's titles must contain, if its URL is another page's or absent.
_MIN_OVERLAP_WITH_OTHER_URL, _MIN_OVERLAP_WITHOUT_URL = 0.4, 0.15
_LEAD_PREFIX_CHARACTERS = 60
_TITLE_KEYS = ("og:title", "twitter:title", "<title>", "og:description", "description")


@dataclass(frozen=True, slots=True)
class StructuredData:
    meta_tags: dict[str, list[str]]  # By lower-case name. The title element is under "<title>".
    json_ld: list[dict[str, Any]]  # Articles first.

    def iter_values(self, *names: str) -> Iterator[str]:
        """Yield the values of each of `names` in order. A name with the prefix "ld:" is a JSON-LD field."""
        for name in names:
            if name.startswith("ld:"):
                values = next(filter(None, (self._extract_strings(item.get(name[3:])) for item in self.json_ld)), [])
            else:
                values = self.meta_tags.get(name, [])
            for value in values:
                # Many sites escape values twice.
                if value := normalise_line(unescape(value[:_MAX_VALUE_CHARACTERS])):
                    yield value

    def get_first(self, *names: str) -> str:
        return next(self.iter_values(*names), "")

    @property
    def has_json_ld_article(self) -> bool:
        return bool(self.json_ld) and _is_article(self.json_ld[0])

    @property
    def is_dated_article(self) -> bool:
        return self.has_json_ld_article or "article:published_time" in self.meta_tags

    @property
    def article_body(self) -> str:
        body = self.json_ld[0].get("articleBody") if self.has_json_ld_article else None
        return body if isinstance(body, str) else ""

    def has_json_ld_type(self, type_name: str) -> bool:
        """Return whether the type of a JSON-LD item contains `type_name`, as those of its subtypes do."""
        return any(type_name in str(item.get("@type")) for item in self.json_ld)

    def _extract_strings(self, value: object) -> list[str]:
        items = value[:100] if isinstance(value, list) else [value]
        names = (self._resolve_name(item) if isinstance(item, dict) else item for item in items)
        return [name for name in names if name and isinstance(name, str)]

    def _resolve_name(self, item: dict[str, Any]) -> object:
        referenced_items = (
            candidate for candidate in self.json_ld if "@id" in item and candidate.get("@id") == item["@id"]
        )
        return item.get("name") or next(
            (candidate["name"] for candidate in referenced_items if "name" in candidate), None
        )


def _is_article(item: dict[str, Any]) -> bool:
    type_name = str(item.get("@type")).lower()
    return any(word in type_name for word in _ARTICLE_TYPES)


def _iter_json_ld_objects(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _iter_json_ld_objects(item)
    elif isinstance(value, dict):
        yield value
        yield from _iter_json_ld_objects(value.get("@graph") or value.get("mainEntity"))


def _get_url_key(url: object) -> str:
    """Return the last path segment and the query of `url`, which all variants of a page's URL share."""
    url = url.get("@id") if isinstance(url, dict) else url
    return url.partition("#")[0].rstrip("/").rpartition("/")[2] if isinstance(url, str) else ""


def _score_article(item: dict[str, Any], url_keys: set[str], titles: str) -> float:
    """Return how well the JSON-LD article `item` matches the page. The score is negative for another story."""
    headline = unescape(str(item.get("headline") or "")[:_MAX_VALUE_CHARACTERS])
    overlap = compute_word_overlap(headline, titles) if headline and titles.strip() else 0.6
    item_url_keys = {_get_url_key(item.get(key)) for key in ("url", "mainEntityOfPage")} - {""}
    if item_url_keys & url_keys:
        return 1 + overlap
    return overlap - (_MIN_OVERLAP_WITH_OTHER_URL if item_url_keys else _MIN_OVERLAP_WITHOUT_URL)


def _remove_lead_from_headline(item: dict[str, Any], title_values: list[str]) -> None:
    """Remove the headline of `item` if it is the lead. `title_values` holds the <h1> and the `_TITLE_KEYS` values."""
    *titles, open_graph_description, description = title_values
    prefix = str(item.get("headline"))[:_LEAD_PREFIX_CHARACTERS]
    is_lead = any(
        lead.startswith(prefix) for lead in (open_graph_description, description, str(item.get("description")))
    )
    if (
        is_lead
        and len(prefix) == _LEAD_PREFIX_CHARACTERS
        and any(titles)
        and not any(prefix[:30] in title for title in titles)
    ):
        del item["headline"]


def read_structured_data(tree: LexborHTMLParser, url: str) -> StructuredData:
    """Return the metadata in `tree`, without the JSON-LD of other stories than the one at `url`."""
    meta_tags: dict[str, list[str]] = defaultdict(list)
    json_ld: list[dict[str, Any]] = []
    for node in tree.css(_METADATA_SELECTOR):
        if node.tag == "meta":
            attributes = node.attributes
            if content := attributes.get("content"):
                for key in ("property", "name", "itemprop"):
                    if name := attributes.get(key):
                        meta_tags[name.lower()].append(content)
        elif node.tag == "script":
            # Sites put line breaks inside strings, and some scripts are invalid JSON.
            with suppress(ValueError, RecursionError):
                json_ld += _iter_json_ld_objects(json.loads(node.text(), strict=False))
        elif node.parent and node.parent.tag in ("head", "body"):
            meta_tags["<title>"].append(node.text())
    articles = [item for item in json_ld if _is_article(item)]
    if articles:
        heading = tree.css_first("h1")
        title_values = [heading.text() if heading else "", *(meta_tags.get(key, [""])[0] for key in _TITLE_KEYS)]
        titles = " ".join(unescape(value[:_MAX_VALUE_CHARACTERS]) for value in title_values)
        url_keys = set(map(_get_url_key, [url, url.partition("?")[0], *meta_tags.get("og:url", [])]))
        scored_articles = [(_score_article(item, url_keys, titles), item) for item in articles[:_MAX_ARTICLES]]
        articles = [item for score, item in sorted(scored_articles, key=itemgetter(0), reverse=True) if score >= 0]
        for item in articles:
            _remove_lead_from_headline(item, title_values)
    return StructuredData(meta_tags, [*articles, *(item for item in json_ld if not _is_article(item))])
