"""Nothing unchanged is fetched twice, and nothing changed is missed."""

import json

import pytest

from hack.testbed.forges import faults
from hack.testbed.forges.server import Response
from releasefeed.api.errors import FeedError
from releasefeed.api.feed import GuideLocation
from releasefeed.net.cache import BodyHeaders, Cache


def statuses(server):
    seen = [request.status for request in server.requests]
    server.requests.clear()
    return seen


@pytest.fixture
def widget(forge):
    forge.largest_page = 2
    repository = forge.repository("acme/widget")
    for patch in range(3):
        repository.release(f"v1.0.{patch}", "notes")
    return repository


def test_after_a_restart_it_costs_only_conditional_requests(start, forge, widget):
    source = forge.source("acme/widget")
    record = json.loads(json.dumps(start().sync(source).record()))
    statuses(forge)
    session = start().sync(source).session
    assert session.unchanged(record)
    assert statuses(forge) == [304, 304]
    assert session.validators() == record


@pytest.mark.parametrize("etags", [True, False])
def test_an_edit_on_a_later_page_is_seen_and_fetched_once(operator, forge, widget, etags):
    forge.etags, source = etags, forge.source("acme/widget")
    record = operator.sync(source).record()
    assert operator.sync(source).session.unchanged(record)
    widget.release("v1.0.0", "now with a breaking change")
    statuses(forge)
    sync = operator.sync(source)
    assert not sync.session.unchanged(record)
    assert sync.notes()["v1.0.0"] == "now with a breaking change"
    assert statuses(forge) == [304 if etags else 200, 200]


@pytest.mark.parametrize(("largest_page", "count"), [(100, 100), (2, 4)])
@pytest.mark.parametrize("restarted", [False, True])
def test_a_page_that_appears_behind_a_full_unchanged_one(start, forge, largest_page, count, restarted):
    forge.largest_page, operator = largest_page, start()
    repository, source = forge.repository("acme/widget"), forge.source("acme/widget")
    for patch in range(count):
        repository.release(f"v1.0.{patch}")
    record = operator.sync(source).record()
    repository.release("v0.9.0")
    repository.releases.append(repository.releases.pop(0))
    sync = (start() if restarted else operator).sync(source)
    assert not sync.session.unchanged(record)
    assert "v0.9.0" in sync.notes()


def test_a_last_page_that_empties_behind_an_unchanged_one(operator, forge, widget):
    source = forge.source("acme/widget")
    assert len(operator.sync(source).notes()) == 3
    widget.releases.pop()
    assert len(operator.sync(source).notes()) == 2


def test_files_and_assets_that_are_known_need_no_request(operator, github):
    repository = github.repository("acme/widget")
    repository.write("notes/v1.0.0.md", "first")
    repository.release("v1.0.0", assets={"crds.yaml": "crds"})

    def read():
        sync = operator.sync(github.source("acme/widget", path="notes"))
        return sync.notes(), sync.crds("v1.0.0", asset="crds.yaml")

    read()
    statuses(github.downloads)
    repository.write("notes/v1.1.0.md", "second")
    assert read() == ({"v1.0.0": "first", "v1.1.0": "second"}, ["crds"])
    assert statuses(github.downloads) == [200]
    repository.release("v1.0.0", assets={"crds.yaml": "uploaded again"})
    assert read()[1] == ["uploaded again"]


def test_a_download_that_lags_behind_the_listing_is_fetched_again(operator, github):
    github.repository("acme/widget").write("notes/v1.0.0.md", "edited")
    github.downloads.inject(faults.answer(Response(200, b"stale", {"ETag": '"old"'})), times=1)
    source = github.source("acme/widget", path="notes")
    record = operator.sync(source).record()
    assert not operator.sync(source).session.unchanged(record)
    assert operator.sync(source).notes() == {"v1.0.0": "edited"}


def test_metadata_is_watched_once_it_exists(operator, forge):
    repository, source = forge.repository("acme/widget"), forge.source("acme/widget", path="CHANGELOG.md")
    repository.write("CHANGELOG.md", "notes")
    assert operator.sync(source).source.metadata({}) is None
    repository.write("metadata.yaml", "contracts")
    sync = operator.sync(source)
    assert sync.source.metadata({}) == "contracts"
    record = sync.record()
    assert operator.sync(source).session.unchanged(record)
    repository.write("metadata.yaml", "other contracts")
    assert not operator.sync(source).session.unchanged(record)


@pytest.mark.parametrize("status", [404, 500])
def test_a_guide_that_could_not_be_read_is_tried_again(operator, github, status):
    github.repository("acme/widget").write("guides/v1.0.0.md", "guide")
    github.downloads.inject(faults.status(status), times=1)
    sync = operator.sync(github.source("acme/widget"))
    (guide,) = sync.source.guides(GuideLocation(path="guides"))
    with pytest.raises(FeedError):
        guide.read()
    assert not operator.sync(github.source("acme/widget")).session.unchanged(sync.session.validators())


