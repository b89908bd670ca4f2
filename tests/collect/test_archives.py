import gzip
import io
import json
import random
import zlib
from compression import zstd

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.collect.archives.reader import read_pages, read_records
from newsmill.errors import NewsmillError
from newsmill.records import Page
from tests.support import FETCHED_AT, build_warc

HTML = b"<html><p>Text</p></html>"
PAGES = [
    Page(f"https://a.example/{seed}?ref=rss", FETCHED_AT, "text/html", random.Random(seed).randbytes(1500))
    for seed in range(3)
]
GZIPPED_WARC = build_warc(PAGES)
PLAIN_WARC = gzip.decompress(GZIPPED_WARC)


def read_archive(data, name="file"):
    """Return the records read from `data`, and the error message that followed them or None."""
    records = []
    try:
        records.extend(read_records(io.BytesIO(data), name, "file:///file", FETCHED_AT))
    except NewsmillError as error:
        return records, str(error)
    return records, None


def build_record(headers, body, record_type="response", status=200):
    http_message = f"HTTP/1.1 {status} X\r\n{headers}\r\n\r\n".encode() + body
    warc_header = (
        f"WARC/1.1\r\nWARC-Type: {record_type}\r\nWARC-Target-URI: <http://a.example/>\r\n"
        f"Content-Length: {len(http_message)}"
    )
    return f"{warc_header}\r\n\r\n".encode() + http_message + b"\r\n\r\n"


def encode_chunked(body):
    return b"5;x\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


@pytest.mark.parametrize(
    "data", [GZIPPED_WARC, PLAIN_WARC, gzip.compress(PLAIN_WARC), gzip.compress(GZIPPED_WARC), GZIPPED_WARC + bytes(99)]
)
def test_read_records_supports_each_gzip_layout(data):
    assert read_archive(data) == (PAGES, None)


def test_read_records_supports_arc():
    version_block, http_message = (
        b"1 0 x\nURL IP-address Archive-date Content-type Archive-length\n",
        b"HTTP/1.0 200 OK\n\n" + HTML,
    )
    data = b"filedesc://a.arc 0.0.0.0 20010101000000 text/plain %d\n%s\n" % (len(version_block), version_block)
    [page], error = read_archive(
        data + b"http://a.example/ 0.0.0.0 20010203040506 text/html %d\n%s\n" % (len(http_message), http_message)
    )
    assert (page.body, page.fetched_at.isoformat(), error) == (HTML, "2001-02-03T04:05:06+00:00", None)


@pytest.mark.parametrize("data", [GZIPPED_WARC, PLAIN_WARC, gzip.compress(PLAIN_WARC)])
def test_truncated_file_yields_complete_records_and_raises(data):
    assert read_archive(data[:-600]) == (
        PAGES[:2],
        "file is corrupt after record 2: it is truncated. A repaired file is read again.",
    )


@given(st.sampled_from([GZIPPED_WARC, PLAIN_WARC]), st.integers(0, len(GZIPPED_WARC)))
def test_truncated_file_never_yields_partial_page(data, length):
    records, _ = read_archive(data[:length])
    assert records == PAGES[: len(records)]


@given(st.integers(2, len(GZIPPED_WARC) - 1), st.integers(1, 255))
def test_corrupt_byte_is_reported_and_never_alters_page(offset, xor_mask):
    records, error = read_archive(
        GZIPPED_WARC[:offset] + bytes([GZIPPED_WARC[offset] ^ xor_mask]) + GZIPPED_WARC[offset + 1 :]
    )
    assert records == [page for page in PAGES if page in records]
    assert len(records) >= 2
    assert error or records == PAGES


@pytest.mark.parametrize(("zero_count", "resume_offset"), [(0, 9999), (99, 799)])
@pytest.mark.parametrize("index", [0, 1])
def test_read_records_resumes_after_corrupt_record(zero_count, resume_offset, index):
    members = [build_warc([page]) for page in PAGES]
    members[index] = members[index][:700] + bytes(zero_count) + members[index][resume_offset:]
    assert read_archive(b"".join(members)) == (
        PAGES[:index] + PAGES[index + 1 :],
        "file is corrupt in one region, whose records were skipped. A repaired file is read again.",
    )


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Transfer-Encoding: Chunked", encode_chunked(HTML)),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip", encode_chunked(gzip.compress(HTML))),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip", HTML),
        ("Content-Encoding: deflate", zlib.compress(HTML)),
        ("Content-Encoding: deflate", zlib.compress(HTML, wbits=-15)),
        ("Content-Encoding: br", brotli.compress(HTML)),
        ("Content-Encoding: br", HTML),
        ("Content-Encoding: zstd", zstd.compress(HTML)),
    ],
)
def test_read_records_decodes_transfer_and_content_encodings(headers, body):
    assert read_archive(build_record(headers, body)) == ([Page("http://a.example/", FETCHED_AT, "", HTML)], None)


