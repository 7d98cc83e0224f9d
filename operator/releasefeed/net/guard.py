"""The address guard: from a URL to the addresses that its request may be sent to.

A name is resolved once, here, and the request goes to the very address that was judged. A proxy is
given that address too, so neither a name that changes nor the proxy's own DNS leads anywhere else.
"""

import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address

from requests.utils import get_environ_proxies, select_proxy

from releasefeed.api.errors import FeedError, Reason
from releasefeed.net.addresses import Address, Range, is_permitted
from releasefeed.net.urls import Url

BY_NAME_VARIABLE = "RELEASEFEED_PROXY_BY_NAME"

# Whoever writes a feed controls neither the DNS nor the certificates of these.
_PUBLIC_FORGES = (
    "github.com",
    "api.github.com",
    ".githubusercontent.com",
    "gitlab.com",
    "gitea.com",
    "codeberg.org",
)
_ADDRESSES_TRIED = 4


@dataclass(frozen=True, slots=True)
class Destination:
    addresses: Sequence[Address]  # empty where the proxy is trusted with the name
    proxy: str | None = field(repr=False)


def destination_of(url: Url, allowed: Sequence[Range]) -> Destination:
    proxy = select_proxy(url.text, get_environ_proxies(url.text))
    if proxy and proxy_may_resolve(url, allowed):
        return Destination((), proxy)
    permitted = [address for address in _resolve(url, bool(proxy)) if is_permitted(address, allowed)]
    if not permitted:
        raise FeedError(
            Reason.ADDRESS_NOT_ALLOWED,
            f"{url.host} is not a public address; if it is meant, "
            "start the operator with --allow-network for its range",
        )
    # Many clusters have IPv6 addresses and no route for them.
    return Destination(sorted(permitted, key=lambda address: address.version)[:_ADDRESSES_TRIED], proxy)


def proxy_may_resolve(url: Url, allowed: Sequence[Range]) -> bool:
    if {network.version for network in allowed if network.prefixlen == 0} == {4, 6}:
        return True
    names = os.environ.get(BY_NAME_VARIABLE, "").lower().replace(",", " ").split()
    if url.scheme == "https" and url.port == 443:
        names += _PUBLIC_FORGES
    return any(url.host.endswith(name) if name.startswith(".") else url.host == name for name in names)


def _resolve(url: Url, proxied: bool) -> list[Address]:
    try:
        found = socket.getaddrinfo(url.host.strip("[]"), url.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        remedy = f", or list it in {BY_NAME_VARIABLE} if only the proxy can resolve it" if proxied else ""
        raise FeedError(
            Reason.UNREACHABLE, f"the name {url.host} does not resolve; check its spelling and DNS{remedy}"
        ) from error
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
