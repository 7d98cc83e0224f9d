"""Fixtures that every test folder shares."""

import secrets

import hypothesis
import pytest

from hack.testbed import REPOSITORY
from hack.testbed.controlplane import ControlPlane

# The same examples on every run, and no verdict that depends on how busy the machine is.
hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("repeatable")


@pytest.fixture(scope="module")
def control_plane():
    """One for each file, since a plan sees every CRD and provider that another file left behind."""
    with ControlPlane() as plane:
        yield plane


@pytest.fixture
def namespace(control_plane):
    """The name of a new, empty namespace, deleted afterwards."""
    name = f"test-{secrets.token_hex(4)}"
    control_plane.kubectl("create", "namespace", name)
    yield name
    control_plane.kubectl("delete", "namespace", name, "--wait=false", "--ignore-not-found")


@pytest.fixture(scope="session")
def corpus():
    """Real providers' notes and CRDs. They are other people's work, so they live outside the repository."""
    folder = REPOSITORY.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("no corpus of real release notes at ../shared/corpus")
    return folder


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """The command line keeps its downloads there."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder
