"""What a source leaves out is unchecked where it may belong to the plan, and nowhere else."""

import pytest

from releasefeed.api.feed import FeedSpec
from releasefeed.api.left_out import LeftOut, unchecked_left_out
from releasefeed.api.versions import version_of
from releasefeed.pipeline.fetching import fetch_releases
from releasefeed.sources.local import LocalNotes

FIX = "## Bug fixes\n\n- Fix a leak (#9)\n"
BREAK = "### Breaking changes\n\n- The `--legacy-auth` flag has been removed\n"


def obstacles(source, spec, start, target=None):
    """The releases in the plan that break something, and the messages of what is unchecked."""
    spec = FeedSpec.model_validate({**spec, "upgrade": {"target": target}})
    fetched, start = fetch_releases(source, spec, version_of(start)), version_of(start)
    end = version_of(target) if target else fetched.highest
    breaking = [
        each.version for each in fetched.releases if start < each.semver <= end and each.breaking_changes
    ]
    unchecked = unchecked_left_out(fetched.left_out, start, end, seeks_newest=target is None)
    return breaking, [each.message for each in unchecked]


@pytest.fixture
def notes(tmp_path):
    def notes(files):
        for name, text in ({f"v1.{minor}.0.md": FIX for minor in range(3)} | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                (tmp_path / name).symlink_to("gone")
            else:
                (tmp_path / name).write_text(text)
        return LocalNotes(str(tmp_path))

    return notes


@pytest.mark.parametrize(
    ("fields", "target", "seeks_newest", "belongs"),
    [
        ({}, "v1.2.0", False, True),
        ({}, "v1.0.0", True, False),
        ({"may_be_release": True}, "v1.0.0", True, True),
        ({"lowest": "v1.0.0", "highest": "v1.0.0"}, "v1.2.0", True, False),
        ({"lowest": "v1.2.0", "highest": "v1.2.0"}, "v1.2.0", False, True),
        ({"lowest": "v1.3.0", "highest": "v1.3.0"}, "v1.2.0", True, False),
        ({"lowest": "v1.3.0", "highest": "v1.3.0", "may_be_release": True}, "v1.2.0", True, True),
        ({"lowest": "v1.3.0", "highest": "v1.3.0", "may_be_release": True}, "v1.2.0", False, False),
        ({"lowest": "v1.1.0", "highest": "v1.3.0", "read_into": "v1.3.0"}, "v1.2.0", False, True),
        ({"lowest": "v1.1.0", "highest": "v1.3.0", "read_into": "v1.3.0"}, "v1.3.0", False, False),
    ],
)
def test_what_may_belong_to_a_plan(fields, target, seeks_newest, belongs):
    left_out = [LeftOut(id="a1", message="x", **fields)]
    found = unchecked_left_out(left_out, version_of("v1.0.0"), version_of(target), seeks_newest=seeks_newest)
    assert len(found) == belongs


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("upgrading-1.0-1.1.md", BREAK),
        ("upgrading-from-1.0.md", BREAK),
        ("upgrade/1.0-1.1/index.md", BREAK),
        ("v1.1.0-and-v1.2.0.md", BREAK),
        ("upgrade-v1_1_0.md", BREAK),
        ("UPGRADING.md", f"## To 1.1.0\n\n{BREAK}\n## To 1.0.0\n\nNothing to do.\n"),
        ("README.md", f"# Widget\n\n## v1.1.0\n\n{BREAK}"),
    ],
)
def test_a_guide_is_read_into_its_release(notes, name, text):
    assert obstacles(notes({name: text}), {}, "v1.0.0", "v1.1.0") == (["v1.1.0"], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("UPGRADING.md", "Pools are made anew.\n"),
        ("MIGRATION", BREAK),
        ("upgrading/README.md", BREAK),
        ("machine-template-migration.md", BREAK),
        ("v1alpha3-to-v1beta1-migration.md", BREAK),
        ("migrating-to-v7.md", BREAK),
        ("extra.md", BREAK),
        ("CHANGELOG.md", f"## gizmo-1.0.5\n\n{BREAK}\n## v1.0.0\n\n{FIX}"),
        ("upgrading-1.0-to-1.2.md", BREAK),
        ("v1.1.0.pdf", "%PDF"),
        ("v1.1.0/notes.docx", "PK"),
        ("v1.1.0.md.gz", ""),
        ("v1.1.0.yaml", "breaking changes: [a flag is gone]"),
        ("CHANGELOG-1.1.json", "{}"),
        ("before-you-start.pdf", "%PDF"),
        ("UPGRADING.md", None),
        ("CHANGELOG.md", None),
        ("guides", None),
    ],
)
def test_a_file_that_may_belong_is_unchecked(notes, name, text):
    _, (message,) = obstacles(notes({name: text}), {}, "v1.0.0", "v1.1.0")
    assert name in message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", f"Write each release like this:\n\n{BREAK}"),
        ("release-notes-template.md", BREAK),
        ("vX.Y.Z.md", BREAK),
        ("unreleased.md", BREAK),
        ("chart/README.md", BREAK),
        ("CHANGELOG.md", f"## helm-chart-1.0.5\n\n{BREAK}\n## v1.0.0\n\n{FIX}"),
        ("CHANGELOG.md", "See the files in this folder.\n"),
        ("install.md", "# Install\n\nDownload the manifest, and apply it.\n"),
        ("migrations/overview.md", "- [v1.0 to v1.1](v1.0-to-v1.1.md)\n"),
        ("upgrading-1.2-to-1.3.md", BREAK),
        ("v1.0.0.pdf", "%PDF"),
        ("v1.1.0.png", ""),
        ("v1.1.0.yaml", "apiVersion: v1\nkind: List\n"),
        ("upgrade.sh", "#!/bin/sh"),
        ("v1.1.0.md:Zone.Identifier", "[ZoneTransfer]"),
        ("latest.md", None),
    ],
)
def test_other_files_block_nothing(notes, name, text):
    assert obstacles(notes({name: text}), {}, "v1.0.0") == ([], [])


