import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.masking import mask_secrets, remove_credentials


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://a.cz/rss?id=7&api_key=abc: HTTP 404", "https://a.cz/rss?id=7&api_key=***: HTTP 404"),
        (
            "Cannot read https://a.cz/a.warc?X-Amz-Signature=a.b.",
            "Cannot read https://a.cz/a.warc?X-Amz-Signature=***.",
        ),
        ("https://a.cz/rss?key=abc&u=x7Kp2mQ9vL4nR8tZ", "https://a.cz/rss?key=***&u=***"),
        ("https://a.cz/feed/9f86d081884c7d659a2feaa0c55ad015.xml", "https://a.cz/feed/***.xml"),
        ("https://a.cz/rss/123e4567-e89b-12d3-a456-426614174000/", "https://a.cz/rss/***/"),
        ("s3://AKIA:se/cret@bucket/{date}.warc.gz", "s3://bucket/{date}.warc.gz"),
        ("https://a.cz/sitemap-news-2024-03-05.xml?rubrika=domaci&page=2", None),
        ("https://a.cz/@autor/vlada-schvalila-rozpocet-na-rok-2025-123456", None),
        ("s3://my_connection@bucket/crawls/", None),
        ("/data/a@b/key=1.warc", None),
    ],
)
def test_mask_secrets_hides_tokens_only(text, expected):
    assert mask_secrets(text) == (expected or text)


def test_mask_secrets_keeps_article_id_that_source_url_lacks():
    url = "https://a.cz/r~9f86d081884c7d659a2feaa0c55ad015/"
    assert mask_secrets(url, "https://a.cz/rss") == url


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("ftp://me:p@ss@a.cz/a.html", "ftp://a.cz/a.html"),
        ("sftp://token@a.cz/a.html", "sftp://a.cz/a.html"),
        ("https://a.cz/c?key=7&access_token=abc&author=x", "https://a.cz/c?key=7&access_token=***&author=x"),
        ("https://a.cz:8080/@autor/a", None),
    ],
)
def test_remove_credentials_keeps_article_ids(url, expected):
    assert remove_credentials(url) == (expected or url)


@given(st.text("ab1/?&=@:.# ", max_size=30))
def test_mask_secrets_hides_token_in_any_url(path):
    assert "hunter2" not in mask_secrets(f"https://a.cz/{path.replace(' ', '')}?x=1&token=hunter2&{path}")
