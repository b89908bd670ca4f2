import pytest

from newsmill.collect.http.robots import parse_robots


@pytest.mark.parametrize(
    ("rules", "is_allowed"),
    [
        ("User-agent: news\nAllow: /\n\nUser-agent: *\nDisallow: /", False),
        ("User-agent: news\nDisallow: /", True),
        ("User-agent: Googlebot\r\nUser-Agent: NewsMill/1.0 # us\r\nDisallow: /", False),
    ],
)
def test_parse_robots_matches_whole_product_token(rules, is_allowed):
    assert parse_robots(rules).can_fetch("https://a.example/1", "newsmill") is is_allowed
