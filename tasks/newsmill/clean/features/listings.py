"""Page-level features and the classification of pages as listings or articles."""

import re

import numpy as np

from newsmill.clean.features.blocks import ELLIPSIS_ENDING
from newsmill.clean.forest import FloatArray, Forest
from newsmill.clean.html.element_flags import FLAGS
from newsmill.clean.parsed_page import ParsedPage
from newsmill.languages.page_phrases import compile_phrase_pattern

_LISTING_URL = re.compile(
    r"/(?:page|oldal|stran\w+|tags?|tema\w*|stitk?\w+|cimke|category|kategori\w|rubrika|rovat|author|autor|szerzo)/[^/]*/?$"
    r"|/(?:archiv\w*|search|hledani|kereso|kereses|clanky|zpravy|aktuality|hirek|cikkek)/?(?:index\.\w+)?(?:$|\?)"
    r"|/(?:page|oldal|strana|stranka)[-_]?\d+(?:\.\w+|/)?$|/20\d\d/\d\d(?:/\d\d)?/?$|[?&](?:date|datum)="
)
_PAGE_NUMBER_TITLE = re.compile(r"(?:page|stran(?:k)?a|stránka) \d+(?! ?\w{3})|\d\. (?:oldal|strana)\b")
_ARCHIVE_TITLE = re.compile(r"arch[ií]v(?:um|es?)?(?: článků| zpráv)?(?:$| [-–—|•·»] )")
# Long articles and live blogs are paginated too, and a small site's front page may be its only article.
_AMBIGUOUS_URL = re.compile(r"[?&](?:page|start|offset|strana|oldal|s|q)\b|^\w+://[^/]+/?$")
# A live blog resembles a listing, so the threshold is higher if the metadata declares a dated article.
_THRESHOLD, _DECLARED_ARTICLE_THRESHOLD = 0.5, 0.8
_MAX_ENTRY_HEADER_BLOCKS, _MAX_SHORT_LINKS = 5, 20
_LINK_FEATURES = ("link_share", "teaser_prose", "entry_count", "link_text_ratio", "links_per_block", "pager")
# The monotone constraint of each feature: a higher value may only raise (1) or only lower (-1) the probability of a
# listing. The training data has few listings, and the constraints limit overfitting.
PAGE_CONSTRAINTS = {
    "text": -1,
    "text_share": -1,
    "main_parent_text": -1,
    "longest_block": -1,
    "teaser_share": 1,
    "link_share": 1,
    "ellipsis_share": 1,
    "links_per_block": 1,
    "teasers_after_headline": 1,
    "teaser_prose": 1,
    "pager": 1,
    "uninterrupted_text": -1,
    "uninterrupted_share": -1,
    "entry_count": 1,
    "linked_heading_count": 1,
    "read_more_count": 1,
    "entry_text_share": 1,
    "link_text_ratio": 1,
    "links_before_text": 1,
    "listing_title": 1,
    "headline_match": -1,
    "headline_words": -1,
    "declared_article": -1,
    "declared_date": -1,
    "listing_url": 1,
    "url_word_count": -1,
}


def _compute_entry_features(parsed_page: ParsedPage, text_lengths: FloatArray) -> dict[str, float]:
    """Return features of how links divide the text into entries. `text_lengths` is each block's expected text."""
    block_features, layout = parsed_page.features, parsed_page.layout
    is_link, is_prose = block_features["link_share"] > 0.6, block_features["prose_length"] > 0
    containers = layout.blocks["container"]
    styles = layout.elements["style_hash"][containers]
    is_heading = layout.elements["inherited_flags"][containers] & FLAGS["heading_tag"] != 0
    run_lengths = np.bincount(is_link.cumsum(), text_lengths)
    # An entry is the first prose after a link. A listing repeats one style of entry, even if it has low scores.
    indices = np.arange(len(is_link))
    last_link_indices = np.maximum.accumulate(np.where(is_link, indices, -_MAX_ENTRY_HEADER_BLOCKS - 1))
    is_body = is_prose & ~is_link & ~is_heading
    body_counts = is_body.cumsum()
    is_entry = is_body & (indices - last_link_indices <= _MAX_ENTRY_HEADER_BLOCKS)
    is_entry &= body_counts - body_counts[np.maximum(last_link_indices, 0)] == 1
    is_main_style = styles == styles[text_lengths.argmax()]
    lengths = block_features["length"]
    link_lengths = (lengths * (is_link & (lengths > 30)))[parsed_page.headline_index :]
    text_offset = max(int(text_lengths.argmax()) - parsed_page.headline_index, 0)
    total_text = float(text_lengths.sum()) + 1
    is_inside_text = np.abs(text_lengths.cumsum() / total_text - 0.5) < 0.48
    short_links = layout.get_lines(layout.blocks[is_link & is_inside_text & (lengths < 30)][:_MAX_SHORT_LINKS])
    read_more_pattern = compile_phrase_pattern("read_more_labels", r"\W*{}\W*")
    return {
        "read_more_count": sum(bool(read_more_pattern.fullmatch(line.lower())) for line in short_links),
        "uninterrupted_text": run_lengths.max(),
        "uninterrupted_share": run_lengths.max() / total_text,
        "entry_count": np.count_nonzero(is_entry & is_main_style),
        "linked_heading_count": np.count_nonzero(is_link & is_heading & is_inside_text),
        "entry_text_share": float(text_lengths @ is_entry) / total_text,
        "link_text_ratio": link_lengths[:60].sum() / total_text,
        "links_before_text": link_lengths[1:text_offset].sum() / total_text,
    }


