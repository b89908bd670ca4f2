import pytest

from newsmill.errors import NewsmillError
from newsmill.normalise import normalise
from newsmill.normalise.vocabulary import Vocabulary, read_entries

ENTRIES = {"New York": "New_York", "New York Times": "NYT", "vyjímka": "výjimka", "O2": "ó dva", "Kovář": "Kovář"}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("čte New York Times a zná New York", "čte NYT a zná New_York"),
        ("Vyjímka je vyjímka.", "výjimka je výjimka"),
        ("New York čeká", "New_York čeká"),
        ("to New, York", "to New York"),
        ("v O2 aréně", "v ó dva aréně"),
        ("ta vy\xadjímka", "ta výjimka"),
        ("Kovář mlčel.", "Kovář mlčel"),
    ],
)
def test_vocabulary_substitutes_longest_match(written, expected):
    assert normalise(written, "cs", Vocabulary(ENTRIES, "cs"))[0].spoken == expected


@pytest.mark.parametrize(
    "data",
    [
        "written,spoken\nvyjímka,výjimka\nNew York,\n".encode(),
        "Můj slovník;;\r\n\r\nNote;Spoken;Written\r\nx;výjimka;vyjímka\r\n;;\r\n;;New York\r\n".encode("cp1250"),
        "vyjímka\tvýjimka\nNew York\tNew_York\nvyjímka\tvýjimka".encode("utf-16"),
    ],
)
def test_read_entries_detects_encoding_and_delimiter(tmp_path, data):
    (path := tmp_path / "words.csv").write_bytes(data)
    assert read_entries(path, "cs") == {"vyjímka": "výjimka", "New York": "New_York"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("written,spoken\na,b\n\na,c\n", 'lines 2 and 4: "a" becomes both "b" and "c"'),
        ("written,spoken\n,b\n", "line 2: the written form is empty"),
        ("written,spoken\n" + "a " * 13 + ",b\n", "line 2: the written form has more than 12"),
        ("written,spoken\na,?\n", "line 2: the spoken form has no word"),
        ("New York,\na,b\nc,d\n", 'line 1: "New York" could be a title or a multiword unit'),
        ("", "has no rows"),
    ],
)
def test_read_entries_rejects_invalid_table_with_line_numbers(tmp_path, text, message):
    (path := tmp_path / "words.csv").write_text(text)
    with pytest.raises(NewsmillError, match=message):
        read_entries(path, "cs")


@pytest.mark.parametrize("preamble", ["Původní;Náhrada\n", "Eredeti;Javított\n", "Our typos\n\n", "Typos\n"])
def test_read_entries_skips_headers_and_titles(tmp_path, preamble):
    (path := tmp_path / "words.csv").write_text(f"{preamble}vyjímka;výjimka\n")
    assert read_entries(path, "cs") == {"vyjímka": "výjimka"}