def test_the_index_of_a_folder_of_guides_blocks_nothing(notes):
    source = notes({"upgrading/_index.md": BREAK, "upgrading/v1.0.0.md": BREAK})
    assert obstacles(source, {}, "v1.0.0") == ([], [])


@pytest.mark.parametrize(("heading", "unchecked"), [("v1,3,0", 1), ("Spring edition", 1), ("Unreleased", 0)])
def test_a_break_above_the_newest_release_may_be_a_newer_one(notes, heading, unchecked):
    released = "## v1.2.0\n\n- Add pools\n\n## v1.1.0\n\n- Add zones\n"
    source = notes({"CHANGELOG.md": f"# Changelog\n\n## {heading}\n\n{BREAK}\n{released}"})
    assert len(obstacles(source, {}, "v1.2.0")[1]) == unchecked


def test_a_link_to_another_file_of_the_folder_adds_nothing(notes, tmp_path):
    (tmp_path / "newest.md").symlink_to("v1.2.0.md")
    assert obstacles(notes({"v1.2.0.md": BREAK}), {}, "v1.0.0") == (["v1.2.0"], [])


def test_a_plan_that_ends_on_a_prerelease_is_told_of_its_releases_guide(notes):
    source = notes({"v1.1.0-rc.0.md": FIX, "upgrading-to-1.1.md": BREAK})
    assert "is read only into v1.1.0" in obstacles(source, {}, "v1.0.0", "v1.1.0-rc.0")[1][0]
    assert obstacles(source, {}, "v1.0.0") == (["v1.1.0"], [])


def test_a_guide_to_a_release_without_notes(notes):
    source = notes({"upgrading-to-1.3.md": BREAK, "v1.4.0.md": FIX})
    assert "a guide to 1.3, which has no notes" in obstacles(source, {}, "v1.0.0")[1][0]
    assert obstacles(source, {}, "v1.0.0", "v1.2.0") == ([], [])