def wrap_payload(payload, extra_header=""):
    header = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.example/\r\n{extra_header}"
    return f"{header}Content-Length: {len(payload)}\r\n\r\n".encode() + payload + b"\r\n\r\n"


@pytest.mark.parametrize(
    "payload",
    [
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\n" + HTML,
        b"HTTP/2 103\r\nLink: </a.css>\r\n\r\nHTTP/2 200\r\n\r\n" + HTML,
        b"HTTP/1.1 200 OK\r\n\r\n" + gzip.compress(HTML, mtime=0),
        HTML,
    ],
)
def test_read_records_reads_irregular_response(payload):
    assert read_archive(wrap_payload(payload)) == ([Page("http://a.example/", FETCHED_AT, "", HTML)], None)


@pytest.mark.parametrize(
    ("headers", "body", "is_kept"),
    [
        ("Connection: close", HTML + b"\n<!-- cached -->", True),
        ("Content-Length: 11", b"<p>Text</p>", True),
        ("Connection: close", HTML[:-9], False),
        ("Content-Length: 99", HTML[:-9], False),
        ("Content-Length: 11\r\nX-Crawler-Content-Length: 99", b"<p>Text</p>", False),
        ("Content-Length: 1024", b"<p>a" * 256, False),
        ("Connection: close", b"<html><script>write('</body>');", False),
    ],
)
def test_record_marked_truncated_is_kept_only_if_complete(headers, body, is_kept):
    payload = f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n".encode() + body
    [record], _ = read_archive(wrap_payload(payload, "WARC-Truncated: length\r\n"))
    assert isinstance(record, Page) == is_kept


def test_read_records_supports_arc_2():
    def build_arc_record(url, content):
        return b"%s 0.0.0.0 20010203040506 text/html 200 - - 0 a.arc %d\n%s\n" % (url, len(content), content)

    data = build_arc_record(b"filedesc://a.arc", b"2 0 x\nURL IP-address Archive-date\n")
    data += build_arc_record(b"http://a.example/1", b"HTTP/1.0 200 OK\n\n" + HTML) * 2
    pages, error = read_archive(data)
    actual = [(page.url, page.fetched_at.year, page.body) for page in pages]
    assert (actual, error) == ([("http://a.example/1", 2001, HTML)] * 2, None)


def test_read_records_rejects_non_pages_with_reason():
    oversized_body = bytes(11 << 20)
    records, error = read_archive(
        build_record("A: b", b"", record_type="revisit")
        + build_record("A: b", HTML, status=301)
        + build_record("A: b", HTML, status=404)
        + build_record("Content-Type: image/png", HTML)
        + build_record("Transfer-Encoding: chunked", encode_chunked(HTML)[:-12])
        + build_record("Content-Encoding: gzip", gzip.compress(oversized_body, 1))
        + build_record("Content-Encoding: br", brotli.compress(oversized_body, quality=0))
        + build_record("Content-Encoding: zstd", zstd.compress(oversized_body))
    )
    reasons = ["revisit", "redirect", "error", "not HTML", "incomplete", *["too large"] * 3]
    assert ([rejection.reason for rejection in records], error) == (reasons, None)


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (b"WARC/1.0\r\nWARC-Type: conversion\r\nContent-Type: text/plain\r\nContent-Length: 0\r\n\r\n", "a WET file"),
        (b"PK\x03\x04", "ZIP or WACZ"),
        (zstd.compress(PLAIN_WARC), "other than gzip"),
        (b'[{"text": "a"}]', "one object per line"),
        (b"<rss>", "give its URL"),
        (b"", "is empty"),
    ],
)
def test_unsupported_file_type_is_identified_in_error(data, expected_message):
    assert expected_message in read_archive(data)[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_invalid_jsonl_line_does_not_affect_other_lines(encoding):
    (first_page, _, last_page), error = read_archive(
        '{"Text": "Sníh"}\r\n\r\n{"text\r\n{"text": "b", "URL": "x"}'.encode(encoding)
    )
    assert (json.loads(first_page.body), first_page.content_type, last_page.url) == (
        {"text": "Sníh"},
        "application/json",
        "x",
    )
    assert first_page.url == read_archive('{"text":"Sníh"}'.encode())[0][0].url
    assert error.startswith("file, line 3")


@pytest.mark.parametrize("url", ["N/A", " ", "-", "<NA>", "None", float("nan")])
def test_jsonl_placeholder_url_is_replaced(url):
    [page], error = read_archive(json.dumps({"url": url, "text": "Sníh"}).encode())
    assert (page.url.startswith("urn:newsmill:"), error) == (True, None)


def test_read_pages_detects_page_files_in_directory(tmp_path):
    for name in ("a.HTML", "clanek.php?id=7", "._a.html", "style.css"):
        (tmp_path / name).write_bytes(HTML)
    (tmp_path / "notes").write_text("Plain words.")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [page.url.rpartition("/")[2] for page in read_pages(tmp_path)] == ["a.HTML", "clanek.php%3Fid%3D7"]
