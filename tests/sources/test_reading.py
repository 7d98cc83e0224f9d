"""From a source to releases: descriptions, links to guides, contracts and what a release was built with."""

import pytest

from releasefeed.api.release import NotesState
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.pipeline.fetching import fetch_releases

FIX = "## Bug fixes\n\n- Fix a leak (#9)\n"
OTHER_BUMP = "## Dependencies\n\n### Changed\n\n- golang.org/x/net: v0.1.0 → v0.2.0\n"
CORE_BUMP = "## Dependencies\n\n### Changed\n\n- sigs.k8s.io/cluster-api: v1.9.0 → v1.10.2\n"


def metadata(contract, minors=(0, 1, 2)):
    return "releaseSeries:\n" + "".join(
        f"- {{major: 1, minor: {each}, contract: {contract}}}\n" for each in minors
    )


@pytest.fixture
def widget(github):
    return github.repository("acme/widget")


@pytest.fixture
def fetch(operator, github):
    def fetch(installed="v1.0.0", path=None, **spec):
        source = github.source("acme/widget", **({"path": path} if path else {}))
        spec = resolve_spec({"source": source, **spec})
        fetched = fetch_releases(operator.sync(source).source, spec, version_of(installed))
        return {release.version: release for release in fetched.releases}

    return fetch


@pytest.mark.parametrize("limit", [1, 50])
def test_the_same_description_for_every_release_is_no_notes(fetch, widget, limit):
    for minor in range(8):
        widget.release(f"v1.{minor}.0", f"Widget 1.{minor}.0, rebuilt and ready.")
    assert fetch("v1.7.0", versions={"limit": limit})["v1.7.0"].notes == NotesState.MISSING


def test_so_is_the_same_description_under_every_heading(fetch, widget):
    widget.write(
        "CHANGELOG.md", "".join(f"## v1.{each}.0\n\nRebuilt with a newer Go.\n\n" for each in (2, 1, 0))
    )
    assert {release.notes for release in fetch(path="CHANGELOG.md").values()} == {NotesState.MISSING}


@pytest.mark.parametrize("texts", [[FIX] * 3, [FIX, FIX, *["Rebuilt with a newer Go."] * 2]])
def test_notes_may_repeat(fetch, widget, texts):
    for patch, text in enumerate(texts):
        widget.release(f"v1.0.{patch}", text)
    assert {release.notes for release in fetch().values()} == {NotesState.READ}


def test_a_link_to_a_guide_that_was_read_is_dropped(fetch, widget):
    link = "https://docs.example/migrations/v1.0-to-v1.1"
    widget.release("v1.0.0", FIX)
    widget.release("v1.1.0", f"Before upgrading, see the [upgrade guide]({link}).\n\n{FIX}")
    widget.write("migrations/v1.0-to-v1.1.md", "Nothing to do.")
    widget.write("others/v0.9-to-v1.0.md", "Nothing to do.")
    assert fetch(guides=[{"path": "others"}])["v1.1.0"].linked_guides == [link]
    assert fetch(guides=[{"path": "migrations"}])["v1.1.0"].linked_guides is None


def test_a_guide_to_a_series_is_read_whole_whatever_its_headings(fetch, widget):
    widget.release("v1.1.0", FIX)
    widget.write("guides/v1.1.md", "The `--zone` flag has been removed.\n\n## v1.1.1\n\nNothing more.\n")
    assert len(fetch(guides=[{"path": "guides"}])["v1.1.0"].breaking_changes) == 1


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("404: Not Found", False),
        ("See https://docs.example/upgrading.", False),
        ("## 升级\n\n- 升级前必须修改配置。", False),
        ("# Upgrading to v1.1\n\nThere are no breaking changes.", True),
        ("Nothing to do.", True),
    ],
)
def test_a_guide_that_tells_nothing_is_unread(fetch, widget, text, is_read):
    widget.release("v1.1.0", FIX)
    widget.write("guides/v1.1.md", text)
    assert (fetch(guides=[{"path": "guides"}])["v1.1.0"].unread_guides is None) == is_read


def test_a_contract_is_the_releases_own(fetch, widget, github):
    declared = {"v1.0.0": None, "v1.1.0": "v1beta1", "v1.1.1": "v1beta1", "v1.1.2": None, "v1.1.3": "v1beta2"}
    for tag, contract in declared.items():
        widget.release(tag, FIX, assets={"metadata.yaml": metadata(contract)} if contract else {})
    contracts = [release.compatibility.contract for release in fetch().values()]
    assert contracts == ["v1beta1", "v1beta1", "v1beta1", "v1beta1", "v1beta2"]
    assert sum(sum(release.downloads.values()) for release in widget.releases) == 2


def test_where_notes_are_files_the_targets_contract_is_read_at_its_tag(fetch, widget):
    for tag in ("v1.0.0", "v1.1.0", "v1.1.1"):
        widget.write(f"notes/{tag}.md", FIX)
    widget.write("metadata.yaml", metadata("v1beta2"))
    widget.write("metadata.yaml", metadata("v1beta1"), ref="v1.1.0")
    assert fetch(path="notes", upgrade={"target": "v1.1.0"})["v1.1.0"].compatibility.contract == "v1beta1"


@pytest.mark.parametrize(
    ("go_mod", "core"),
    [
        (
            "require (\n\tsigs.k8s.io/cluster-api v1.11.2\n\tsigs.k8s.io/cluster-api/test v1.9.0\n)\n",
            "v1.11.2",
        ),
        ("require sigs.k8s.io/cluster-api v1.11.2 // indirect\r\n", "v1.11.2"),
        (
            "replace sigs.k8s.io/cluster-api => sigs.k8s.io/cluster-api v1.11.3\n"
            "require sigs.k8s.io/cluster-api v1.10.0\n",
            "v1.11.3",
        ),
        ("require sigs.k8s.io/cluster-api v0.0.0-00010101000000-000000000000\n", None),
        ("require sigs.k8s.io/cluster-api-provider-aws v2.0.0\n", None),
    ],
)
def test_go_mod_tells_the_core_where_the_notes_do_not(fetch, widget, github, go_mod, core):
    for tag in ("v1.0.0", "v1.1.0", "v1.1.1", "v1.1.2"):
        widget.release(tag, FIX, assets={"metadata.yaml": metadata("v1beta1")})
        widget.write("go.mod", go_mod, ref=tag)
    assert fetch()["v1.1.2"].compatibility.built_against == core
    assert [each.query["ref"] for each in github.requests if "go.mod" in each.path] == ["v1.0.0", "v1.1.2"]


def test_the_core_is_carried_forward_while_the_notes_list_dependencies(fetch, widget, github):
    notes = {"v1.0.0": CORE_BUMP, "v1.1.0": OTHER_BUMP, "v1.1.1": OTHER_BUMP, "v1.2.0": FIX}
    for tag, text in notes.items():
        widget.release(tag, text, assets={"metadata.yaml": metadata("v1beta1")})
    releases = fetch("v1.1.1", versions={"limit": 1})
    assert [releases[tag].compatibility.built_against for tag in ("v1.1.1", "v1.2.0")] == ["v1.10.2", None]


def test_the_cert_manager_that_clusterctl_installs(fetch, widget):
    widget.release("v1.0.0", FIX)
    code = 'const (\n\tCertManagerDefaultVersion = "v1.16.3"\n)\n'
    widget.write("cmd/clusterctl/client/config/cert_manager_client.go", code, ref="v1.0.0")
    assert fetch(provider="capi")["v1.0.0"].compatibility.cert_manager == "v1.16.3"
