"""Where a token goes, and where it never does."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from hack.testbed.forges.proxy import Proxy
from hack.testbed.forges.server import Response, Server, redirect
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import SourceSpec
from releasefeed.net import addresses
from releasefeed.net.app_tokens import AppTokens
from releasefeed.sources.credentials import credentials_from_environment, credentials_from_secret

APP = {"githubAppID": "7", "githubAppInstallationID": "42", "githubAppPrivateKey": "s3cret"}


def spec(kind="github", url=None):
    if kind == "configMap":
        return SourceSpec.model_validate({kind: {"name": "notes"}})
    return SourceSpec.model_validate(
        {kind: {"url": url} if kind == "http" else {"repository": "a/b", "apiURL": url}}
    )


def from_secret(values, source):
    return credentials_from_secret({key: text.encode() for key, text in values.items()}, "forge", source)


@pytest.mark.parametrize(
    ("host", "source", "authority"),
    [
        (None, spec(), "api.github.com"),
        (None, spec("github", "https://github.com/"), "api.github.com"),
        (None, spec("gitlab"), "gitlab.com"),
        (None, spec("gitea"), "gitea.com"),
        ("github.com", spec(), "api.github.com"),
        ("acme.ghe.com", spec("github", "https://api.acme.ghe.com"), "api.acme.ghe.com"),
        ("Git.Corp.Test\r\n", spec("gitlab", "https://git.corp.test/api/v4"), "git.corp.test"),
        ("https://git.corp.test/", spec("gitea", "https://git.corp.test:3000"), "git.corp.test:3000"),
        ("git.corp.test:443", spec("http", "https://git.corp.test/notes"), "git.corp.test"),
        ("[fd00::1]:8443", spec("http", "https://[fd00::1]:8443/notes"), "[fd00::1]:8443"),
        ("files.corp.test", spec("configMap"), "files.corp.test"),
    ],
)
def test_a_secret_is_bound_to_its_host(host, source, authority):
    credentials = from_secret({"token": "s3cret"} | ({"host": host} if host else {}), source)
    assert credentials.authority == authority
    assert "s3cret" not in repr(credentials)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_token_as_editors_save_it(encoding):
    assert (
        credentials_from_secret({"token": "s3cret\r\n".encode(encoding)}, "forge", spec()).token == "s3cret"
    )


@pytest.mark.parametrize(
    ("values", "source", "message"),
    [
        ({"password": "s3cret"}, spec(), "has no token"),
        ({"token": "\n"}, spec(), "has no token"),
        ({"token": "s3cret\nX-Other: 1"}, spec(), "store the bare token"),
        ({"token": "Bearer s3cret"}, spec(), "store the bare token"),
        ({"token": "s3cret"}, spec("github", "https://other.test"), "not for other.test"),
        ({"token": "s3cret"}, spec("github", "https://api.github.com.other.test"), "not for"),
        ({"token": "s3cret", "host": "git.corp.test"}, spec(), "not for api.github.com"),
        ({"token": "s3cret", "host": "a.test:8443"}, spec("http", "https://a.test/x"), "not for a.test"),
        ({"token": "s3cret", "host": "s3cret:x"}, spec(), "not a host name"),
        ({"token": "s3cret"}, spec("http", "https://a.test/x"), "add the key host"),
        ({"token": "ghp_s3cret"}, spec("gitlab"), "not sent to gitlab"),
        ({"token": "s3cret", "ca.crt": "s3cret"}, spec(), "not a PEM certificate"),
        ({"githubAppID": "7"}, spec(), "add githubAppInstallationID and githubAppPrivateKey"),
        (APP | {"githubAppInstallationID": "../1"}, spec(), "not a number"),
        (APP | {"token": "s3cret"}, spec(), "keep one"),
        (APP, spec("gitlab"), "only with source.github"),
        (APP, spec("github", "https://other.test"), "not for other.test"),
    ],
)
def test_a_secret_that_cannot_be_used(values, source, message):
    with pytest.raises(FeedError, match=message) as caught:
        from_secret(values, source)
    assert caught.value.reason == Reason.UNAUTHORIZED
    assert "Secret forge" in str(caught.value)
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("variables", "source", "token"),
    [
        ({}, spec(), None),
        ({"GITHUB_TOKEN": "a\n"}, spec(), "a"),
        ({"GITHUB_TOKEN": "", "GH_TOKEN": "b"}, spec(), "b"),
        ({"GITHUB_TOKEN": "a"}, spec("github", "https://ghe.test/api/v3"), None),
        ({"GITHUB_TOKEN": "a", "GH_HOST": "ghe.test"}, spec("github", "https://ghe.test/api/v3"), "a"),
        ({"GITHUB_TOKEN": "a", "GH_HOST": "ghe.test"}, spec("github", "https://other.test"), None),
        ({"GH_ENTERPRISE_TOKEN": "c", "GH_HOST": "ghe.test"}, spec("github", "https://ghe.test"), "c"),
        ({"GH_ENTERPRISE_TOKEN": "c", "GH_HOST": "ghe.test"}, spec(), None),
        ({"GITHUB_TOKEN": "a", "GH_HOST": "gitlab.com"}, spec("gitlab"), None),
        ({"GITHUB_TOKEN": "a"}, spec("http", "https://api.github.com/user"), None),
    ],
)
def test_the_environments_token_is_only_for_github(monkeypatch, variables, source, token):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    credentials = credentials_from_environment(source)
    assert (credentials and credentials.token) == token


def test_the_environments_token_goes_in_the_clear_only_straight_to_loopback(
    start, github, running, monkeypatch
):
    github.tokens.add("s3cret")
    github.repository("acme/widget", private=True).release("v1.0.0", "notes")
    monkeypatch.setenv("GITHUB_TOKEN", "s3cret")
    monkeypatch.setenv("GH_HOST", github.host)
    source, command = github.source("acme/widget"), start(["0.0.0.0/0", "::/0"])
    credentials = credentials_from_environment(SourceSpec.model_validate(source))
    assert command.sync(source, credentials).notes() == {"v1.0.0": "notes"}
    proxy = running(Proxy())
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    assert "plain HTTP" in str(command.sync(source, credentials).failure())
    assert proxy.heads == []


def test_a_token_does_not_go_to_a_public_address_in_the_clear(start, github, secret_for, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda _: True)
    error = start([]).sync(github.source("acme/widget"), secret_for(github)).failure()
    assert (error.reason, "plain HTTP" in str(error)) == (Reason.UNAUTHORIZED, True)
    assert github.requests == []


def test_a_token_is_dropped_for_good_at_a_redirect_to_another_origin(operator, web, running):
    other = running(Server())
    web.pages = {"/notes": redirect("/moved"), "/moved": redirect(f"{other.url}/away"), "/back": "notes"}
    other.pages["/away"] = redirect(f"{web.url}/back")
    sync = operator.sync({"http": {"url": f"{web.url}/notes"}}, {"token": "s3cret", "host": "127.0.0.1"})
    assert sync.notes() == {None: "notes"}
    assert [request.token for request in web.requests + other.requests] == ["s3cret", "s3cret", None, None]


def test_a_token_does_not_follow_crds_to_another_origin(operator, github, web, secret_for):
    web.pages["/crds.yaml"] = "crds"
    sync = operator.sync(github.source("acme/widget"), secret_for(github))
    assert sync.crds("v1.0.0", url=f"{web.url}/crds.yaml") == ["crds"]
    assert web.requests[0].token is None


def test_neither_netrc_nor_cookies_are_sent(operator, web, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login user password s3cret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    web.pages = {
        "/notes": Response(302, headers={"Location": "/next", "Set-Cookie": "a=b"}),
        "/next": "notes",
    }
    assert operator.sync({"http": {"url": f"{web.url}/notes"}}).notes() == {None: "notes"}
    assert not {"Authorization", "Cookie"} & {name for request in web.requests for name in request.headers}


def test_no_secret_reaches_a_log_the_record_or_the_disk(operator, github, web, secret_for, caplog):
    caplog.set_level(logging.DEBUG)
    repository = github.repository("acme/widget", private=True)
    repository.release("v1.0.0", assets={"crds.yaml": "crds"})
    repository.write("notes/v1.0.0.md", "notes")
    web.pages["/notes"] = "notes"
    files = operator.sync(github.source("acme/widget", path="notes"), secret_for(github))
    page = operator.sync({"http": {"url": f"{web.url}/notes?signature=s3cret"}})
    assert files.crds("v1.0.0", asset="crds.yaml") == ["crds"]
    shown = [files.record(), page.record(), page.documents()[None].url, operator.network.quotas()]
    stored = [(path.name, path.read_bytes()) for path in operator.folder.rglob("*") if path.is_file()]
    assert not any(secret in f"{shown} {caplog.text}" for secret in ("s3cret", "signature", "token="))
    assert "s3cret" not in str(stored)


def test_a_private_file_in_the_cache_is_not_given_to_other_credentials(operator, github, secret_for):
    github.repository("acme/widget", private=True).release("v1.0.0", assets={"metadata.yaml": "private"})
    source = github.source("acme/widget")
    owner = operator.sync(source, secret_for(github))
    assets = owner.documents()["v1.0.0"].assets
    assert owner.source.metadata(assets) == "private"
    for other in (None, {"token": "guess", "host": github.host}):
        with pytest.raises(FeedError):
            operator.sync(source, other).source.metadata(assets)


@pytest.fixture(scope="module")
def app_key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture
def app(github, app_key):
    github.installations["42"] = ("7", app_key.public_key())
    github.repository("acme/widget", private=True).release("v1.0.0", "notes")
    pem = app_key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    return APP | {"githubAppPrivateKey": pem.decode(), "host": github.host}


def test_feeds_share_an_apps_token_and_a_revoked_one_is_replaced(operator, github, app):
    def notes(_=None):
        return operator.sync(github.source("acme/widget"), app).notes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(notes, range(4))) == [{"v1.0.0": "notes"}] * 4
    assert len(github.tokens) == 1
    github.tokens.clear()
    assert notes() == {"v1.0.0": "notes"}
    assert [request.method for request in github.requests].count("POST") == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"githubAppID": "8"}, "wrong, expired or revoked"),
        ({"githubAppInstallationID": "43"}, "no such installation"),
        ({"githubAppPrivateKey": "s3cret"}, "not an RSA private key"),
    ],
)
def test_a_wrong_app_gets_no_token_from_a_right_one(operator, github, app, change, message):
    assert operator.sync(github.source("acme/widget"), app).notes()
    error = operator.sync(github.source("acme/widget"), app | change).failure()
    assert (error.reason, message in str(error)) == (Reason.UNAUTHORIZED, True)


def test_an_apps_token_is_renewed_before_its_hour_is_up(github, app):
    credentials = from_secret(app, spec("github", github.api_url))
    minutes, answers = iter([0, 45, 55]), iter([b'{"token": "first"}', b'{"token": "second"}'])
    tokens = AppTokens(lambda: next(minutes) * 60)
    given = [tokens.token(credentials, credentials.app, lambda _: next(answers)) for _ in range(3)]
    assert given == ["first", "first", "second"]