def test_a_signed_address_is_replayed_from_the_spec(start, web):
    web.pages["/notes"] = "notes"
    source = {"http": {"url": f"{web.url}/notes?signature=one"}}
    record = start().sync(source).record()
    assert start().sync(source).session.unchanged(record)
    assert not start().sync({"http": {"url": f"{web.url}/notes?signature=two"}}).session.unchanged(record)


@pytest.mark.parametrize(("year", "conditional"), [(2001, True), (2999, False)])
def test_a_date_is_a_condition_only_once_it_is_past(operator, web, year, conditional):
    date = f"Mon, 01 Jan {year} 00:00:00 GMT"
    web.pages["/notes"] = Response(200, b"notes", {"Last-Modified": date})
    source = {"http": {"url": f"{web.url}/notes"}}
    record = operator.sync(source).record()
    web.inject(
        lambda request, right: Response(304) if request.headers["If-Modified-Since"] == date else right
    )
    assert operator.sync(source).session.unchanged(record)
    assert statuses(web) == [200, 304 if conditional else 200]


@pytest.mark.parametrize("record", [{}, {"nonsense": "x"}, {"FILE file:///notes": "missing"}])
def test_a_record_that_cannot_be_replayed_proves_nothing(operator, record):
    assert not operator.network.session(None).unchanged(record)


def test_an_entry_evicted_during_a_sync_is_fetched_again(start, forge, widget):
    operator, source = start(cache_bytes=1), forge.source("acme/widget")
    record = operator.sync(source).record()
    widget.release("v1.1.0")
    sync = operator.sync(source)
    assert not sync.session.unchanged(record)
    assert len(sync.notes()) == 4


def test_the_cache_keeps_to_its_size_and_drops_the_least_recently_used(tmp_path):
    cache = Cache(tmp_path, 1_000_000)
    (tmp_path / "someone else's").write_text("kept")
    with cache.store("held", BodyHeaders(), [b"h" * 100_000]) as held:
        for number in range(30):
            cache.store(str(number), BodyHeaders(), [b"x" * 100_000]).close()
            cache.open("0").close()
            assert sum(path.stat().st_size for path in cache.folder.iterdir()) <= 1_000_000
        assert cache.open("held") is None
        assert held.body().read() == b"h" * 100_000
    assert {"0", "29", "someone else's"} <= {path.name for path in tmp_path.rglob("*")}


def test_a_damaged_entry_is_a_miss(operator, web):
    web.pages["/notes"] = "whole notes"
    source = {"http": {"url": f"{web.url}/notes"}}
    for cut in (5, -3):
        operator.sync(source).notes()
        (entry,) = (operator.folder / "downloads").iterdir()
        entry.write_bytes(entry.read_bytes()[:cut])
        assert operator.sync(source).notes() == {None: "whole notes"}


def test_download_counts_are_no_change(start, github):
    repository, source = github.repository("acme/widget"), github.source("acme/widget")
    repository.release("v1.0.0", '"download_count": 1', assets={"crds.yaml": "crds"})
    record = start().sync(source).record()
    start().sync(source).crds("v1.0.0", asset="crds.yaml")
    statuses(github)
    session = start().sync(source).session
    assert session.unchanged(record)
    assert start().sync(source).session.unchanged(session.validators())
    assert statuses(github) == [200, 304]
    repository.releases[0].body = '"download_count": 2'
    assert not start().sync(source).session.unchanged(record)


def test_a_page_that_times_out_is_asked_for_in_parts(start, github):
    github.most_assets_in_page, source = 30, github.source("acme/widget")
    for patch in range(230):
        github.repository("acme/widget").release(f"v1.0.{patch}", assets={"a": ""} if patch < 130 else {})
    sync = start().sync(source)
    assert len(sync.documents()) == 230
    assert statuses(github) == [200, 504, 504, *[200] * 6]
    assert start().sync(source).session.unchanged(sync.session.validators())


@pytest.mark.parametrize("path", ["metadata.yaml", "docs/metadata.yaml", "docs/notes/metadata.yaml"])
def test_metadata_that_is_added_later_is_noticed(operator, forge, path):
    repository, source = forge.repository("acme/widget"), forge.source("acme/widget", path="docs/notes")
    repository.write("docs/notes/v1.0.0.md", "notes")
    sync = operator.sync(source)
    assert sync.source.metadata({}) is None
    record = sync.record()
    assert operator.sync(source).session.unchanged(record)
    repository.write(path, "contracts")
    assert not operator.sync(source).session.unchanged(record)


def test_crds_replaced_at_a_url_or_path_are_fetched_again(operator, forge, web):
    for text in ("first", "second"):
        web.pages["/v1.0.0.yaml"] = text
        forge.repository("acme/widget").write("crds/a.yaml", text, ref="v1.0.0")
        sync = operator.sync(forge.source("acme/widget"))
        assert (
            sync.crds("v1.0.0", url=f"{web.url}/{{version}}.yaml")
            == sync.crds("v1.0.0", path="crds")
            == [text]
        )
