"""Extraction of an article from an HTML page."""

from newsmill.clean.boilerplate import remove_boilerplate
from newsmill.clean.embedded_body import complete_paragraphs
from newsmill.clean.features.listings import compute_page_features, is_listing, is_obvious_article
from newsmill.clean.forest import FloatArray
from newsmill.clean.html.element_flags import FLAGS
from newsmill.clean.metadata import fields
from newsmill.clean.metadata.publication_date import find_date
from newsmill.clean.metadata.titles import find_title
from newsmill.clean.model import CleanerModel, score_blocks
from newsmill.clean.parsed_page import ParsedPage, build_parsed_page, parse_page
from newsmill.clean.reasons import RejectionReason
from newsmill.clean.sections import SectionFinder
from newsmill.clean.selection import IndexArray, remove_duplicate_blocks, select_blocks
from newsmill.clean.site_pages import is_site_page
from newsmill.clean.walls import detect_wall, has_video, mentions_consent
from newsmill.languages.identification import identify_language
from newsmill.records import Article, Page, Rejected

MIN_TEXT_CHARACTERS = 150


def _select_text_blocks(parsed_page: ParsedPage, model: CleanerModel) -> tuple[FloatArray, IndexArray]:
    scores = score_blocks(parsed_page, model)
    return scores, select_blocks(scores, parsed_page.features["word_count"])


def _read_paragraphs(parsed_page: ParsedPage, block_indices: IndexArray, title: str) -> dict[int, str]:
    """Return the article's lines, keyed by block index."""
    layout = parsed_page.layout
    block_indices = remove_duplicate_blocks(layout, block_indices)
    link_shares = parsed_page.features["link_share"][block_indices].tolist()
    lines = map(remove_boilerplate, layout.get_lines(layout.blocks[block_indices]), link_shares, strict=True)
    flags = layout.elements["inherited_flags"][layout.blocks["container"]]
    dialog_flags = (flags[block_indices] & ~flags[parsed_page.headline_index] & FLAGS["consent"]).tolist()
    return {
        index: line
        for index, line, may_be_banner in zip(block_indices.tolist(), lines, dialog_flags, strict=True)
        if line not in ("", title) and not (may_be_banner and mentions_consent(line))
    }


def _explain_short_text(parsed_page: ParsedPage, page: Page) -> str:
    has_teasers = parsed_page.features["is_teaser"].sum() > 4
    if (parsed_page.structured_data.is_dated_article or not has_teasers) and has_video(parsed_page, page):
        return RejectionReason.VIDEO_ITEM
    return RejectionReason.LISTING if has_teasers else RejectionReason.TOO_SHORT


def extract_article(page: Page, model: CleanerModel, is_continuation: bool = False) -> Article | Rejected:
    """Return the article in `page`. With `is_continuation`, it may be short or resemble a listing's numbered page."""
    parsed_page = parse_page(page)
    if isinstance(parsed_page, Rejected):
        return parsed_page
    scores, block_indices = _select_text_blocks(parsed_page, model)
    section_finder = SectionFinder(parsed_page, block_indices)
    if section_finder.is_forum_thread():
        return Rejected(RejectionReason.FORUM_THREAD)
    # A listing of whole posts would resemble an article once all but the first were excluded.
    is_listing_page = not is_obvious_article(parsed_page) and is_listing(
        compute_page_features(parsed_page, scores), model.listing
    )
    if (is_excluded := section_finder.find_excluded_blocks())[block_indices].any():
        layout = parsed_page.layout.filter_blocks(~is_excluded)
        parsed_page = build_parsed_page(page.url, parsed_page.structured_data, layout)
        _, block_indices = _select_text_blocks(parsed_page, model)
    title = find_title(parsed_page, page, block_indices)
    paragraphs_by_index = _read_paragraphs(parsed_page, block_indices, title)
    body_indices = paragraphs_by_index or [parsed_page.headline_index]
    body_range, paragraphs = range(min(body_indices), max(body_indices) + 1), list(paragraphs_by_index.values())
    reason = detect_wall(parsed_page, page, title, paragraphs, body_range.stop)
    # A notice is not the lead of an embedded body, but a paywall's teaser is.
    teaser = paragraphs if reason is None else paragraphs[:-1] if reason == RejectionReason.PAYWALL else []
    if embedded_paragraphs := complete_paragraphs(parsed_page, page, title, teaser):
        paragraphs = [line for line in map(remove_boilerplate, embedded_paragraphs) if line not in ("", title)]
    elif reason:
        return Rejected(reason)
    text = "\n".join(paragraphs)
    if len(text) < (1 if is_continuation else MIN_TEXT_CHARACTERS):
        return Rejected(_explain_short_text(parsed_page, page))
    if is_listing_page and not (embedded_paragraphs or is_continuation):
        return Rejected(RejectionReason.LISTING)
    if is_site_page(parsed_page, title, text):
        return Rejected(RejectionReason.SITE_PAGE)
    language = identify_language(text, title)
    keywords, tag_links = fields.find_keywords(parsed_page, page, body_range, f"{title}\n{text}")
    return Article(
        title=title,
        text=text,
        language=language,
        published=find_date(parsed_page, page, body_range, language),
        author=fields.find_author(parsed_page, body_range),
        section=fields.find_section(parsed_page),
        keywords=keywords,
        tag_links=tag_links,
    )
