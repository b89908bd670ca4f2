"""Rate-limited HTTP for the crawler and for archive downloads.

Across all workers, a site gets one request at a time, with a minimum delay between requests.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from sqlalchemy import Connection

from newsmill.collect.http import client
from newsmill.collect.http.errors import HostUnavailableError, RetryableFetchError
from newsmill.collect.http.transport import Route
from newsmill.formats.limits import MAX_WAIT_SECONDS
from newsmill.masking import mask_secrets
from newsmill.settings import read_settings
from newsmill.store.ingest import hosts
from newsmill.urls import get_site

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 4
_MIN_BACKOFF_SECONDS = 0.05
_LOCK_POLL_SECONDS = 0.05


class RateLimitedClient:
    """Send requests under each site's rate limit. The client commits `db`, so that other workers see the limit."""

    def __init__(self, db: Connection) -> None:
        self.db, self.settings = db, read_settings()
        self.default_headers = {"User-Agent": client.build_user_agent(self.settings.contact)}
        # Advisory locks are re-entrant within a session, so they do not exclude this worker's other tasks.
        self.site_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def send_request(
        self, route: Route, url: str, headers: Mapping[str, str], delay_seconds: float
    ) -> client.Response:
        """Request `url` up to `MAX_ATTEMPTS` times, with at least `delay_seconds` after each request."""
        headers = {**self.default_headers, **headers}
        send = partial(client.send_request, route, url, headers, self.settings.fetch_seconds)
        return await self._send_rate_limited(url, send, delay_seconds, MAX_ATTEMPTS)

    async def open_stream(self, route: Route, url: str, headers: Mapping[str, str]) -> client.StreamingResponse:
        """Request `url` once. The site's request slot is released when the headers arrive."""
        headers = {**self.default_headers, **headers}
        send = partial(client.open_stream, route, url, headers, self.settings.fetch_seconds)
        return await self._send_rate_limited(url, send, self.settings.host_delay, max_attempts=1)

    async def _send_rate_limited[R](
        self, url: str, send: Callable[[], Awaitable[R]], delay_seconds: float, max_attempts: int
    ) -> R:
        site, attempt_count = get_site(url), 0
        while True:
            async with self.site_locks[site]:
                await self._acquire_request_slot(site, delay_seconds)
                next_delay_seconds = delay_seconds
                try:
                    return await send()
                except RetryableFetchError as error:
                    attempt_count += 1
                    backoff_seconds = max(delay_seconds, _MIN_BACKOFF_SECONDS) * 2 ** (attempt_count - 1)
                    next_delay_seconds = max(
                        delay_seconds, min(backoff_seconds, MAX_WAIT_SECONDS), error.retry_after_seconds
                    )
                    if attempt_count == max_attempts or error.retry_after_seconds > MAX_WAIT_SECONDS:
                        raise
                    log.info("%s: %s. Retrying in %.1f s.", mask_secrets(url), error, next_delay_seconds)
                finally:
                    self._release_request_slot(site, next_delay_seconds)

    async def _acquire_request_slot(self, site: str, delay_seconds: float) -> None:
        while wait_seconds := self._try_acquire_request_slot(site, delay_seconds):
            if wait_seconds > MAX_WAIT_SECONDS:
                raise HostUnavailableError(f"{site} is rate-limited for another {wait_seconds / 60:.0f} minutes")
            await asyncio.sleep(wait_seconds)

    def _try_acquire_request_slot(self, site: str, delay_seconds: float) -> float:
        """Acquire the request slot of `site` and return 0, or return the seconds to wait before the next attempt."""
        if not hosts.acquire_request_lock(self.db, site):
            wait_seconds = _LOCK_POLL_SECONDS
        elif wait_seconds := hosts.get_remaining_delay(self.db, site):
            hosts.release_request_lock(self.db, site)
        else:
            hosts.delay_next_request(self.db, site, delay_seconds)  # In case the worker is killed mid-request.
        self.db.commit()
        return wait_seconds

    def _release_request_slot(self, site: str, delay_seconds: float) -> None:
        """Start the delay at the end of the response, so that latency cannot shorten the interval between requests."""
        if self.db.invalidated:  # The lock ended with the session, and the propagating exception reports the cause.
            return
        hosts.delay_next_request(self.db, site, delay_seconds)
        self.db.commit()  # The next holder of the lock must see the delay.
        hosts.release_request_lock(self.db, site)
        self.db.commit()
