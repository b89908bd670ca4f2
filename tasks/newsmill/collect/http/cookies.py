"""The cookies of one redirect chain, and the cookie that the user set for a source."""

import re
from dataclasses import dataclass, field

import httpx2

from newsmill.errors import NewsmillError
from newsmill.urls import is_within_site

MAX_COOKIE_CHARACTERS = 8000
_COOKIE_PAIR = re.compile(r"[!-:<>-~]+=[ -:<-~]*")


@dataclass(frozen=True, slots=True)
class SourceCookie:
    """A Cookie header that is sent only to `site` and its subdomains."""

    site: str
    is_secure: bool  # Whether it is restricted to HTTPS.
    header: str = field(repr=False)

    def matches_url(self, url: str) -> bool:
        return is_within_site(url, self.site) and (url.startswith("https:") or not self.is_secure)


def _split_pairs(header: str) -> list[str]:
    return [pair for part in header.split(";") if (pair := part.strip())]


def normalise_cookie_header(text: str) -> str:
    """Return the header value in `text`, as copied from a browser. The error messages never quote `text`."""
    if len(text) > MAX_COOKIE_CHARACTERS:
        raise NewsmillError(f"The cookie is longer than the limit of {MAX_COOKIE_CHARACTERS:,} characters.")
    pairs = _split_pairs(re.sub(r"^\ufeff?\s*(cookie:)?", "", text, flags=re.IGNORECASE))
    if not pairs or not all(map(_COOKIE_PAIR.fullmatch, pairs)):
        raise NewsmillError("The cookie must be one line of ASCII in the form `name=value; other=value`.")
    return "; ".join(pairs)


class RedirectCookies:
    """A cookie jar that lasts for one redirect chain."""

    def __init__(self, source_cookie: SourceCookie | None = None) -> None:
        self.source_cookie, self.jar = source_cookie, httpx2.Cookies()

    def store_cookies(self, url: str, headers: httpx2.Headers) -> None:
        """Store the Set-Cookie `headers` of the response for `url`."""
        cookie_headers = [(name, value) for name, value in headers.raw if name.lower() == b"set-cookie"]
        ascii_headers = [(name, value) for name, value in cookie_headers if value.isascii()]
        self.jar.extract_cookies(httpx2.Response(200, headers=ascii_headers, request=httpx2.Request("GET", url)))

    def build_headers(self, url: str) -> dict[str, str]:
        """Return the Cookie header for `url`, if any. The server's cookies replace the user's of the same name."""
        pairs = []
        if self.jar:
            self.jar.set_cookie_header(request := httpx2.Request("GET", url))
            pairs = _split_pairs(request.headers.get("cookie", ""))
        if self.source_cookie and self.source_cookie.matches_url(url):
            names = {pair.partition("=")[0] for pair in pairs}
            pairs += [pair for pair in _split_pairs(self.source_cookie.header) if pair.partition("=")[0] not in names]
        return {"Cookie": "; ".join(pairs)} if pairs else {}
