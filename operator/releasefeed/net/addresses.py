"""Which addresses may be connected to. Pure: nothing here resolves a name or opens a socket.

The ranges are written out because `ipaddress.is_global` differs between Python patch releases, and
counts multicast and some IPv6 forms of private IPv4 addresses as global.
"""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network

Address = IPv4Address | IPv6Address
Range = IPv4Network | IPv6Network

_NOT_PUBLIC = [
    ip_network(text)
    for text in (
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",
        "127.0.0.0/8",
        "168.63.129.16/32",  # Azure's host agent: numbered as public, but local to every node
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",
        "2001::/23",
        "2001:db8::/32",
        "2002::/16",
        "3fff::/20",
    )
]
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: Address) -> bool:
    address = _destination(address)
    return (address.version == 4 or address in _GLOBAL_UNICAST) and not covers(_NOT_PUBLIC, address)


def covers(ranges: Iterable[Range], address: Address) -> bool:
    destination = _destination(address)
    return any(destination in network for network in ranges)


def is_permitted(address: Address, allowed: Iterable[Range]) -> bool:
    return is_public(address) or covers(allowed, address)


def _destination(address: Address) -> Address:
    """The IPv4 address that a mapped or translated IPv6 address leads to."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address
