"""HTTP requests with time and size limits, and redirect handling."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from tempfile import SpooledTemporaryFile
from urllib.parse import quote

import httpx2

from newsmill.collect.decompression import CorruptDataError, decompress_body
from newsmill.collect.file_types import HTML_TYPES, parse_media_type
from newsmill.collect.http.cookies import RedirectCookies, SourceCookie
from newsmill.collect.http.errors import (
    FetchError,
    NotFoundError,
    RetryableFetchError,
    TooManyRedirectsError,
    TransientFetchError,
)
from newsmill.collect.http.transport import Route
from newsmill.formats.limits import MAX_PAGE_BYTES, MAX_REDIRECTS, MAX_SITEMAP_BYTES, MB, TooLargeError
from newsmill.urls import normalise_url

ROBOT_NAME = "newsmill"
_BINARY_MEDIA_TYPES = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")
_SUCCESS_STATUSES = (200, 203, 304)
TEMPORARY_REDIRECT_STATUSES = (302, 303, 307)
_MAX_RETRY_AFTER_SECONDS = 7 * 86400


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    status: int
    headers: httpx2.Headers
    body: bytes = b""

    @property
    def redirect_url(self) -> str | None:
        if self.status not in (301, 308, *TEMPORARY_REDIRECT_STATUSES):
            return None
        if not (target_url := "location" in self.headers and normalise_url(self.headers["location"], self.url)):
            raise FetchError("the redirect target is not an http(s) URL")
        return target_url

    def raise_for_status(self) -> None:
        """Raise `FetchError` unless the status is 200, 203 or 304."""
        if self.status not in _SUCCESS_STATUSES:
            # A 401 or 403 is transient, since sites block crawlers temporarily and sessions expire.
            error_types = {401: TransientFetchError, 403: TransientFetchError, 404: NotFoundError}
            raise error_types.get(self.status, FetchError)(_format_status(self.status))


@dataclass(frozen=True, slots=True)
class StreamingResponse(Response):
    """A response whose body is still unread in `stream`, which the caller must close."""

    stream: httpx2.Response = field(kw_only=True)


def _format_status(status: int) -> str:
    return f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip()


def build_user_agent(contact: str | None) -> str:
    product = f"{ROBOT_NAME}/{version('newsmill')}"
    return f"{product} (+{quote(contact.strip(), safe=' @:/?=&+,~%')})" if contact else product


def parse_retry_after(value: str, now: datetime) -> float:
    """Return the seconds that a Retry-After header `value` requests, or 0 if it is invalid."""
    seconds = 0.0
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := value.strip()):
        seconds = float(value)
    else:
        with suppress(ValueError, OverflowError):
            retry_at = parsedate_to_datetime(value)
            seconds = (retry_at.replace(tzinfo=retry_at.tzinfo or UTC) - now).total_seconds()
    return min(max(seconds, 0), _MAX_RETRY_AFTER_SECONDS)


@contextmanager
def translate_network_errors() -> Iterator[None]:
    """Re-raise the network errors of httpx2 as `FetchError`."""
    try:
        yield
    except httpx2.TimeoutException, TimeoutError:
        raise TransientFetchError("timed out") from None  # An immediate retry would block the host's other links.
    except httpx2.ProxyError as error:
        raise TransientFetchError(f"the proxy refused the connection ({str(error).strip()})") from None
    except httpx2.TransportError as error:
        summary = "cannot connect" if isinstance(error, httpx2.ConnectError) else "the connection failed"
        raise RetryableFetchError(f"{summary} ({str(error).rstrip('.') or type(error).__name__})") from None
    except httpx2.InvalidURL as error:
        raise FetchError(f"not a valid URL ({error})") from None


async def follow_redirects[R: Response](
    url: str, fetch_url: Callable[[str, dict[str, str]], Awaitable[R]], source_cookie: SourceCookie | None = None
) -> R:
    """Call `fetch_url` with `url` and each redirect target and their cookie headers, and return the final response."""
    cookies = RedirectCookies(source_cookie)
    for _ in range(MAX_REDIRECTS + 1):
        response = await fetch_url(url, cookies.build_headers(url))
        if not (target_url := response.redirect_url):
            return response
        cookies.store_cookies(url, response.headers)
        url = target_url
    raise TooManyRedirectsError(f"more than {MAX_REDIRECTS} redirects")


async def open_stream(route: Route, url: str, headers: Mapping[str, str], timeout_seconds: float) -> StreamingResponse:
    """Send one GET request, and return when the headers arrive. The stream is left open only for a success status."""
    with translate_network_errors():
        requests = _build_requests(url, route.addresses, headers, timeout_seconds)
        stream = await _send_with_failover(route.transport, requests)
        if (status := stream.status_code) not in _SUCCESS_STATUSES:
            await stream.aclose()
    if status in (408, 425, 429) or status >= 500:
        retry_after_seconds = parse_retry_after(stream.headers.get("retry-after", ""), datetime.now(UTC))
        raise RetryableFetchError(_format_status(status), retry_after_seconds)
    return StreamingResponse(url, status, stream.headers, stream=stream)


async def send_request(route: Route, url: str, headers: Mapping[str, str], timeout_seconds: float) -> Response:
    """Send one GET request, and return the response with its decompressed body. Redirects and cookies are ignored."""
    with translate_network_errors():
        async with asyncio.timeout(timeout_seconds):
            headers = {"Accept-Encoding": "gzip", **headers}
            response = await open_stream(route, url, headers, timeout_seconds)
            async with aclosing(response.stream) as stream:
                body = await _read_body(stream) if response.status in (200, 203) else b""
    return Response(url, response.status, response.headers, body)


def _build_requests(
    url: str, addresses: list[str], headers: Mapping[str, str], timeout_seconds: float
) -> list[httpx2.Request]:
    """Return the request for `url` addressed to each of up to three `addresses`."""
    parsed_url = httpx2.URL(url)
    timeout = httpx2.Timeout(timeout_seconds / 2, connect=timeout_seconds / 6).as_dict()
    return [
        httpx2.Request(
            "GET",
            parsed_url.copy_with(host=address),
            headers={"Host": parsed_url.netloc.decode(), "Accept": "*/*", **headers},
            extensions={"sni_hostname": parsed_url.raw_host.decode(), "timeout": timeout},
        )
        # On a dual-stack host, the last address has the other IP version.
        for address in addresses[:2] + addresses[2:][-1:]
    ]


async def _send_with_failover(transport: httpx2.AsyncHTTPTransport, requests: list[httpx2.Request]) -> httpx2.Response:
    for request in requests[:-1]:
        with suppress(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            return await transport.handle_async_request(request)
    return await transport.handle_async_request(requests[-1])


async def _read_body(stream: httpx2.Response) -> bytes:
    media_type = parse_media_type(stream.headers.get("content-type", ""))
    if media_type.startswith(_BINARY_MEDIA_TYPES):
        raise FetchError(f"not a page but {media_type}")
    max_bytes = MAX_PAGE_BYTES if media_type in HTML_TYPES else MAX_SITEMAP_BYTES
    if int(stream.headers.get("content-length", 0)) > max_bytes:
        raise TooLargeError(max_bytes)
    # Spooling bounds memory: many downloads run concurrently, but only one is decompressed at a time.
    with SpooledTemporaryFile(MB) as spool:
        async for block in stream.aiter_raw():
            spool.write(block)
            if spool.tell() > max_bytes:
                raise TooLargeError(max_bytes)
        spool.seek(0)
        try:
            return decompress_body(spool.read(), stream.headers.get("content-encoding", ""), max_bytes)
        except CorruptDataError as error:
            raise RetryableFetchError(str(error)) from None
