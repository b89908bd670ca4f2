import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.errors import NewsmillError
from newsmill.formats.tables import Row, detect_line_delimiter, format_table, read_table, write_table


def parse_table(tmp_path, data):
    (path := tmp_path / "table.csv").write_bytes(data)
    return read_table(path, {"key", "name"})


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_read_table_preserves_line_numbers(tmp_path, delimiter, encoding, line_end):
    lines = ["Topics, 2024", "", "Key# NAME ", 'ž#"ő, a; b"', "#", "last"]
    table = parse_table(tmp_path, line_end.join(lines).replace("#", delimiter).encode(encoding))
    assert table.header == ("key", "name")
    assert table.rows == [Row(4, ("ž", "ő, a; b")), Row(6, ("last", ""))]


def test_read_table_decompresses_gzip(tmp_path):
    assert parse_table(tmp_path, gzip.compress(b"key,name\na,b\n")).rows == [Row(2, ("a", "b"))]


def test_read_table_removes_title_without_header(tmp_path):
    assert [row.cells for row in parse_table(tmp_path, b"sep=;\nTitle\na;b\nc;d\n").rows] == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\x03\x04...", "Save the sheet as CSV"),
        (b'key,name\na,"b\nc,d\n', "line 2: cannot parse the row"),
        ("key,name\nfül,tűz\n".encode("cp852"), "not text in a supported encoding"),
    ],
)
def test_read_table_rejects_invalid_input(tmp_path, data, message):
    with pytest.raises(NewsmillError, match=message):
        parse_table(tmp_path, data)


@pytest.mark.parametrize("encoding", ["cp1250", "iso-8859-2"])
@pytest.mark.parametrize("cells", [("tűz", "őr"), ("čas", "náš život"), ("Kč", "korun")])
def test_read_table_detects_legacy_encoding(tmp_path, encoding, cells):
    assert parse_table(tmp_path, f"key,name\n{','.join(cells)}\n".encode(encoding)).rows == [Row(2, cells)]


def test_format_table_escapes_formulas_and_numbers():
    assert format_table([["=1+1", "007", "word"]]).decode("utf-8-sig") == '"\'=1+1","\'007","word"\r\n'


@pytest.mark.parametrize(
    ("lines", "expected"), [(["a;b,c", "d;e,f"], ";"), (["a;b,c", "d,e"], ","), (["a,b", "c"], None), ([], None)]
)
def test_detect_line_delimiter_returns_first_candidate_in_most_lines(lines, expected):
    assert detect_line_delimiter(lines, ";,") == expected


CELLS = st.text("aő1'=+-@\",;|\t\n ", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(["a.csv", "a.tsv"]))
def test_write_table_round_trips(tmp_path_factory, rows, name):
    write_table(path := tmp_path_factory.getbasetemp() / name, [("key", "name"), *rows])
    assert [row.cells for row in read_table(path, {"key", "name"}).rows] == rows
