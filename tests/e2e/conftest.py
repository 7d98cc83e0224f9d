"""A control plane of their own, with the operator running on only the shipped ServiceAccount's token."""

import secrets

import pytest

from hack.testbed.controlplane import ControlPlane
from hack.testbed.feeds import Feed
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import NAMESPACE, Operator, install
from hack.testbed.processes import free_port


@pytest.fixture(scope="module")
def plane():
    with ControlPlane() as plane:
        yield plane


@pytest.fixture(scope="module")
def operator(plane):
    port = free_port()
    flags = ("--allow-network=127.0.0.1/32", f"--metrics-address=127.0.0.1:{port}")
    with Operator(install(plane), *flags) as operator:
        operator.metrics_url = f"http://127.0.0.1:{port}/metrics"
        yield operator
        assert "Traceback" not in operator.log


@pytest.fixture
def github():
    with GitHubServer() as server:
        yield server


@pytest.fixture
def new_feed(plane, operator):
    """Feeds in a new namespace, or in the operator's, which may examine all the others."""
    namespace, feeds = f"team-{secrets.token_hex(4)}", []
    plane.kubectl("create", "namespace", namespace)

    def create(name="widget", *, trusted=False):
        feeds.append(
            Feed(plane, NAMESPACE, f"{name}-{namespace}") if trusted else Feed(plane, namespace, name)
        )
        return feeds[-1]

    create.namespace = namespace
    yield create
    for feed in feeds:
        feed.kubectl("delete", "releasefeed", feed.name, "--ignore-not-found", "--wait=false")


@pytest.fixture
def feed(new_feed):
    return new_feed()


@pytest.fixture
def widget(github):
    return github.repository("acme/widget")


@pytest.fixture
def source(github, widget):
    return {"source": github.source(widget.name)}
