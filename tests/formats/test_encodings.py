import pytest
from w3lib.encoding import to_unicode

from newsmill.collect.discovery.entries import decode_listing
from newsmill.formats.encodings import decode_markup, repair_double_encoding
from newsmill.languages.orthography import get_orthography

TEXT = "Příští týden přijde déšť, šťastní žáci zůstanou doma."


@pytest.mark.parametrize(
    ("encoding", "header_charset", "document_charset"),
    [
        ("cp1250", "", "windows-1250"),
        ("iso-8859-2", "", ""),
        ("utf-8", "latin1", "utf-8"),
        ("cp1250", "iso-8859-2", "iso-8859-2"),
        ("iso-8859-2", "iso-8859-2", "windows-1250"),
        ("utf-8", "windows-1250", "iso-8859-2"),
    ],
)
def test_decode_markup_tolerates_wrong_charset(encoding, header_charset, document_charset):
    html = f'<meta charset="{document_charset}"><p>{TEXT}'
    assert decode_markup(html.encode(encoding), f"text/html; charset={header_charset}") == html


def test_feed_decoding_replaces_only_truncated_character():
    assert (
        decode_listing(f"<rss>{TEXT}".encode() + b"\xc5</rss>", "text/xml; charset=utf-8") == f"<rss>{TEXT}\ufffd</rss>"
    )


@pytest.mark.parametrize("encoding", ["windows-1250", "iso-8859-2"])
def test_utf_8_fragment_does_not_change_declared_encoding(encoding):
    body = f'<meta charset="{encoding}"><p>{TEXT}'.encode(encoding) + "<!-- Plzeň – město -->".encode()
    assert TEXT in decode_markup(body, "text/html")


@pytest.mark.parametrize("encoding", ["cp1250", "cp1252", "iso-8859-2"])
@pytest.mark.parametrize("text", [TEXT, "„Árvíztűrő tükörfúrógép” – 5\xa0€", "Zprávy: máme rádi kávu"])
def test_repair_double_encoding_keeps_correct_part(encoding, text):
    double_encoded = to_unicode(text.encode(), encoding)
    assert repair_double_encoding(f"Úžasná Škoda: {double_encoded}") == f"Úžasná Škoda: {text}"


@pytest.mark.parametrize("text", ["PÄŤ DEVÄŤ", "Ăştia învăţă în România", "SÃO PAULO, IRMÃ", "château, pâté", TEXT])
def test_repair_double_encoding_keeps_valid_text(text):
    assert repair_double_encoding(text) == text


@pytest.mark.parametrize(
    ("language", "written", "expected"),
    [
        ("hu", "Gyõr elsõ hûtõje, ÕSZ", "Győr első hűtője, ŐSZ"),
        ("hu", "Tõnu Kaljuste első mûve", "Tõnu Kaljuste első műve"),
        ("hu", "Camões és a crème brûlée", "Camões és a crème brûlée"),
        ("cs", "Pøíští mìsíc pøijde Èech", "Příští měsíc přijde Čech"),
        ("cs", "®áci pøijdou pøí¹tí mìsíc", "Žáci přijdou příští měsíc"),
        ("cs", "Tromsø a Forlì hrají Molièra včas", "Tromsø a Forlì hrají Molièra včas"),
        ("pt", "põe", "põe"),
    ],
)
def test_restore_letters(language, written, expected):
    assert get_orthography(language).restore_letters(written) == expected
