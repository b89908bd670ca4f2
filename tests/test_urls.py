import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.collect.http.ssrf import is_public
from newsmill.urls import canonicalise_url, get_site


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTPS://Noviny.CZ:443/c/7?ref=rss&utm_source=x#top", "https://noviny.cz/c/7"),
        ("http://a.cz/c?id=7&fbclid=x&gclid=y", "http://a.cz/c?id=7"),
        ("http://a.cz/c?ref=40712", "http://a.cz/c?ref=40712"),
        ("http://u:p@háčky.cz/sníh/%c4%8d%7e;jsessionid=AB1", "http://xn--hky-ela4t.cz/sn%C3%ADh/%C4%8D~"),
        ("http://a.cz/clanek?seq_no=101&utm_source=x", "http://a.cz/clanek?seq_no=101"),
        ("http://a.cz/clanek/novy-most-40712?source=hp&seq_no=2", "http://a.cz/clanek/novy-most-40712"),
        ("urn:x:1#2", "urn:x:1#2"),
    ],
)
def test_canonicalise_url_removes_tracking_and_normalises_encoding(url, expected):
    assert canonicalise_url(url) == expected


@given(st.text("a1[]:/?#&=%.@ č\0", max_size=20))
def test_canonicalise_url_is_idempotent(suffix):
    url = canonicalise_url(f"http://{suffix}")
    assert (canonicalise_url(url), get_site(url)) == (url, get_site(canonicalise_url(url)))


@pytest.mark.parametrize(
    "address", ["10.0.0.1", "100.64.0.1", "0.0.0.0", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"]
)
def test_is_public_rejects_private_addresses_in_any_notation(address):
    assert not is_public(address)


def test_is_public_accepts_global_addresses():
    assert all(map(is_public, ["93.184.216.34", "2a02:598::1", "64:ff9b::5db8:d822"]))
