"""Routing of requests: directly or through a proxy, and only to addresses that the SSRF guard allows."""

from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx2

from newsmill.collect.http.ssrf import resolve_allowed_addresses
from newsmill.errors import NewsmillError
from newsmill.urls import get_host

# Connections are made to IP addresses, so a pooled one could be reused for another host's request.
_NO_KEEP_ALIVE = httpx2.Limits(max_connections=None, max_keepalive_connections=0)


@dataclass(frozen=True, slots=True)
class Route:
    transport: httpx2.AsyncHTTPTransport
    addresses: list[str]  # The IP addresses to try in order, or the host name if the proxy is to resolve it.


def _create_proxy_transport(scheme: str, proxy_url: str) -> httpx2.AsyncHTTPTransport:
    try:
        proxy = httpx2.Proxy(proxy_url if "://" in proxy_url else f"http://{proxy_url}")
    except ValueError, httpx2.InvalidURL:
        proxy = None
    if proxy is None or proxy.url.scheme not in ("http", "https") or not proxy.url.host:
        # The value is not quoted, since it may contain a password.
        raise NewsmillError(f"{scheme.upper()}_PROXY must have the form http://[user:password@]host:port.")
    return httpx2.AsyncHTTPTransport(limits=_NO_KEEP_ALIVE, proxy=proxy)


class Router:
    """Select the transport for each URL by `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`."""

    def __init__(self) -> None:
        self.proxy_settings = getproxies_environment()
        self.direct_transport = httpx2.AsyncHTTPTransport(limits=_NO_KEEP_ALIVE)
        self.proxy_transports: dict[str, httpx2.AsyncHTTPTransport] = {
            scheme: _create_proxy_transport(scheme, self.proxy_settings[scheme])
            for scheme in ("http", "https")
            if scheme in self.proxy_settings
        }

    def resolve_route(self, url: str, trusted_hosts: Collection[str]) -> Route:
        """Return the route to `url`, which must be public unless its host is in `trusted_hosts`. This may block."""
        host, parts = get_host(url), urlsplit(url)
        transport = self.proxy_transports.get(parts.scheme)
        if transport is None or proxy_bypass_environment(parts.netloc, self.proxy_settings):
            return Route(self.direct_transport, resolve_allowed_addresses(host, trusted_hosts))
        # Trusted hosts need no check, so they are reachable from a network in which only the proxy has DNS.
        if any(name in trusted_hosts for name in (host, host.removeprefix("www."), f"www.{host}")):
            return Route(transport, [host])
        return Route(transport, resolve_allowed_addresses(host, trusted_hosts))

    async def aclose(self) -> None:
        for transport in (self.direct_transport, *self.proxy_transports.values()):
            await transport.aclose()
