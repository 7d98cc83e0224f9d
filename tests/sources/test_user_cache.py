"""The command line's downloads, kept between runs."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import CrdLocation, FeedSpec
from releasefeed.net.user_cache import user_network
from releasefeed.sources.factory import open_for_user


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "releasefeed"


@pytest.fixture
def run(github, tmp_path, cache):
    github.repository("acme/widget").release("v1.0.0", "notes", assets={"crds.yaml": "crds"})
    spec = FeedSpec.model_validate({"source": github.source("acme/widget")})

    def run(on_wait=lambda _: None):
        with user_network(on_wait) as network:
            for _ in range(2):  # as two feeds of one repository do
                source = open_for_user(spec, network, config_map=dict)
                (release,) = source.documents()
            (crds,) = source.crds(CrdLocation(asset="crds.yaml"), "v1.0.0", release.assets, tmp_path)
            return release.read(), crds.read_text()

    return run


def test_a_second_run_asks_only_for_the_listing(run, github):
    lines = []
    run()
    assert run(lines.append) == ("notes", "crds")
    assert lines == [f"Waiting for {github.host} (request 1)"]


def test_what_changed_or_cannot_be_asked_is_not_served_from_the_cache(run, github):
    run()
    github.repository("acme/widget").release("v1.0.0", "edited", assets={"crds.yaml": "replaced"})
    assert run() == ("edited", "replaced")
    github.anonymous_quota = 0
    with pytest.raises(FeedError, match="rate-limited"):
        run()


def test_it_is_private_and_kept_apart_by_credentials(run, github, cache, monkeypatch):
    github.tokens.add("s3cret")
    monkeypatch.setenv("GH_HOST", github.host)
    monkeypatch.setenv("GH_TOKEN", "s3cret")
    run()
    assert not any(path.stat().st_mode & 0o077 for path in (cache, *cache.rglob("*")))
    assert not any(b"s3cret" in path.read_bytes() for path in cache.rglob("*") if path.is_file())
    monkeypatch.delenv("GH_TOKEN")
    lines = []
    run(lines.append)
    assert len(lines) == 2


def test_parallel_runs_share_it(run):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: run(), range(16))) == {("notes", "crds")}


@pytest.mark.parametrize("spoil", [lambda path: path.touch(), lambda path: (path.mkdir(), path.chmod(0o777))])
def test_a_folder_that_is_not_the_users_own_is_not_used(run, cache, spoil):
    cache.parent.mkdir()
    spoil(cache)
    assert run() == ("notes", "crds")
    assert list(cache.parent.rglob("*")) == [cache]
