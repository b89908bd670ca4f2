"""Streaming download of archives."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

import httpx2
from sqlalchemy import Connection

from newsmill.collect.decompression import to_stream
from newsmill.collect.http.client import StreamingResponse, follow_redirects, translate_network_errors
from newsmill.collect.http.transport import Router
from newsmill.jobs.ingest.http_client import RateLimitedClient
from newsmill.jobs.ingest.locations import OpenFile
from newsmill.urls import get_host


@contextmanager
def open_url(db: Connection, location: str) -> Iterator[OpenFile]:
    """Open the archive at the URL `location` as a blocking stream.

    The site's rate limit applies. robots.txt does not, since the user requested this file explicitly.
    """
    client, router = RateLimitedClient(db), Router()

    async def open_hop(url: str, headers: dict[str, str]) -> StreamingResponse:
        return await client.open_stream(router.resolve_route(url, [get_host(location)]), url, headers)

    with asyncio.Runner() as runner, translate_network_errors(), ExitStack() as cleanup:
        # `runner.run` would install a signal handler for every block.
        run_coroutine = runner.get_loop().run_until_complete
        cleanup.callback(lambda: run_coroutine(router.aclose()))
        response = runner.run(follow_redirects(location, open_hop))
        cleanup.callback(lambda: run_coroutine(response.stream.aclose()))
        if response.status == httpx2.codes.NOT_FOUND:
            raise FileNotFoundError(0, "HTTP 404 Not Found")
        response.raise_for_status()
        validators = [response.headers.get(name, "") for name in ("etag", "last-modified", "content-length")]
        fingerprint = " ".join(validators) if any(validators[:2]) else None
        blocks = response.stream.aiter_raw()
        stream = to_stream(iter(lambda: run_coroutine(anext(blocks, b"")), b""))
        yield OpenFile(stream, location, datetime.now(UTC), fingerprint)
