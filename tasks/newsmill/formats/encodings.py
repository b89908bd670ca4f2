"""Character decoding by the rules of the WHATWG Encoding Standard, and repair of text that was decoded wrongly."""

import re
import unicodedata
from collections import Counter
from functools import cache

from w3lib.encoding import html_encoding, html_to_unicode, to_unicode

# Browsers use the top-level domain as a prior for undeclared encodings. This one selects the Central European ones.
_CENTRAL_EUROPEAN_URL = "https://example.cz/"
C1_CONTROL = re.compile("[\x80-\x9f]")
_LEGACY_ENCODINGS = ("cp1250", "iso8859-2", "cp1252")
# The characters whose double encoding is evidence of it. All of `_REPAIRED_CODE_POINTS` are then repaired.
_FREQUENT_CHARACTERS = frozenset("áäčéěíóöőřšúůüűýžß„“”’–")
_REPAIRED_CODE_POINTS = (*range(0xA0, 0x180), *range(0x2010, 0x2040), ord("€"), ord("™"))
# The lead bytes 0xC3 and 0xE2 in those encodings. Without one of them, no regular expression needs to run.
_LEAD_CHARACTERS = "ÃĂâ"


def decode_markup(body: bytes, content_type: str) -> str:
    """Decode `body` as a browser does, and repair double encoding."""
    encoding, text = html_to_unicode(content_type, body)
    text = repair_double_encoding(text)
    if encoding in _LEGACY_ENCODINGS:
        # Windows-1250 is often labelled as one of the others, where its š, ť and ž are control characters.
        return C1_CONTROL.sub(lambda control: to_unicode(control[0].encode("latin-1"), "cp1250"), text)
    return text


def detect_encoding(head: bytes) -> str:
    """Return the name of the codec for a user's file that starts with `head`."""
    # The file is not HTML, so a `<meta charset>` that it quotes must not count.
    return html_encoding(None, head.replace(b"<", b" "), url=_CENTRAL_EUROPEAN_URL)


def normalise_unicode(text: str) -> str:
    """Return `text` in NFC and without double encoding."""
    return unicodedata.normalize("NFC", repair_double_encoding(text))


@cache
def _build_repair_tables() -> tuple[re.Pattern[str], list[dict[str, str]]]:
    """Return a pattern for UTF-8 sequences that were decoded as a legacy encoding, and each encoding's repairs."""
    characters = list(map(chr, _REPAIRED_CODE_POINTS))
    tables = [
        {to_unicode(character.encode(), encoding): character for character in characters}
        for encoding in _LEGACY_ENCODINGS
    ]
    tables.append({character.encode().decode("latin-1"): character for character in characters})
    leads = "".join({sequence[0] for table in tables for sequence in table})
    trails = "".join({character for table in tables for sequence in table for character in sequence[1:]})
    return re.compile(f"[{leads}][{trails}](?:(?<=â.)[{trails}])?"), tables


def repair_double_encoding(text: str) -> str:
    """Repair the parts of `text` that are UTF-8 decoded as Windows-1250, Windows-1252, ISO-8859-1 or ISO-8859-2.

    One encoding is selected for all of `text`, since a single sequence is ambiguous: "ĂĄ" is "á" or "å".
    """
    if not any(character in text for character in _LEAD_CHARACTERS):
        return text
    pattern, tables = _build_repair_tables()
    counts = Counter(pattern.findall(text))

    def count_evidence(table: dict[str, str]) -> int:
        return sum(count for sequence, count in counts.items() if table.get(sequence) in _FREQUENT_CHARACTERS)

    table = max(tables, key=count_evidence)
    # Romanian "Ăş" and Slovak "ÄŤ" are valid text, so a single sequence is no evidence.
    if count_evidence(table) < 2:
        return text
    return pattern.sub(lambda sequence: table.get(sequence[0], sequence[0]), text)
