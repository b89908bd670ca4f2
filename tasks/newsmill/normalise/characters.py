"""Folding of Unicode character variants into the canonical characters that the rules expect."""

import re
import unicodedata
from functools import lru_cache

_NON_CANONICAL_CHARACTER = re.compile(r"[^ -^`-~À-ÖØ-öø-įĹ-ľŃ-ňŌ-ž„“”‚‘’–—…§°€£×±«»‰]")
_HTML_ENTITY = re.compile(r"&(?:amp|nbsp|quot|lt|gt|#\d{2,5});")
_REPLACEMENTS = {
    "_": " ",
    "−": "-",
    "‐": "-",
    "‑": "-",
    "‒": "–",
    "ʼ": "’",
    "´": "’",
    "º": "°",
    "˚": "°",
    "⁄": "/",
    "İ": "I",
}


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    category = unicodedata.category(character)
    if category == "Cf" or category.startswith("M"):
        return ""
    if category.startswith(("Z", "C")):
        return " "
    if category == "Nd":
        return str(unicodedata.decimal(character))
    compatibility_form = unicodedata.normalize("NFKC", character)
    if compatibility_form != character:
        return (" " if "⁄" in compatibility_form else "") + "".join(map(_fold_character, compatibility_form))
    if category.startswith("N"):
        return f" {unicodedata.numeric(character):.0f} "
    return character


def fold_characters(text: str) -> str:
    """Return `text` with composed letters, plain spaces, ASCII digits, and no invisible characters or underscores."""
    if "&" in text:
        from html import unescape

        text = _HTML_ENTITY.sub(lambda entity: unescape(entity[0]), text)
    if not _NON_CANONICAL_CHARACTER.search(text):
        return text
    # A superscript or subscript digit is a separate number: 10² is not 102.
    text = re.sub(r"(?<=\d)(?=[²³¹⁰-⁹₀-₉①-⓿])", " ", unicodedata.normalize("NFC", text))
    return _NON_CANONICAL_CHARACTER.sub(lambda match: _fold_character(match[0]), text)