def compute_page_features(parsed_page: ParsedPage, scores: FloatArray) -> FloatArray:
    block_features, structured_data = parsed_page.features, parsed_page.structured_data
    lengths = block_features["length"]
    prose_lengths = block_features["prose_length"]
    is_teaser = block_features["is_teaser"]
    text_lengths = scores * lengths
    total_text, text_indices = float(text_lengths.sum()) + 1, np.flatnonzero(scores > 0.5)
    is_long_link = (block_features["link_share"] > 0.8) & (lengths > 18)
    following_blocks = slice(parsed_page.headline_index + 1, parsed_page.headline_index + 40)
    headline, url = block_features[parsed_page.headline_index], parsed_page.url[:500]
    title = structured_data.get_first("<title>").lower()
    features = _compute_entry_features(parsed_page, text_lengths) | {
        "text": total_text,
        "text_share": scores @ prose_lengths / (prose_lengths.sum() + 1),
        "main_parent_text": (block_features["ancestor_text"][:, 0] * scores).max() * total_text,
        "longest_block": text_lengths.max(),
        "teaser_share": text_lengths @ is_teaser / total_text,
        "link_share": text_lengths @ (block_features["link_share"] * (lengths > 30)) / total_text,
        "ellipsis_share": text_lengths @ (block_features["ending"] == ELLIPSIS_ENDING) / total_text,
        "links_per_block": np.count_nonzero(is_long_link[text_indices[0] : text_indices[-1]]) / len(text_indices)
        if len(text_indices)
        else 1,
        "teasers_after_headline": prose_lengths[following_blocks]
        @ is_teaser[following_blocks]
        / (prose_lengths[following_blocks].sum() + 1),
        "teaser_prose": prose_lengths @ is_teaser / (prose_lengths.sum() + 1),
        "pager": np.count_nonzero(
            (block_features["digit_share"] > 0.45)
            & (block_features["link_share"] > 0.5)
            & (block_features["word_count"] == 1)
        ),
        "listing_title": 2 if _ARCHIVE_TITLE.match(title) else bool(_PAGE_NUMBER_TITLE.search(title)),
        "headline_match": headline["title_share"] * headline["title_coverage"],
        "headline_words": headline["title_share"] * headline["word_count"],
        "declared_article": structured_data.has_json_ld_article
        + (structured_data.get_first("og:type").lower() == "article"),
        "declared_date": bool(structured_data.get_first("article:published_time", "ld:datePublished", "datepublished")),
        "listing_url": 2 if _LISTING_URL.search(url) else bool(_AMBIGUOUS_URL.search(url)),
        "url_word_count": len(re.findall(r"[^\W_][-_]|\d{5,}", url.partition("?")[0].split("/", 3)[-1])),
    }
    return np.array([[features[name] for name in PAGE_CONSTRAINTS]], np.float32)


def _is_obvious_listing(features: dict[str, float]) -> bool:
    """Return whether the page is mostly teasers, or whole posts at a listing's URL, and is not a declared article."""
    if features["declared_article"] or features["declared_date"]:
        return False
    has_many_entries = features["links_per_block"] > 0.4 and features["text"] > 4 * features["longest_block"]
    has_whole_posts = features["listing_url"] == 2 and features["linked_heading_count"] >= 3
    has_only_teasers = has_many_entries and min(features["teaser_share"], features["teaser_prose"]) > 0.7
    has_only_links = min(features["link_share"], features["teaser_share"]) > 0.9
    has_read_more_links = features["read_more_count"] >= 3 and features["uninterrupted_share"] < 0.4
    return has_whole_posts or has_only_teasers or has_only_links or has_read_more_links


def is_obvious_article(parsed_page: ParsedPage) -> bool:
    """Return whether JSON-LD, meta tags, the headline and the URL all indicate an article, which saves classifying."""
    structured_data, headline = parsed_page.structured_data, parsed_page.features[parsed_page.headline_index]
    return bool(
        structured_data.has_json_ld_type("NewsArticle")
        and structured_data.get_first("article:published_time", "ld:datePublished")
        and headline["title_share"] * headline["title_coverage"] > 0.6
        and headline["word_count"] > 3
        and not headline["link_share"]
        and not _LISTING_URL.search(parsed_page.url[:500])
        and not _AMBIGUOUS_URL.search(parsed_page.url[:500])
    )


def is_listing(page_features: FloatArray, forest: Forest) -> bool:
    features = dict(zip(PAGE_CONSTRAINTS, page_features[0].tolist(), strict=True))
    if features["listing_title"] == features["listing_url"] == 2:
        return True
    # A listing links to its entries. Without such links, missing metadata and the URL are no evidence.
    if not any(features[name] for name in _LINK_FEATURES):
        return False
    threshold = (
        _DECLARED_ARTICLE_THRESHOLD if features["declared_article"] and features["declared_date"] else _THRESHOLD
    )
    return _is_obvious_listing(features) or bool(forest.predict_probabilities(page_features)[0] > threshold)