def test_a_guide_that_names_no_version_is_acknowledged_for_one_text_and_one_target(notes):
    def id_of(text, target):
        fetched = fetch_releases(notes({"UPGRADING.md": text}), FeedSpec(), None)
        return unchecked_left_out(
            fetched.left_out, version_of("v1.0.0"), version_of(target), seeks_newest=False
        )[0].id

    assert id_of("Drain first.", "v1.1.0") == id_of("Drain first.", "v1.1.0")
    assert (
        len({id_of("Drain first.", "v1.1.0"), id_of("Drain first.", "v1.2.0"), id_of(BREAK, "v1.1.0")}) == 3
    )


def test_what_is_too_much_to_store_is_joined_and_not_dropped(notes):
    fetched = fetch_releases(notes({f"v0.{minor}.0.pdf": "" for minor in range(150)}), FeedSpec(), None)
    assert len(fetched.left_out) == 100
    assert unchecked_left_out(
        fetched.left_out, version_of("v0.1.0"), version_of("v0.2.0"), seeks_newest=False
    )


@pytest.mark.parametrize(
    ("prefix", "others", "unchecked"),
    [
        ("", ["release-1.2.0"], 1),
        ("", ["widget-v1.5.0"], 1),
        ("", ["gizmo-v1.2.0", "gizmo-v1.3.0"], 2),
        ("", ["v1.2.0_hotfix"], 1),
        ("widget-", ["v1.2.0"], 1),
        ("widget-", ["widget/v1.2.0"], 1),
        ("", ["helm-chart-1.2.0", "api/v1.2.0", "nightly"], 0),
        ("", ["gadget-v1.1.0", "gadget-v1.2.0"], 0),
        ("", ["gadget-v4.2.0"], 0),
        ("", ["release-0.9.0", "release-1.2.0-rc.1"], 0),
        ("widget-", ["gadget-v1.2.0"], 0),
        ("chart-", ["v1.2.0"], 0),
    ],
)
def test_tags_with_another_prefix(operator, github, prefix, others, unchecked):
    for tag in (f"{prefix}v1.0.0", f"{prefix}v1.1.0", *others):
        github.repository("acme/widget").release(tag, FIX)
    spec = {"source": github.source("acme/widget"), "versions": {"tagPrefix": prefix}}
    assert len(obstacles(operator.sync(spec["source"]).source, spec, "v1.1.0")[1]) == unchecked


def test_a_release_that_is_tagged_twice_is_read_from_both(operator, github):
    for tag, text in {"v1.0.0": FIX, "v1.1.0": FIX, "release-1.1.0": BREAK}.items():
        github.repository("acme/widget").release(tag, text)
    spec = {"source": github.source("acme/widget")}
    assert obstacles(operator.sync(spec["source"]).source, spec, "v1.0.0") == (["v1.1.0"], [])


@pytest.mark.parametrize("newest_first", [True, False])
def test_a_history_longer_than_github_lists(start, github, newest_first):
    github.most_results, github.largest_page = 10, 5
    repository, spec = github.repository("acme/widget"), {"source": github.source("acme/widget")}
    for minor in range(15) if newest_first else reversed(range(15)):
        repository.release(f"v1.{minor}.0", FIX)
    sync = start().sync(spec["source"])
    assert bool(obstacles(sync.source, spec, "v1.5.0")[1]) != newest_first
    assert "lists only some releases" in obstacles(sync.source, spec, "v1.2.0")[1][0]
    fetched = fetch_releases(sync.source, FeedSpec.model_validate(spec), None)
    assert not fetched.lacks(version_of("v1.2.0"))
    assert fetched.lacks(version_of("v1.7.1")) == newest_first
    assert start().sync(spec["source"]).session.unchanged(sync.session.validators())
