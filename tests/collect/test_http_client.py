import asyncio
from contextlib import aclosing

import pytest

from newsmill.collect.http.client import send_request
from newsmill.collect.http.errors import FetchError
from newsmill.collect.http.transport import Router
from newsmill.errors import NewsmillError
from tests.proxy import StubProxy, enable_tls


def fetch_body(url, trusted_hosts=()):
    async def fetch_page():
        async with aclosing(Router()) as router:
            return await send_request(router.resolve_route(url, trusted_hosts), url, {}, 30)

    return asyncio.run(fetch_page()).body


@pytest.fixture
def tls_url(site, tmp_path, monkeypatch):
    enable_tls(site, "noviny.test", tmp_path / "site.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "site.pem"))
    site.responses["/a"] = "text"
    return f"https://noviny.test:{site.server_port}/a"


@pytest.fixture
def proxy(site, monkeypatch):
    with StubProxy(site.server_port) as server:
        for name in ("HTTPS_PROXY", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://me:hunter2@127.0.0.1:{server.server_port}")
        yield server


def test_send_request_connects_to_ip_address_and_verifies_host_name(site, tls_url):
    assert fetch_body(tls_url, ["noviny.test"]) == b"text"
    assert site.requests[0][2]["Host"] == f"noviny.test:{site.server_port}"
    with pytest.raises(FetchError, match="CERTIFICATE_VERIFY_FAILED"):
        fetch_body(tls_url.replace("noviny", "other"), ["other.test"])


def test_proxy_resolves_trusted_host_and_alone_receives_its_password(site, tls_url, proxy):
    assert fetch_body(tls_url, ["noviny.test"]) == b"text"
    [(target, headers)] = proxy.requests
    assert (target, headers["Proxy-Authorization"]) == (f"noviny.test:{site.server_port}", "Basic bWU6aHVudGVyMg==")
    assert "Proxy-Authorization" not in site.requests[0][2]


def test_proxy_forwards_plain_http_without_local_dns(site, proxy):
    site.responses["/a"] = "text"
    assert fetch_body("http://www.noviny.example/a", ["noviny.example"]) == b"text"


def test_proxy_receives_checked_address_of_untrusted_host(site, tls_url, proxy, monkeypatch):
    monkeypatch.setattr("newsmill.collect.http.ssrf.is_public", lambda _address: True)
    assert fetch_body(tls_url) == b"text"
    assert proxy.requests[0][0] == f"127.0.0.1:{site.server_port}"
    with pytest.raises(FetchError, match="CERTIFICATE_VERIFY_FAILED"):
        fetch_body(tls_url.replace("noviny", "other"))


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(
    ("host", "message"), [("intranet.test", "private"), ("127.0.0.1", "private"), ("unknown.example", "resolved")]
)
def test_proxy_receives_no_request_for_private_or_unchecked_host(site, proxy, scheme, host, message):
    with pytest.raises(FetchError, match=message):
        fetch_body(f"{scheme}://{host}:{site.server_port}/a", ["noviny.test"])
    assert proxy.requests == []


def test_no_proxy_applies_to_host_name(tls_url, proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "example.org,.test")
    assert (fetch_body(tls_url, ["noviny.test"]), proxy.requests) == (b"text", [])


def test_proxy_errors_name_proxy_and_hide_password(tls_url, proxy, monkeypatch):
    proxy.tunnel_status = 407
    with pytest.raises(FetchError, match=r"the proxy refused the connection \(407"):
        fetch_body(tls_url, ["noviny.test"])
    monkeypatch.setenv("HTTPS_PROXY", "socks5://me:hunter2@127.0.0.1:1")
    with pytest.raises(NewsmillError, match=r"^HTTPS_PROXY must have the form http://\[user:password@\]host:port.$"):
        Router()
