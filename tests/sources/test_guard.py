"""The guard on real connections. 127.0.0.1 plays the permitted address, and 127.0.0.2 the forbidden one."""

import pytest

from hack.testbed.forges.proxy import Proxy
from hack.testbed.forges.server import Server, redirect
from releasefeed.api.errors import FeedError, Reason
from releasefeed.net.transport import tls_context

ONLY_FIRST = ["127.0.0.1/32"]


def page(url):
    return {"http": {"url": f"{url}/notes"}}


@pytest.fixture
def web(web):
    web.pages["/notes"] = "outside"
    return web


@pytest.fixture
def inside(running, web):
    try:
        server = running(Server(address="127.0.0.2", port=web.port))
    except OSError:
        pytest.skip("127.0.0.2 is not a loopback address here")
    server.pages["/notes"] = "inside"
    return server


@pytest.fixture
def proxy(running, monkeypatch):
    proxy = running(Proxy())
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    return proxy


@pytest.fixture
def secure(running, private_ca, dns):
    server = running(Server(tls=private_ca.serving("forge.test")))
    server.pages["/notes"] = "secure"
    server.url, dns["forge.test"] = f"https://forge.test:{server.port}", ["127.0.0.1"]
    return server


@pytest.fixture
def trusting(private_ca):
    return {"host": "forge.test", "ca.crt": private_ca.pem}


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "[::ffff:127.0.0.1]", "notes.test"],
)
def test_loopback_is_refused_however_it_is_spelt(start, web, dns, host):
    dns["notes.test"] = ["127.0.0.1"]
    error = start([]).sync(page(f"http://{host}:{web.port}")).failure()
    assert error.reason == Reason.ADDRESS_NOT_ALLOWED
    assert "--allow-network" in str(error)
    assert web.requests == []


def test_every_redirect_is_judged(start, web, inside):
    web.pages |= {"/notes": redirect("/hop"), "/hop": redirect(f"{inside.url}/notes")}
    assert start(ONLY_FIRST).sync(page(web.url)).failure().reason == Reason.ADDRESS_NOT_ALLOWED
    assert inside.requests == []


def test_an_asset_elsewhere_is_judged_too(start, gitlab, inside):
    gitlab.repository("acme/widget").release("v1.0.0")
    gitlab.links["v1.0.0"] = [{"name": "crds.yaml", "url": f"{inside.url}/notes"}]
    with pytest.raises(FeedError, match="not a public address"):
        start(ONLY_FIRST).sync(gitlab.source("acme/widget")).crds("v1.0.0", asset="crds.yaml")
    assert inside.requests == []


def test_a_name_that_changes_its_address_is_connected_to_where_it_was_judged(start, web, inside, dns):
    answers = iter([["127.0.0.1"]])
    dns["shifty.test"] = lambda: next(answers, ["127.0.0.2"])
    operator, source = start(ONLY_FIRST), page(f"http://shifty.test:{web.port}")
    assert operator.sync(source).notes() == {None: "outside"}
    assert web.requests[0].headers["Host"] == f"shifty.test:{web.port}"
    assert operator.sync(source).failure().reason == Reason.ADDRESS_NOT_ALLOWED
    assert inside.requests == []


def test_of_several_addresses_only_permitted_ones_are_tried(start, web, inside, dns):
    dns["both.test"] = ["127.0.0.2", "127.0.0.1"]
    source = page(f"http://both.test:{web.port}")
    assert start(ONLY_FIRST).sync(source).notes() == {None: "outside"}
    inside.stop()
    assert start().sync(source).notes() == {None: "outside"}


def test_a_proxy_carries_https_without_seeing_the_token(start, proxy, secure, trusting):
    assert start(ONLY_FIRST).sync(page(secure.url), trusting | {"token": "s3cret"}).notes() == {
        None: "secure"
    }
    assert secure.requests[0].token == "s3cret"
    assert proxy.targets == ["127.0.0.1"]
    assert b"s3cret" not in proxy.heads[0]


def test_a_proxy_is_not_asked_for_a_forbidden_address(start, proxy, web, inside):
    web.pages["/notes"] = redirect(f"{inside.url}/notes")
    assert start(ONLY_FIRST).sync(page(web.url)).failure().reason == Reason.ADDRESS_NOT_ALLOWED
    assert proxy.targets == ["127.0.0.1"]
    assert inside.requests == []


