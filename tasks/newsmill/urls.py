"""URL normalisation."""

import re
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

import idna

from newsmill.formats.limits import MAX_URL_LENGTH

_DEFAULT_PORTS = {"http": 80, "https": 443}
_TRACKING_PARAMETER = re.compile(
    r"(utm_\w+|at_(medium|campaign)|dop_(ab_variant|source_zone_name|req_id|id)|[fgd]b?clid|[gw]braid|msclkid"
    r"|mc_[ce]id|_g[al]|xtor|ns_(mchannel|source|campaign|linkname|fee)|wt_z?mc|phpsessid|jsessionid)(=.*)?"
    # Some sites use these parameters for article ids, so a value that could be an id or a slug is kept.
    r"|(ref|referr?er)=([a-z_.]+(-[a-z_.]*)?\d{0,2})?|(source|src|from)=(rss|feed|atom|hp|homepage|newsletter)?",
    re.IGNORECASE,
)
_SLUG = re.compile(r"\w-\w|\d{4}")
_SESSION_ID = re.compile(r";jsessionid=[\w.-]*", re.IGNORECASE)
_PERCENT_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_HOST = re.compile(r"[a-z0-9_.-]{1,253}|[0-9a-f:.]{2,45}")
_UNRESERVED_CHARACTER = re.compile(r"[A-Za-z0-9_.~-]")


def _normalise_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if _UNRESERVED_CHARACTER.match(character) else escape[0].upper()


def _percent_encode(part: str) -> str:
    return _PERCENT_ESCAPE.sub(_normalise_escape, quote(part, safe="%/?:@!$&'()*+,;=[]", errors="replace"))


def normalise_url(link: str, base_url: str = "") -> str | None:
    """Return `link` as an absolute ASCII http(s) URL without credentials or fragment, or None if it is invalid."""
    try:
        parts = urlsplit(urljoin(base_url, link.strip()))
        host, port = (parts.hostname or "").rstrip("."), parts.port
        host = host if host.isascii() else idna.encode(host, uts46=True).decode()
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host) or len(link) > MAX_URL_LENGTH:
        return None
    authority = (f"[{host}]" if ":" in host else host) + (
        "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    )
    return urlunsplit((parts.scheme, authority, _percent_encode(parts.path) or "/", _percent_encode(parts.query), ""))


def canonicalise_url(url: str) -> str:
    """Return `url` normalised and without tracking parameters. A non-HTTP URL is returned unchanged."""
    if (normalised_url := normalise_url(url)) is None:
        return url
    path, _, query = normalised_url.partition("?")
    all_pairs = list(filter(None, query.split("&")))
    pairs = [pair for pair in all_pairs if not _TRACKING_PARAMETER.fullmatch(pair)]
    if len(pairs) < len(all_pairs) and _SLUG.search(path.split("/", 3)[3]):
        # Beside other tracking parameters and a slug, `seq_no` is the index of a teaser. Elsewhere it is an article id.
        pairs = [pair for pair in pairs if not pair.lower().startswith("seq_no=")]
    query = "&".join(pairs)
    return _SESSION_ID.sub("", path) + (f"?{query}" if query else "")


def list_url_aliases(url: str) -> list[str]:
    """Return canonical `url` with either scheme, with and without `www.`, in the same order for each of them."""
    if not is_http_url(url):
        return [url]
    remainder = url.partition("://")[2].removeprefix("www.")
    return [f"{scheme}://{prefix}{remainder}" for scheme in ("https", "http") for prefix in ("", "www.")]


def get_host(url: str) -> str:
    """Return the host name of `url`, or an empty string if it has none."""
    try:
        return (urlsplit(url).hostname or "")[:255]
    except ValueError:
        return ""


def get_site(url: str) -> str:
    return get_host(url).removeprefix("www.")


def is_within_site(url: str, site: str) -> bool:
    """Return whether the host of `url` is `site` or one of its subdomains."""
    return f".{get_host(url)}".endswith(f".{site}")


def is_http_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and bool(re.fullmatch(r"/?(index\.\w+)?", parts.path))
