"""No part of a changelog is lost: it is read into a release, or reported as left out."""

import pytest

from releasefeed.notes.reader import read_changelog

BREAK = "### Breaking changes\n\n- Pools own their machines.\n"
OLDER = "\n## v1.0.0\n\n- Add pools.\n\n## v0.9.0\n\n- Add zones.\n"


def broken(text):
    releases = (each.read() for each in read_changelog(text).releases)
    return [release.version for release in releases if release.breaking_changes]


@pytest.mark.parametrize(
    ("heading", "versions"),
    [
        ("v1.0.1, v1.0.2", ["v1.0.2", "v1.0.1"]),
        ("[1.1.3] and [1.0.9] - 2026-03-01", ["1.1.3", "1.0.9"]),
        ("v2.0.1 & v1.0.1", ["v2.0.1", "v1.0.1"]),
        ("1.0.1 - 1.0.3", ["1.0.3", "1.0.2", "1.0.1"]),
        ("1.0.1 - 2026.03.01", ["1.0.1"]),
        ("release-1.1.0", ["1.1.0"]),
    ],
)
def test_a_heading_gives_each_release_that_it_names(heading, versions):
    assert broken(f"## {heading}\n\n{BREAK}{OLDER}") == versions


@pytest.mark.parametrize(
    "top",
    [
        f"---\ntitle: Release 1.1\n---\n\n{BREAK}",
        "---\ntitle: Release 1.1\n---\n\nThe `--legacy` flag has been removed.\n",
        f"# Widget 1.1\n\n{BREAK}",
        f"# Changelog\n\n{BREAK}",
    ],
)
def test_what_a_series_page_says_above_its_releases_comes_with_the_first(top):
    assert broken(f"{top}\n## v1.1.1\n- Fix a leak.\n## v1.1.0\n- Add zones.\n## v1.1.0-rc.0\n") == ["v1.1.0"]


def test_an_unreleased_heading_between_releases_was_never_renamed():
    assert broken(f"## v1.1.0\n- Fix a leak.\n## Unreleased\n{BREAK}{OLDER}") == ["v1.1.0"]


def test_a_series_heading_ends_the_release_above_it():
    text = f"# 1.2\n## 1.2.0\n- Add racks.\n# 1.1\n{BREAK}## 1.1.1\n- Fix a leak.\n## 1.1.0\n- Add zones.\n"
    assert broken(text) == ["1.1.0"]


@pytest.mark.parametrize(
    ("top", "version"),
    [
        ("## widget-1.1.0", "1.1.0"),
        ("## Hotfix 1.0.1 for Windows users", "1.0.1"),
        ("## 1.1.0_final", "1.1.0"),
        ("## v2", "2.0"),
        ("**v1.1.0**", "v1.1.0"),
        ("## Next to ship", None),
    ],
)
def test_what_may_be_a_release_and_is_in_none_is_reported(top, version):
    (left_out,) = read_changelog(f"# Changelog\n\n{top}\n\n{BREAK}{OLDER}").left_out
    assert (left_out.version and left_out.version.text) == version


@pytest.mark.parametrize(
    "top",
    [
        f"## Unreleased\n\n{BREAK}",
        f"## v1.1.0 (TBD)\n\n{BREAK}",
        "## Kubernetes 1.30 support",
        "## Changes since v0.8.0",
        "## helm-chart-7.0.0",
        "This file follows Semantic Versioning 2.0.0, and marks breaking changes.",
    ],
)
def test_what_is_plainly_no_release_is_not_reported(top):
    assert read_changelog(f"# Changelog\n\n{top}\n{OLDER}").left_out == []


@pytest.mark.parametrize("top", [f"## v1,1,0\n{BREAK}", "> [!WARNING]\n> v1.1.0 removes the `--a` flag.\n"])
def test_a_break_above_all_releases_is_reported(top):
    (left_out,) = read_changelog(f"{top}{OLDER}").left_out
    assert left_out.version is None


def test_a_chosen_prefix_leaves_out_other_lines_but_reports_a_bare_version():
    text = "## v2.2.0\n- Add racks.\n## chart-2.3.0\n- Add values.\n## widget-v2.1.0\n- Add pools.\n"
    assert [each.heading for each in read_changelog(text, tag_prefix="widget-").left_out] == ["v2.2.0"]


def test_a_release_reads_the_same_each_time():
    text = (
        "## v1.0.0\n2026-03-01\n\n### Migration steps\n- Back up.\n- Stop it.\n- Run `a b`.\n\nSee:\n- One.\n"
    )
    (release,) = read_changelog(text).releases
    first = release.read()
    assert first.migrations
    assert release.read() == first