def test_a_proxys_own_dns_is_not_a_way_round(start, proxy, web, inside, dns):
    dns["split.test"] = ["127.0.0.1"]
    proxy.names = {"split.test": "127.0.0.2", "hidden.test": "127.0.0.2"}
    operator = start(ONLY_FIRST)
    assert operator.sync(page(f"http://split.test:{web.port}")).notes() == {None: "outside"}
    assert "RELEASEFEED_PROXY_BY_NAME" in str(operator.sync(page(f"http://hidden.test:{web.port}")).failure())
    assert inside.requests == []


def test_a_listed_name_is_left_to_a_proxy_whose_own_address_needs_no_permission(
    start, proxy, secure, trusting, dns, monkeypatch
):
    dns.clear()
    proxy.names["forge.test"] = "127.0.0.1"
    monkeypatch.setenv("RELEASEFEED_PROXY_BY_NAME", "forge.test")
    assert start([]).sync(page(secure.url), trusting).notes() == {None: "secure"}
    assert proxy.targets == ["forge.test"]


def test_with_every_address_allowed_names_are_left_to_the_proxy(start, proxy, web):
    proxy.names["hidden.test"] = "127.0.0.1"
    sync = start(["0.0.0.0/0", "::/0"]).sync(page(f"http://hidden.test:{web.port}"))
    assert sync.notes() == {None: "outside"}


def test_no_proxy_goes_direct_and_is_still_guarded(start, proxy, web, dns, monkeypatch):
    dns["near.test"] = ["127.0.0.1"]
    monkeypatch.setenv("NO_PROXY", "near.test")
    monkeypatch.setenv("RELEASEFEED_PROXY_BY_NAME", "near.test")
    source = page(f"http://near.test:{web.port}")
    assert start().sync(source).notes() == {None: "outside"}
    assert start([]).sync(source).failure().reason == Reason.ADDRESS_NOT_ALLOWED
    assert proxy.targets == []


def test_a_proxys_password_is_sent_to_it_and_shown_nowhere(operator, proxy, secure, trusting, monkeypatch):
    proxy.authorization = "Basic dXNlcjpodW50ZXIy"
    monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("//", "//user:mistyped@"))
    error = operator.sync(page(secure.url), trusting).failure()
    assert "proxy" in str(error)
    assert "mistyped" not in str(error)
    monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("//", "//user:hunter2@"))
    assert operator.sync(page(secure.url), trusting).notes() == {None: "secure"}
    assert "Proxy-Authorization" not in secure.requests[0].headers


def test_a_secrets_ca_serves_that_feed_alone(operator, secure, trusting):
    assert operator.sync(page(secure.url), trusting).notes() == {None: "secure"}
    error = operator.sync(page(secure.url)).failure()
    assert error.reason == Reason.UNREACHABLE
    assert "ca.crt" in str(error)


@pytest.fixture(params=["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def trusted_everywhere(private_ca, tmp_path, monkeypatch, request):
    (tmp_path / "ca.pem").write_text(private_ca.pem)
    monkeypatch.setenv(request.param, str(tmp_path / "ca.pem"))
    tls_context.cache_clear()
    yield
    tls_context.cache_clear()


def test_a_private_ca_for_the_whole_process(operator, secure, trusted_everywhere):
    assert operator.sync(page(secure.url)).notes() == {None: "secure"}


def test_a_proxy_that_itself_speaks_tls(
    operator, secure, web, trusted_everywhere, private_ca, running, monkeypatch
):
    proxy = running(Proxy(private_ca.serving("127.0.0.1")))
    monkeypatch.setenv("ALL_PROXY", proxy.url)
    assert operator.sync(page(secure.url)).notes() == {None: "secure"}
    assert operator.sync(page(web.url)).notes() == {None: "outside"}
    assert len(proxy.targets) == 2


@pytest.mark.parametrize("proxied", [False, True])
def test_a_certificate_for_another_name_is_refused(operator, secure, trusting, dns, request, proxied):
    if proxied:
        request.getfixturevalue("proxy")
    assert operator.sync(page(secure.url), trusting).notes() == {None: "secure"}
    dns["other.test"] = ["127.0.0.1"]
    sync = operator.sync(page(f"https://other.test:{secure.port}"), trusting | {"host": "other.test"})
    assert "certificate" in str(sync.failure())


def test_https_is_not_followed_to_plain_http(operator, secure, trusting, web):
    secure.pages["/notes"] = redirect(f"{web.url}/notes")
    assert "plain HTTP" in str(operator.sync(page(secure.url), trusting).failure())
    assert web.requests == []
