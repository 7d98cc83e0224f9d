"""Servers on loopback, and a client that may reach them."""

import os
import socket
import ssl
import tempfile
from contextlib import ExitStack, closing
from ipaddress import ip_address, ip_network
from pathlib import Path

import pytest
import trustme

from hack.testbed.forges.github import GitHubServer
from hack.testbed.forges.gitlab import GitLabServer
from hack.testbed.forges.server import Server
from releasefeed.api.errors import FeedError
from releasefeed.api.feed import CrdLocation, SourceSpec
from releasefeed.net.network import Network
from releasefeed.sources.credentials import credentials_from_secret
from releasefeed.sources.factory import open_source


class Sync:
    """One sync of a feed, as the pipeline runs it."""

    def __init__(self, network, folder, source, secret):
        spec = SourceSpec.model_validate(source)
        if isinstance(secret, dict):
            secret = credentials_from_secret(
                {key: text.encode() for key, text in secret.items()}, "forge", spec
            )
        self.session = network.session(secret)
        self.source = open_source(spec, self.session)
        self._folder = folder

    def documents(self):
        return {document.tag: document for document in self.source.documents()}

    def notes(self):
        return {tag: document.read() for tag, document in self.documents().items()}

    def failure(self):
        with pytest.raises(FeedError) as caught:
            self.notes()
        return caught.value

    def record(self):
        self.notes()
        return self.session.validators()

    def crds(self, tag, **location):
        document = self.documents().get(tag) if "asset" in location else None
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        paths = self.source.crds(CrdLocation(**location), tag, document.assets if document else {}, folder)
        assert all(path.resolve().is_relative_to(folder.resolve()) for path in paths)
        return sorted(path.read_text() for path in paths)


class Process:
    """A freshly started operator: its cache is empty."""

    def __init__(self, folder, allowed, **options):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.network = Network([ip_network(text) for text in allowed], cache_dir=self.folder, **options)

    def sync(self, source, secret=None):
        return Sync(self.network, self.folder, source, secret)


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Names that tests make up, each with its addresses or a function that gives them.

    Nothing else resolves, and only to loopback, so a broken guard cannot take a test off this machine.
    """
    names, resolve = {}, socket.getaddrinfo

    def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
        addresses = names.get(host, [host])
        found = [
            entry
            for address in (addresses() if callable(addresses) else addresses)
            for entry in resolve(address, port, family, type, proto, socket.AI_NUMERICHOST)
        ]
        assert all(ip_address(entry[4][0].removeprefix("::ffff:")).is_loopback for entry in found)
        return found

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return names


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("GH_", "GITHUB_", "RELEASEFEED_")):
            monkeypatch.delenv(name)


@pytest.fixture
def running():
    """Keeps a server, or anything else that has a `with`, until the test ends."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def start(tmp_path, running):
    def start(allowed=("127.0.0.0/8",), **options):
        process = Process(tmp_path, allowed, **options)
        running(closing(process.network))
        return process

    return start


@pytest.fixture
def operator(start):
    return start()


@pytest.fixture
def web(running):
    return running(Server())


@pytest.fixture
def github(running):
    return running(GitHubServer(prefix="/api/v3"))


@pytest.fixture
def gitlab(running):
    return running(GitLabServer())


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def secret_for():
    def secret_for(server, token="s3cret-t0ken"):
        server.tokens.add(token)
        return {"token": f"{token}\n", "host": server.host}

    return secret_for


class Authority:
    def __init__(self):
        self._ca = trustme.CA()
        self.pem = self._ca.cert_pem.bytes().decode()

    def serving(self, *names):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._ca.issue_cert(*names).configure_cert(context)
        return context


@pytest.fixture(scope="session")
def private_ca():
    return Authority()
