"""A parsed page with the block features that the classifiers need."""

from dataclasses import dataclass
from html import escape

from selectolax.lexbor import LexborHTMLParser

from newsmill.clean.features.blocks import compute_block_features
from newsmill.clean.html.layout import Layout, RecordArray, build_layout
from newsmill.clean.html.parser import parse_html
from newsmill.clean.metadata.structured_data import StructuredData, read_structured_data
from newsmill.clean.reasons import RejectionReason
from newsmill.records import Page, Rejected

TITLE_KEYS = ("og:title", "ld:headline", "twitter:title", "<title>")


@dataclass(frozen=True, slots=True)
class ParsedPage:
    url: str
    structured_data: StructuredData
    layout: Layout
    features: RecordArray  # One record per block.
    headline_index: int  # The block most likely to be the headline.


def build_parsed_page(url: str, structured_data: StructuredData, layout: Layout) -> ParsedPage:
    description = structured_data.get_first("og:description", "description", "ld:description")
    return ParsedPage(
        url,
        structured_data,
        layout,
        *compute_block_features(layout, structured_data.get_first(*TITLE_KEYS), description),
    )


def parse_page(page: Page) -> ParsedPage | Rejected:
    document = parse_html(page)
    if isinstance(document, Rejected):
        return document
    structured_data, layout = (
        read_structured_data(document.tree, page.url),
        build_layout(document.tree, document.style_sheet),
    )
    if not len(layout.blocks):
        # The body of a page that a script renders is empty, but its article may be embedded as data.
        layout = build_layout(LexborHTMLParser(f"<h1>{escape(structured_data.get_first(*TITLE_KEYS))}"))
    return (
        build_parsed_page(page.url, structured_data, layout)
        if len(layout.blocks)
        else Rejected(RejectionReason.TOO_SHORT)
    )
