"""Edits of the parsed tree that make its text nodes hold what a reader sees."""

import re

from selectolax.lexbor import LexborNode

from newsmill.languages.page_phrases import compile_phrase_pattern

_NON_TEXT_SELECTOR = "script,style,svg,iframe,template,select,textarea,video,audio,title,noembed,noframes,xmp,plaintext"
_DROP_CAP_SELECTOR = '[class*="dropcap" i],[class*="drop-cap" i],[class*="inicial"],.initial,.first-letter'
_MIN_NOSCRIPT_CHARACTERS, _MAX_NOTICE_CHARACTERS = 100, 600
_FOOTNOTE_MARKER = re.compile(r"[\[(]?(?:\d{1,3}(?:[,–-] ?\d{1,3})*|[*†]+)[\])]?|\[.{1,20}\]")
# A unit, a variable or a short number, which takes an exponent. After other text, digits refer to a footnote.
_EXPONENT_BASE = re.compile(r"(?:(?<![^\W\d])(?:[kcdm]?m|[b-hnxy]|ft)|/s|(?<![\w.,])\d\d?)$")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_ONE_LETTER_WORDS = "AEIKOSUVZŐ"


def _rewrite_superscript(node: LexborNode) -> None:
    """Remove `node` if it is a footnote marker, and convert it to superscript characters if it is an exponent."""
    text = node.text().strip()
    previous_text = (node.prev.text_content or node.prev.text(deep=False))[-4:] if node.prev else ""
    if re.fullmatch(r"[-−]?\d{1,3}", text) and _EXPONENT_BASE.search(previous_text) and not node.css_first("a"):
        node.replace_with(text.translate(_SUPERSCRIPTS))
    elif _FOOTNOTE_MARKER.fullmatch(text):
        node.decompose(recursive=False)
    elif text[:1].isdigit() and previous_text[-1:].isdigit():
        node.insert_before(" ")


def _rewrite_noscript(node: LexborNode) -> None:
    """Remove `node` unless it holds prose other than a request to enable JavaScript."""
    text = node.text()
    is_notice = len(text) < _MAX_NOTICE_CHARACTERS and (
        len(text.strip()) < _MIN_NOSCRIPT_CHARACTERS
        or "javascript" in text.lower()
        or compile_phrase_pattern("interstitials").search(text.lower())
    )
    if is_notice:
        node.decompose(recursive=False)


def _find_next_text_node(node: LexborNode) -> LexborNode | None:
    """Return the first non-blank text node in the three siblings after `node`."""
    sibling = node.next
    for _ in range(3):
        if sibling is None:
            break
        candidates = [sibling] if sibling.is_text_node else sibling.traverse(include_text=True)
        if text_node := next((child for child in candidates if (child.text_content or "").strip()), None):
            return text_node
        sibling = sibling.next
    return None


def _rewrite_drop_cap(node: LexborNode) -> None:
    """Join the drop cap `node` to the rest of its word, if that is in another block or repeats the letter."""
    letter = (node.attributes.get("alt") or node.text(deep=False)).strip()
    if len(letter) != 1 or not letter.isupper() or not (text_node := _find_next_text_node(node)):
        return
    text, is_block = text_node.text_content or "", node.tag in ("div", "p", "img")
    if text.startswith(letter) and (text[1:2].islower() or text[1:2].isspace()):
        # The copy is for screen readers if it has its own inline element. Then it is hidden, and `node` is not.
        if is_block or (node.next and node.next.is_text_node):
            node.decompose(recursive=False)
    elif is_block or (text[0].isspace() and letter not in _ONE_LETTER_WORDS):
        text_node.replace_with(letter + (text if letter in _ONE_LETTER_WORDS else text.lstrip()))
        node.decompose(recursive=False)


def rewrite_body(body: LexborNode) -> None:
    """Remove non-text elements from `body`, and rewrite its superscripts."""
    rewriters = {"sup": _rewrite_superscript, "noscript": _rewrite_noscript}
    for node in body.css(f"{_NON_TEXT_SELECTOR},sup:not(sup *),noscript:not(noscript *)"):
        if rewrite := rewriters.get(node.tag or ""):
            rewrite(node)
        else:
            node.decompose(recursive=False)


def rewrite_drop_caps(body: LexborNode) -> bool:
    """Join the drop caps in `body` to their words, and return whether it has any."""
    nodes = body.css(_DROP_CAP_SELECTOR)
    for node in nodes:
        _rewrite_drop_cap(node)
    return bool(nodes)
