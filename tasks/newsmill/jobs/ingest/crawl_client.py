"""The crawler's HTTP client: adds robots.txt, the SSRF guard and a circuit breaker to the rate-limited client."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from protego import Protego
from sqlalchemy import Connection

from newsmill.clean.reasons import RejectionReason
from newsmill.collect.discovery.url_patterns import is_consent_url
from newsmill.collect.http.client import ROBOT_NAME, TEMPORARY_REDIRECT_STATUSES, Response, follow_redirects
from newsmill.collect.http.cookies import SourceCookie
from newsmill.collect.http.errors import (
    FetchError,
    HostUnavailableError,
    RobotsDisallowedError,
    TooManyRedirectsError,
    TransientFetchError,
    WallError,
)
from newsmill.collect.http.robots import parse_robots
from newsmill.collect.http.transport import Router
from newsmill.formats.limits import MAX_ROBOTS_BYTES, MAX_WAIT_SECONDS, TooLargeError
from newsmill.jobs.ingest.http_client import RateLimitedClient
from newsmill.store.ingest import hosts
from newsmill.urls import get_site

log = logging.getLogger(__name__)

MAX_CONSECUTIVE_FAILURES = 10  # After these, an origin is skipped until the next run.


def _get_origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


@dataclass(frozen=True, slots=True)
class FetchResult:
    response: Response
    has_temporary_redirect: bool


class CrawlClient:
    def __init__(self, db: Connection, router: Router) -> None:
        self.db, self.router, self.http_client = db, router, RateLimitedClient(db)
        self.min_delay_seconds = self.http_client.settings.host_delay
        self.robots_cache: dict[str, tuple[float, Protego]] = {}  # The expiry time and the rules, by origin.
        self.failure_counts: Counter[str] = Counter()
        self.unavailable_origins: dict[str, str] = {}  # The error message, by origin.

    async def fetch_url(
        self, url: str, trusted_hosts: Collection[str], headers: Mapping[str, str], cookie: SourceCookie | None
    ) -> FetchResult:
        """Return the 200, 203 or 304 response for `url`. Each redirect target passes the same checks as `url`."""
        has_temporary_redirect = False

        async def fetch_hop(hop_url: str, cookie_headers: dict[str, str]) -> Response:
            nonlocal has_temporary_redirect
            try:
                response = await self._fetch_unless_unavailable(hop_url, trusted_hosts, {**headers, **cookie_headers})
            except FetchError as error:
                if hop_url != url and is_consent_url(hop_url):
                    raise WallError(
                        f"{RejectionReason.CONSENT_WALL} (at {hop_url.partition('?')[0]}, {error})"
                    ) from None
                if has_temporary_redirect and not isinstance(error, TransientFetchError):
                    raise TransientFetchError(f"{error} (after a temporary redirect)") from None
                raise
            has_temporary_redirect |= response.status in TEMPORARY_REDIRECT_STATUSES
            return response

        response = await follow_redirects(url, fetch_hop, cookie)
        return FetchResult(response, has_temporary_redirect)

    async def _fetch_unless_unavailable(
        self, url: str, trusted_hosts: Collection[str], headers: Mapping[str, str]
    ) -> Response:
        if (origin := _get_origin(url)) in self.unavailable_origins:
            raise HostUnavailableError(self.unavailable_origins[origin])
        try:
            response = await self._fetch_if_allowed(url, trusted_hosts, headers)
        except TransientFetchError as error:
            self.failure_counts[origin] += 1
            if self.failure_counts[origin] >= MAX_CONSECUTIVE_FAILURES:
                self.unavailable_origins[origin] = str(error)
            raise
        self.failure_counts[origin] = 0
        return response

    async def _fetch_if_allowed(self, url: str, trusted_hosts: Collection[str], headers: Mapping[str, str]) -> Response:
        route = await asyncio.to_thread(self.router.resolve_route, url, trusted_hosts)
        robots = await self.get_robots(url, trusted_hosts)
        if not robots.can_fetch(url, ROBOT_NAME):
            raise RobotsDisallowedError("robots.txt forbids it")
        response = await self.http_client.send_request(route, url, headers, self._get_crawl_delay(robots))
        if not response.redirect_url:
            response.raise_for_status()
        return response

    def _get_crawl_delay(self, robots: Protego) -> float:
        if (delay_seconds := robots.crawl_delay(ROBOT_NAME) or 0) > MAX_WAIT_SECONDS:
            raise HostUnavailableError(
                f"the Crawl-delay of {delay_seconds:g} s in robots.txt exceeds the limit of {MAX_WAIT_SECONDS} s"
            )
        return max(delay_seconds, self.min_delay_seconds)

    async def get_robots(self, url: str, trusted_hosts: Collection[str]) -> Protego:
        """Return the robots.txt rules for the origin of `url`, from memory, the store or the server."""
        origin = _get_origin(url)
        if origin not in self.robots_cache or self.robots_cache[origin][0] < time.monotonic():
            rules = hosts.get_cached_robots(self.db, origin)
            self.db.commit()
            if rules is None:
                rules = await self._fetch_robots(origin, trusted_hosts)
                hosts.save_robots(self.db, origin, rules)
                self.db.commit()  # The rules stay cached even if their Crawl-delay is rejected.
                hosts.delay_next_request(self.db, get_site(url), self._get_crawl_delay(parse_robots(rules)))
                self.db.commit()
            self.robots_cache[origin] = (time.monotonic() + hosts.ROBOTS_TTL_SECONDS, parse_robots(rules))
        return self.robots_cache[origin][1]

    async def _fetch_robots(self, origin: str, trusted_hosts: Collection[str]) -> str:
        """Download robots.txt. By RFC 9309, an unavailable file allows all URLs, and an unreachable one allows none."""

        async def fetch_hop(url: str, headers: dict[str, str]) -> Response:
            route = await asyncio.to_thread(self.router.resolve_route, url, trusted_hosts)
            return await self.http_client.send_request(route, url, headers, self.min_delay_seconds)

        try:
            response = await follow_redirects(f"{origin}/robots.txt", fetch_hop)
        except (FetchError, TooLargeError) as error:
            if isinstance(error, TransientFetchError | TooLargeError) and not isinstance(error, TooManyRedirectsError):
                self.unavailable_origins[origin] = f"{error} at /robots.txt, so the host is skipped in this run"
                raise HostUnavailableError(self.unavailable_origins[origin]) from None
            log.info("%s/robots.txt is treated as unavailable: %s.", origin, error)
            return ""
        return response.body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", errors="replace")
