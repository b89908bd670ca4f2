import gzip
import json
import unicodedata

import pytest

from newsmill.errors import NewsmillError
from newsmill.formats.jsonlines import read_rows
from newsmill.formats.text_files import read_lines

TEXT = "Žluťoučký kůň\n\nárvíztűrő\n"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        f"\ufeff{TEXT}".encode("utf-16-be"),
        TEXT.encode("cp1250"),
        TEXT.encode("iso-8859-2"),
        TEXT.encode().decode("latin-1").encode(),
        unicodedata.normalize("NFD", TEXT).encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.rstrip().encode(),
        gzip.compress(TEXT.encode("utf-8-sig"), mtime=0),
    ],
)
def test_read_lines_handles_encodings_line_endings_and_gzip(tmp_path, data):
    (tmp_path / "text").write_bytes(data)
    assert list(read_lines(tmp_path / "text")) == ["Žluťoučký kůň", "", "árvíztűrő"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TEXT.encode("cp1250"), "Save it as UTF-8"),
        (gzip.compress(b'{"text": ""}\n', mtime=0)[:-5], "truncated"),
        (b'{"text": "a"}\n\n[1]\n', "line 3: expected one JSON object"),
        (b'{"title": "a"}\n', 'line 1: the object needs a "text"'),
    ],
)
def test_read_rows_reports_cause_of_invalid_input(tmp_path, data, message):
    (tmp_path / "rows").write_bytes(data)
    with pytest.raises(NewsmillError, match=message):
        list(read_rows(tmp_path / "rows"))


def test_read_lines_keeps_lines_across_blocks(tmp_path):
    (tmp_path / "text").write_text(TEXT * 10_000)
    assert list(read_lines(tmp_path / "text")) == TEXT.splitlines() * 10_000


@pytest.mark.parametrize("data", [TEXT.encode("utf-16-le"), TEXT.encode("utf-32"), TEXT.encode() * 10_000 + b"\xe1\n"])
def test_read_lines_rejects_unsupported_encoding(tmp_path, data):
    (tmp_path / "text").write_bytes(data)
    with pytest.raises(NewsmillError, match="Save it as UTF-8"):
        list(read_lines(tmp_path / "text"))


def test_read_rows_reads_non_finite_numbers_as_empty(tmp_path):
    nan = float("nan")
    rows = [{"title": nan, "text": 'NaN "NaN" \\', "score": -float("inf")}, {"title": "a", "text": nan}]
    (tmp_path / "rows").write_text("\n".join(map(json.dumps, rows)))
    actual = [(row.title, row.text, row.get("score")) for row in read_rows(tmp_path / "rows")]
    assert actual == [("", 'NaN "NaN" \\', None), ("a", "", None)]


def test_read_rows_normalises_text_but_not_identifiers(tmp_path):
    decomposed = unicodedata.normalize("NFD", "kůň")
    (tmp_path / "rows").write_text(json.dumps({"id": decomposed, "Text": decomposed, "topics": [decomposed]}))
    (row,) = read_rows(tmp_path / "rows")
    assert (row.text, row.fields) == ("kůň", {"id": decomposed, "Text": "kůň", "topics": ["kůň"]})


@pytest.mark.parametrize("first_line", ['<meta charset="windows-1250">', "ASCII only " * 10_000])
def test_read_lines_decodes_utf_8_after_any_ascii_start(tmp_path, first_line):
    (tmp_path / "text").write_text(f"{first_line}\nkůň\n")
    assert list(read_lines(tmp_path / "text")) == [first_line, "kůň"]
