"""The guard's judgement, as pure functions: nothing here connects."""

from ipaddress import IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from releasefeed.api.errors import FeedError
from releasefeed.net.addresses import is_permitted, is_public
from releasefeed.net.guard import proxy_may_resolve
from releasefeed.net.urls import Url

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.255.255.254 168.63.129.16
    169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 198.51.100.1
    203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 ff0e::1 100::1 2001::1 2001:db8::1
    ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
    2002:7f00:1::1 0:0:0:0:0:0:0:0001 3fff::1 5f00::1
"""
PUBLIC = """
    1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
    2606:4700::1 2001:4860::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1
"""


@pytest.mark.parametrize("text", NOT_PUBLIC.split())
def test_not_public(text):
    assert not is_public(ip_address(text))


@pytest.mark.parametrize("text", PUBLIC.split())
def test_public(text):
    assert is_public(ip_address(text))


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_is_judged_alike_in_its_ipv6_forms(address):
    for prefix in ("::ffff:", "64:ff9b::"):
        assert is_public(IPv6Address(f"{prefix}{address}")) == is_public(address)


@pytest.mark.parametrize(
    ("address", "allowed", "expected"),
    [
        ("10.1.2.3", "10.1.0.0/16", True),
        ("10.2.0.1", "10.1.0.0/16", False),
        ("::ffff:10.1.2.3", "10.1.0.0/16", True),
        ("::ffff:10.1.2.3", "::/0", False),
        ("fd00::5", "fd00::/8", True),
        ("::1", "127.0.0.0/8", False),
        ("0.0.0.0", "127.0.0.0/8", False),
    ],
)
def test_an_allowed_range_covers_only_itself(address, allowed, expected):
    assert is_permitted(ip_address(address), [ip_network(allowed)]) is expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://api.github.com/x", True),
        ("https://raw.githubusercontent.com/x", True),
        ("https://docs.corp.test/x", True),
        ("http://api.github.com/x", False),
        ("https://api.github.com:8443/x", False),
        ("https://api.github.com.other.test/x", False),
        ("https://notgithubusercontent.com/x", False),
        ("https://api.github.com@other.test/x", False),
        ("https://other.test\\@api.github.com/x", False),
    ],
)
def test_a_proxy_is_trusted_only_with_names_that_a_feeds_author_cannot_control(url, expected, monkeypatch):
    monkeypatch.setenv("RELEASEFEED_PROXY_BY_NAME", "other.example, .corp.test")
    assert proxy_may_resolve(Url.parse(url), []) is expected


@pytest.mark.parametrize(
    "text", ["file:///notes.md", "ftp://x.test/a", "http://", "http://x.test:99999/", "", "http://[::"]
)
def test_only_http_urls_are_read(text):
    with pytest.raises(FeedError, match="not an http or https URL"):
        Url.parse(text)


def test_a_url_prints_without_its_secrets():
    url = Url.parse("https://user:pass@Files.Test:443/a b/\x1b[0m?signature=abc#top")
    assert f"{url} {url!r}" == "https://files.test/a%20b/%1B%5B0m " + "https://files.test/a%20b/%1B%5B0m"
