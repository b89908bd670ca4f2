"""SSRF guard: prevents links and redirects from reaching the user's private network."""

import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from newsmill.collect.http.errors import FetchError, TransientFetchError

_NAT64_NETWORK = ip_network("64:ff9b::/96")


def resolve_host(host: str) -> list[str]:
    address_infos = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(socket_address[0]) for *_, socket_address in address_infos))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        nat64_ip = IPv4Address(ip.packed[-4:]) if ip in _NAT64_NETWORK else None
        ip = ip.ipv4_mapped or ip.sixtofour or nat64_ip or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def resolve_allowed_addresses(host: str, trusted_hosts: Collection[str]) -> list[str]:
    """Return the IP addresses of `host`, which must all be public unless it is in `trusted_hosts`.

    The caller must connect to these addresses, since a second DNS lookup could return different ones.
    """
    try:
        ip_addresses = resolve_host(host)
    except OSError, UnicodeError:
        raise TransientFetchError(f"the host name {host} could not be resolved") from None
    if host not in trusted_hosts and not all(map(is_public, ip_addresses)):
        raise FetchError(f"{host} has a private IP address and is not the host of a source")
    return ip_addresses
