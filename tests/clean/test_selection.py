import numpy as np
from selectolax.lexbor import LexborHTMLParser

from newsmill.clean.html.layout import build_layout
from newsmill.clean.metadata.structured_data import StructuredData
from newsmill.clean.parsed_page import build_parsed_page
from newsmill.clean.selection import remove_duplicate_blocks, select_blocks

FIRST_PARAGRAPH = (
    "Kraj koupí dvanáct nových vlaků a první z nich vyjedou na trať mezi Libercem a Turnovem už příští rok."
)
SECOND_PARAGRAPH = (
    "Za soupravy zaplatí přes dvě miliardy korun, z nichž většinu pokryje dotace z evropských fondů na dopravu."
)


def parse_layout(html):
    return build_layout(LexborHTMLParser(html))


def test_select_blocks_lowers_threshold_for_uncertain_scores():
    word_counts = np.full(3, 100, np.float32)
    assert select_blocks(np.float32([0.99, 0.99, 0.35]), word_counts).tolist() == [0, 1]
    assert select_blocks(np.float32([0.35, 0.35, 0.01]), word_counts).tolist() == [0, 1]
    assert select_blocks(np.float32([0.1, 0.1, 0.01]), word_counts).tolist() == []


def test_remove_duplicate_blocks_keeps_short_repeated_lines():
    layout = parse_layout(
        f"<p>Jan Novák řekl:<p>{FIRST_PARAGRAPH}<p>Jan Novák řekl:<p>{SECOND_PARAGRAPH}"
        f"<p>„{FIRST_PARAGRAPH}“<p>{FIRST_PARAGRAPH} {SECOND_PARAGRAPH}"
    )
    assert remove_duplicate_blocks(layout, np.arange(6)).tolist() == [0, 1, 2, 3]


def test_link_share_ignores_anchor_without_href():
    layout = parse_layout(f'<a name="entry"><p>{FIRST_PARAGRAPH}</p></a><a href="/next"><p>{SECOND_PARAGRAPH}</p></a>')
    assert build_parsed_page("file", StructuredData({}, []), layout).features["link_share"].tolist() == [0, 1]


def test_negative_hint_count_excludes_hints_shared_with_core():
    layout = parse_layout(
        f'<div class="sidebar"><p>{FIRST_PARAGRAPH}<p>{SECOND_PARAGRAPH}</p>'
        '<div class="comments"><p>Souhlas.</div></div>'
    )
    features = build_parsed_page("file", StructuredData({}, []), layout).features
    assert features["core_relation"]["negative_hint_count"].tolist() == [0, 0, 1]
