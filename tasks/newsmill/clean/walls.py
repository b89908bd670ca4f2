"""Detection of pages that are served instead of an article: consent walls, paywalls, interstitials and errors."""

import re

from newsmill.clean.parsed_page import ParsedPage
from newsmill.clean.reasons import RejectionReason
from newsmill.languages.page_phrases import compile_phrase_pattern
from newsmill.records import Page

# A longer text is kept, whatever else the page contains.
_MAX_TEASER_CHARACTERS, _MAX_ERROR_CHARACTERS, _MAX_CONSENT_CHARACTERS = 1500, 1000, 4000
_SHORT_TEXT_CHARACTERS = 300
_QUOTATION = re.compile(r'[„“"][^„“”"]{1,300}[“”"]')
_VIDEO_PLAYER = re.compile(rb"<video[\s>]|<iframe[^<>]{0,300}(?:youtube|vimeo|player|video)")


def mentions_consent(text: str) -> bool:
    return bool(compile_phrase_pattern("consent_terms").search(text.lower()))


def has_video(parsed_page: ParsedPage, page: Page) -> bool:
    structured_data = parsed_page.structured_data
    return (
        structured_data.get_first("og:type").startswith("video")
        or "og:video" in structured_data.meta_tags
        or structured_data.has_json_ld_type("VideoObject")
        or bool(_VIDEO_PLAYER.search(page.body))
    )


def _is_interstitial(title: str, lines: list[str]) -> bool:
    """Return whether most of `lines` are a notice that addresses the reader, such as a robot check or an age gate."""
    lowercase_lines = [line.lower() for line in lines]
    pattern = compile_phrase_pattern("interstitials", r"(?<!\w)(?=\w){}")
    # An article about such notices quotes them.
    matching_lines = [line for line in lowercase_lines if pattern.search(_QUOTATION.sub("", line))]
    text_length = sum(map(len, lines))
    if compile_phrase_pattern("interstitial_titles", r"{}\W*").fullmatch(title.lower()):
        return bool(matching_lines) or text_length < 2 * _SHORT_TEXT_CHARACTERS
    min_share = 0.3 if matching_lines[:1] == lowercase_lines[:1] and text_length < 2 * _SHORT_TEXT_CHARACTERS else 0.5
    return sum(map(len, matching_lines)) > min_share * text_length


def _is_notice_about_site(lines: list[str]) -> bool:
    """Return whether `lines` address the reader about the site itself, as interstitials do in any wording."""
    text = _QUOTATION.sub("", " ".join(lines).lower())
    address_terms = set(compile_phrase_pattern("reader_address_terms", r"\b{}\b").findall(text))
    return len(address_terms) > 1 and bool(compile_phrase_pattern("site_terms", r"\b{}").search(text))


def _is_consent_request(lines: list[str]) -> bool:
    """Return whether `lines` are mostly about consent and address the reader, unlike an article about cookies."""
    consent_pattern = compile_phrase_pattern("consent_terms")
    matching_lines = [line for line in lines if consent_pattern.search(line)]
    text = "\n".join(matching_lines)
    is_majority = len(text) > 0.6 * sum(map(len, lines))
    return (
        is_majority
        and len(set(consent_pattern.findall(text))) > 1
        and bool(compile_phrase_pattern("consent_requests").search(text))
    )


def detect_wall(parsed_page: ParsedPage, page: Page, title: str, paragraphs: list[str], stop_block: int) -> str | None:
    """Return the reason to reject a page whose text ends before the index `stop_block`, or None."""
    text_length, layout = sum(map(len, paragraphs)), parsed_page.layout
    if text_length > _MAX_CONSENT_CHARACTERS:
        return None
    has_date = parsed_page.structured_data.is_dated_article
    if text_length < _MAX_ERROR_CHARACTERS and (text_length < _SHORT_TEXT_CHARACTERS or not has_date):
        first_paragraph = "".join(paragraphs[:1]).lower()
        has_error_title = compile_phrase_pattern("error_titles").search(title.lower())
        if has_error_title or compile_phrase_pattern("error_messages").search(first_paragraph):
            return RejectionReason.ERROR_PAGE
    if text_length < _MAX_TEASER_CHARACTERS:
        last_lines = [*paragraphs[-2:], *layout.get_lines(layout.blocks[stop_block : stop_block + 4])]
        last_text = "\n".join(line[:_SHORT_TEXT_CHARACTERS] for line in last_lines).lower()
        if compile_phrase_pattern("paywall_notices").search(last_text):
            return RejectionReason.PAYWALL
    max_notice_length = 2 * _SHORT_TEXT_CHARACTERS if has_date else _MAX_TEASER_CHARACTERS
    if text_length < max_notice_length and _is_interstitial(title, paragraphs):
        return RejectionReason.INTERSTITIAL
    is_notice = not has_date and text_length < 2 * _SHORT_TEXT_CHARACTERS and _is_notice_about_site(paragraphs)
    # A wall's text may not have been selected. Beside a video or a short article, however, the same text is a banner.
    is_short_article = has_date and text_length > _SHORT_TEXT_CHARACTERS / 2
    if text_length < _SHORT_TEXT_CHARACTERS and not is_short_article and not has_video(parsed_page, page):
        page_paragraphs = layout.get_lines(layout.blocks[parsed_page.features["prose_length"] > 0][:50])
        if not paragraphs and _is_interstitial(title, page_paragraphs):
            return RejectionReason.INTERSTITIAL
        paragraphs = page_paragraphs
    # The first paragraphs rule out nearly every article, which saves searching the rest.
    prefix = " ".join(paragraphs[:2])[: 2 * _SHORT_TEXT_CHARACTERS]
    if mentions_consent(prefix) and _is_consent_request([line.lower() for line in paragraphs]):
        return RejectionReason.CONSENT_WALL
    return RejectionReason.INTERSTITIAL if is_notice else None
