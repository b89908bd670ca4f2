"""A stub HTTP proxy on the loopback interface, and TLS for stub sites."""

import select
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def enable_tls(site, host, certificate_path):
    """Serve `site` over TLS with a self-signed certificate for `host`, which is written to `certificate_path`."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={host}")
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), False)
    private_key = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    certificate_path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private_key)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_path)
    site.socket = context.wrap_socket(site.socket, server_side=True)


class _Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.requests.append((self.path, self.headers))
        self.send_response(self.server.tunnel_status)
        self.end_headers()
        if self.server.tunnel_status == 200:
            self._relay_bytes(b"")

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        self._relay_bytes(f"GET {urlsplit(self.path).path} HTTP/1.0\r\n\r\n".encode())

    def _relay_bytes(self, request):
        with socket.create_connection(("127.0.0.1", self.server.site_port)) as upstream, suppress(ConnectionError):
            upstream.sendall(request)
            peers = {upstream: self.connection, self.connection: upstream}
            while data := (sender := select.select(list(peers), [], [])[0][0]).recv(65536):
                peers[sender].sendall(data)

    def log_message(self, *_):
        pass


class StubProxy(ThreadingHTTPServer):
    """A proxy that records each request's target, and relays it to the loopback port `site_port` whatever it is."""

    def __init__(self, site_port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site_port, self.requests, self.tunnel_status = site_port, [], 200
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
