"""What GitHub and GitLab must both give."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from hack.testbed.forges import faults
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import GuideLocation
from releasefeed.sources.source import DocumentType


@pytest.fixture(params=["public", "private"])
def secret(request, forge, secret_for):
    return secret_for(forge) if request.param == "private" else None


@pytest.fixture
def widget(forge, secret):
    return forge.repository("acme/widget", private=bool(secret))


@pytest.fixture
def sync(operator, forge, secret):
    return lambda **fields: operator.sync(forge.source("acme/widget", **fields), secret)


def test_every_page_is_read_and_tags_are_left_as_they_are(sync, widget):
    tags = ["v9.0.0", "latest", "widget-v2.1.0", *(f"v1.0.{patch}" for patch in range(210))]
    for tag in tags:
        widget.release(tag, f"notes of {tag} ⚠️")
    assert sync().notes() == {tag: f"notes of {tag} ⚠️" for tag in tags}


def test_a_release_has_its_date_and_page_and_what_is_unpublished_is_none(sync, widget):
    widget.release("v1.0.0", None, published_at="2026-03-01T01:30:00.123+02:00")
    widget.release("v1.1.0", "", published_at="in spring")
    widget.release("v2.0.0", "secret plans", draft=True)
    widget.write("README.md", "a tag with no release", ref="v3.0.0")
    documents = sync().documents()
    assert {tag: (each.read(), each.released_at) for tag, each in documents.items()} == {
        "v1.0.0": ("", "2026-02-28T23:30:00Z"),
        "v1.1.0": ("", None),
    }
    assert documents["v1.0.0"].url.endswith("/v1.0.0")


def test_an_odd_release_does_not_cost_the_others(sync, widget):
    widget.release("v1.0.0", "cut \ud83d, whole 😀, and spelt \\ud83d")
    widget.release("v1.1.0\x1b[2J\n", "notes")
    documents = sync().documents()
    assert documents["v1.0.0"].read() == "cut , whole 😀, and spelt \\ud83d"
    assert documents["v1.1.0\x1b[2J\n"].name == "release v1.1.0 of acme/widget"


def test_a_symbolic_link_is_not_taken_for_what_it_points_to(sync, widget):
    widget.write("notes/v1.0.0.md", "../elsewhere.md")
    widget.write("crds/a.yaml", "../b.yaml", ref="v1.0.0")
    widget.links = {"notes/v1.0.0.md", "crds/a.yaml"}
    assert "symbolic link" in str(sync(path="notes").failure())
    with pytest.raises(FeedError, match="symbolic link"):
        sync().crds("v1.0.0", path="crds")


def test_a_renamed_repository_is_followed(sync, forge, widget):
    widget.release("v1.0.0", "notes")
    forge.rename("acme/widget", "other/gadget")
    assert sync().notes() == {"v1.0.0": "notes"}


def test_a_next_page_under_the_forges_outside_name_is_asked_of_the_same_host(sync, forge, widget, web):
    def outside_name(_, right):
        right.headers["Link"] = right.headers.get("Link", "").replace(forge.url, web.url)
        return right

    forge.largest_page = 1
    forge.inject(outside_name)
    widget.release("v1.0.0")
    widget.release("v1.1.0")
    assert set(sync().notes()) == {"v1.0.0", "v1.1.0"}
    assert web.requests == []


def test_assets(sync, widget):
    widget.release("v1.0.0+k3s1", assets={"crds_v1.0.0+k3s1.yaml": "crds", "metadata.yaml": "contracts"})
    widget.release("v1.1.0")
    feed = sync()
    assert feed.crds("v1.0.0+k3s1", asset="crds_{version}.yaml") == ["crds"]
    assert [feed.source.metadata(each.assets) for each in feed.documents().values()] == [None, "contracts"]
    with pytest.raises(FeedError, match=r"v1\.1\.0 of acme/widget has no asset crds\.yaml"):
        feed.crds("v1.1.0", asset="crds.yaml")


def test_a_changelog_file_on_a_branch(sync, widget):
    widget.write("docs/Change log #1.md", "on main")
    widget.write("docs/Change log #1.md", "on the branch".encode("utf-16"), ref="release/1&2")
    assert sync(path="./docs/Change log #1.md").notes() == {None: "on main"}
    assert sync(path="/docs/Change log #1.md", ref="release/1&2").notes() == {None: "on the branch"}


def test_a_folder_of_files(sync, forge, widget):
    notes = {f"v1.0.{patch}": f"notes {patch}" for patch in range(120)}
    for tag, text in notes.items():
        widget.write(f"CHANGELOG/{tag}.md", text)
    for other in ("README.md", "OWNERS", ".drafts/v9.0.0.md", "v1.0.0.png"):
        widget.write(f"CHANGELOG/{other}", "no notes")
    widget.write("CHANGELOG/old/v0.9.0.md", "old")
    widget.write("CHANGELOG-other/v8.0.0.md", "another folder")
    documents = sync(path="CHANGELOG/").documents()
    assert len(forge.requests) <= 2, "files are read only when asked for"
    with ThreadPoolExecutor(4) as pool:
        read = dict(zip(documents, pool.map(lambda each: each.read(), documents.values()), strict=True))
    assert read == notes | {"v0.9.0": "old", None: "no notes"}
    assert documents[None].type is DocumentType.INDEX
    assert documents["v1.0.7"].url.endswith("/CHANGELOG/v1.0.7.md")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"path": "nothing.md"}, Reason.NOT_FOUND),
        ({"path": "nothing"}, Reason.NOT_FOUND),
        ({"path": "CHANGELOG.md", "ref": "gone"}, Reason.NOT_FOUND),
        ({"path": "../../other/repository"}, Reason.INVALID_SPEC),
    ],
)
def test_a_wrong_path(sync, widget, fields, reason):
    widget.write("CHANGELOG.md", "notes")
    error = sync(**fields).failure()
    assert (error.reason, fields["path"] in str(error)) == (reason, True)


@pytest.mark.parametrize("place", ["docs/notes/metadata.yaml", "docs/metadata.yaml", "metadata.yaml", None])
def test_metadata_beside_files(sync, widget, place):
    widget.write("docs/notes/v1.0.0.md", "notes")
    widget.write(place or "elsewhere/metadata.yaml", "contracts")
    assert sync(path="docs/notes").source.metadata({}) == (place and "contracts")


def test_metadata_that_cannot_be_fetched_is_not_taken_for_none(sync, forge, widget):
    widget.write("CHANGELOG.md", "notes")
    forge.inject(faults.status(500), match="metadata.yaml")
    with pytest.raises(FeedError, match="500"):
        sync(path="CHANGELOG.md").source.metadata({})


def test_guides(sync, widget):
    for name in ("breaking-changes-v2.1.0.md", "v1.10-to-v1.11.md", "v2.2.0/index.md", "_index.md"):
        widget.write(f"guides/{name}", name, ref="docs")
    widget.write("guides/logo.png", "no guide")
    source = sync().source
    assert {each.tag: each.read() for each in source.guides(GuideLocation(path="guides", ref="docs"))} == {
        "v2.1.0": "breaking-changes-v2.1.0.md",
        "v1.11": "v1.10-to-v1.11.md",
        "v2.2.0": "v2.2.0/index.md",
    }
    for path in ("guides", "missing"):
        with pytest.raises(FeedError, match=f"{path} in acme/widget"):
            source.guides(GuideLocation(path=path))


def test_crds_in_the_repository_at_the_tag(sync, widget):
    files = {"a.yaml": "a", "more/a.yaml": "b", "c.json": "c", "README.md": "no", ".old/d.yaml": "no"}
    for name, content in files.items():
        widget.write(f"config/crd/{name}", content, ref="api/v1.0.0")
    widget.write("config/crd/a.yaml", "unreleased")
    assert sync().crds("api/v1.0.0", path="config/crd") == ["a", "b", "c"]
    assert sync().crds("api/v1.0.0", path="config/crd/more/a.yaml") == ["b"]
    with pytest.raises(FeedError, match=r"at v2\.0\.0 was not found"):
        sync().crds("v2.0.0", path="config/crd")


@pytest.mark.parametrize("tag", ["v1.0.0", "1.0.0"])
@pytest.mark.parametrize("version", ["v1.0.0", "1.0.0"])
def test_a_changelog_finds_crds_whichever_of_it_and_the_tag_has_the_v(sync, widget, tag, version):
    widget.write("CHANGELOG.md", "notes")
    widget.write("crds.yaml", "from the tree", ref=tag)
    widget.release(tag, assets={f"crds-{tag}.yaml": "from the asset"})
    feed = sync(path="CHANGELOG.md")
    assert feed.crds(version, asset="crds-{version}.yaml") == ["from the asset"]
    assert feed.crds(version, path="crds.yaml") == ["from the tree"]


def test_cluster_apis_history_arrives_whole(sync, widget, corpus):
    history = corpus / "history" / "cluster-api"
    expected = {file.stem: file.read_bytes().decode() for file in (history / "CHANGELOG").iterdir()}
    widget.copy(history)
    for tag, notes in expected.items():
        widget.release(tag, notes)
    assert sync().notes() == sync(path="CHANGELOG").notes() == expected
