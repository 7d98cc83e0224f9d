"""What notes state: Kubernetes ranges, dependencies, pull requests, guides and releases to avoid."""

import pytest

from releasefeed.notes.reader import read_notes


def read(notes):
    return read_notes(notes, version="v2.3.1")[0]


@pytest.mark.parametrize(
    ("notes", "minimum"),
    [
        ("Minimum Kubernetes version: v1.40", ">=1.40"),
        ("**Minimum Kubernetes version**: `1.20`\n**Recommended Kubernetes version**: 1.25", ">=1.20"),
        ("## Installation\n\n- Min. K8s version: 1.27.0", ">=1.27"),
        ("- Minimum supported version of Kubernetes is now 1.26.", ">=1.26"),
        ("- Kubernetes minimum version: 1.22", ">=1.22"),
        ("## Requirements\n\n- Kubernetes: >= 1.28\n- Helm 3.8+", ">=1.28"),
        ("## Requirements\n\n- Kubernetes 1.28+", ">=1.28"),
        ("- Set `kubeVersion` to `>=1.25.0-0`", ">=1.25"),
        ("- The chart now requires Kubernetes 1.29.", ">=1.29"),
        ("- We support only Kubernetes 1.25 and newer.", ">=1.25"),
        ("Supported Kubernetes versions: 1.31, 1.30 and 1.29", ">=1.29"),
        ("Supported Kubernetes versions: v1.28 - v1.31", ">=1.28"),
        ("## Supported Kubernetes versions\n\n- 1.31\n- 1.30", ">=1.30"),
        ("### Minimum Kubernetes version\n\nv1.24", ">=1.24"),
        ("- Drop support for Kubernetes 1.27", ">=1.28"),
        ("- Drop k8s 1.9 support (#4)", ">=1.10"),
        ("- Add support for Kubernetes 1.33 and remove support for Kubernetes 1.29", ">=1.30"),
        ("- Kubernetes 1.23 and 1.24 are no longer supported.", ">=1.25"),
        ("- Support for Kubernetes version 1.20 has been removed.", ">=1.21"),
        ("- Dropped support for Kubernetes versions below `v1.16`.", ">=1.16"),
        ("- Dropped support for Kubernetes <= 1.16", ">=1.17"),
        ("| Needs | Version |\n|-|-|\n| Minimum Kubernetes version | v1.30 |", ">=1.30"),
        ("| Needs | Version |\n|-|-|\n| Kubernetes | >= 1.30 |", ">=1.30"),
        ("| Component | Minimum version |\n|-|-|\n| Helm | 3.8 |\n| Kubernetes | 1.27 |", ">=1.27"),
        ("| Min Kubernetes version | Max Kubernetes version |\n|-|-|\n| 1.26 | 1.31 |", ">=1.26"),
        ("| Widget | Kubernetes |\n|-|-|\n| 2.4 | 1.30 - 1.33 |\n| 2.3.x | 1.29 - 1.32 |", ">=1.29"),
        ("| Widget | Kubernetes |\n|-|-|\n| 2.4 | 1.30 - 1.33 |", ""),
        ("| Dependency | Version |\n|-|-|\n| Kubernetes | 1.33 |", ""),
        ("- Support for Kubernetes 1.27 is deprecated and will be removed in v3.", ""),
        ("- e2e: drop Kubernetes 1.27", ""),
        ("- Add support for Kubernetes 1.33", ""),
        ("- Drop the bundle to support Kubernetes 1.31", ""),
        ("## Features\n\n- Place pods by topology. Requires Kubernetes 1.31 or newer.", ""),
        ("## Upcoming breaking changes\n\n- Drop support for Kubernetes 1.27", ""),
    ],
)
def test_the_kubernetes_minimum_in_any_form(notes, minimum):
    assert read(notes).compatibility.kubernetes == minimum


@pytest.mark.parametrize(
    ("entry", "number"),
    [
        ("Remove `size`, deprecated in #100", None),
        ("Remove `size` (deprecated in #100).", None),
        ("Remove `size`, which #100 made useless", None),
        ("Remove `size`, deprecated in PR #100. #120", "120"),
        ("Remove `size`, deprecated in #100 (#120)", "120"),
        ("Remove `size` by @kim in #120", "120"),
        ("#120 remove the `size` field, deprecated since #100", "120"),
        ("Remove `size`, deprecated in https://git.example/a/pull/100", None),
        ("Remove `size`, deprecated in [#100](https://git.example/a/pull/100) (#120)", "120"),
        (
            "Undo part of [#100](https://git.example/a/pull/100) ([#120](https://git.example/a/pull/120))",
            "120",
        ),
        ("Remove `size` by [@kim](https://git.example/kim) in [#120](https://git.example/a/pull/120)", "120"),
    ],
)
def test_a_number_that_is_only_mentioned_is_not_the_pull_request(entry, number):
    (finding,) = read(f"## Breaking changes\n\n- {entry}").breaking_changes
    assert finding.pull_request == number


PAGE = "https://github.com/acme/widget/releases/tag/v2.3.1"


@pytest.mark.parametrize(
    ("entry", "page", "number", "url"),
    [
        ("(#12)", PAGE, "12", "https://github.com/acme/widget/pull/12"),
        ("(Acme/Widget#12)", PAGE, "12", "https://github.com/acme/widget/pull/12"),
        (
            "(!12)",
            "https://git.example/a/b/c/-/releases/v2",
            "12",
            "https://git.example/a/b/c/-/merge_requests/12",
        ),
        ("(#12)", "https://docs.example/notes", "12", "https://docs.example/notes"),
        ("(other/lib#12)", PAGE, None, PAGE),
        ("(other/lib#12)", "", None, ""),
        ("([#12](https://github.com/other/lib/pull/12))", PAGE, None, "https://github.com/other/lib/pull/12"),
        ("https://github.com/other/lib/pull/5 (#12)", PAGE, "12", "https://github.com/acme/widget/pull/12"),
    ],
)
def test_a_finding_links_its_own_repositorys_pull_request(entry, page, number, url):
    (finding,) = read_notes(f"- ⚠️ One port {entry}", version="v2.3.1", url=page)[0].breaking_changes
    assert (finding.pull_request, finding.url) == (number, url)


@pytest.mark.parametrize(
    ("repository", "url"),
    [
        ("https://github.com/a/b", "https://github.com/a/b/pull/12"),
        ("https://git.example/a/b/pull", "https://git.example/a/b/pull/12"),
        ("https://git.example/a/b", "https://git.example/a/b/issues/12"),
    ],
)
def test_a_stated_repository_links_the_numbers_of_a_local_file(repository, url):
    (release,) = read_notes("- ⚠️ One port (#12)", version="v2.3.1", repository=repository)
    assert release.breaking_changes[0].url == url


@pytest.mark.parametrize(
    "notes",
    [
        "- Management Cluster: v1.30.x -> v1.33.x\n- Workload Cluster: v1.28.x -> v1.34.x",
        "- **Management clusters**: `1.30` to `1.33`\n- Workload clusters: 1.28 - 1.34",
        "| | From | To |\n|-|-|-|\n| Management cluster | 1.30 | 1.33 |\n| Workload cluster | 1.28 | 1.34 |",
    ],
)
def test_both_ends_of_both_kubernetes_ranges(notes):
    found = read(notes).compatibility
    ends = (found.kubernetes, found.kubernetes_max, found.workload_min, found.workload_max)
    assert ends == (">=1.30", "1.33", "1.28", "1.34")


@pytest.mark.parametrize(
    ("notes", "core", "cert_manager"),
    [
        ("- Bump CAPI to v1.9.2 (#4)\n- ⚠️ Bump CAPI to v1.10.0 (#5)\n- Bump CAPI to v1.9.4", "v1.10.0", None),
        (
            "- Bump CAPI to v1.9.9\n## Dependencies\n- sigs.k8s.io/cluster-api: v1.8.0 → v1.9.5",
            "v1.9.5",
            None,
        ),
        ("- chore(deps): bump sigs.k8s.io/cluster-api from 1.8.0 to 1.8.1", "v1.8.1", None),
        ("## Dependencies\n- sigs.k8s.io/cluster-api/test: v1.8.0 → v1.9.5", None, None),
        ("- e2e: bump CAPI to v1.12.0\n- Bump CAPI Visualizer to v1.4.0", None, None),
        ("- clusterctl: Bump cert-manager to 1.14.4 (#7)", None, "v1.14.4"),
    ],
)
def test_the_core_and_the_cert_manager_that_a_release_moves_to(notes, core, cert_manager):
    found = read(notes).compatibility
    assert (found.built_against, found.cert_manager) == (core, cert_manager)


@pytest.mark.parametrize(
    ("notes", "start"),
    [
        ("## Changes since v2.2\n- Fix a leak.", "v2.2"),
        ("Changelog since `widget-2.3.0`:", "2.3.0"),
        ("**Full Changelog**: https://git.example/compare/v2.2.9...v2.3.1", "v2.2.9"),
        ("## [2.3.1](https://git.example/compare/v2.3.0..v2.3.1)\n- Fix a leak.", "v2.3.0"),
        ("Changes since v2.1.0\n\nhttps://git.example/compare/v2.3.0...v2.3.1", "v2.3.0"),
        ("Changes in the agent: https://git.example/agent/compare/v1.0.0...v1.1.0", None),
        ("- Fix a leak, there since v2.0.0.", None),
    ],
)
def test_where_the_notes_start(notes, start):
    assert read(notes).changes_since == start


@pytest.mark.parametrize(
    ("notes", "avoided"),
    [
        ("## [2.3.1] - 2026-01-02 [YANKED]\n- Fix a leak.", [("v2.3.1", None)]),
        ("## v2.3.1 (do not use)\n- Fix a leak.", [("v2.3.1", None)]),
        ("**DO NOT USE**", [("v2.3.1", None)]),
        ("This release has been retracted. Please use v2.3.2.", [("v2.3.1", "v2.3.2")]),
        ("This release corrupts leases and should not be used.", [("v2.3.1", None)]),
        ("This version has a bad image. Do not install it.", [("v2.3.1", None)]),
        ("- Nodes are replaced. Skip v2.3.1 and go straight to v2.3.2.", [("v2.3.1", "v2.3.2")]),
        ("We recommend against upgrading to this release; take `v2.4.0`.", [("v2.3.1", "v2.4.0")]),
        ("Please use v2.3.2 instead.", [("v2.3.1", "v2.3.2")]),
        ("- Retract v2.3.0 (#4)", [("v2.3.0", None)]),
        ("Do not use `v2.3.0`; upgrade directly to `v2.3.1`.", [("v2.3.0", "v2.3.1")]),
        ("Do not skip this release.", []),
        ("Do not use this release in production.", []),
        ("Do not upgrade to v2.3.1 directly from v1.0.0.", []),
        ("- Do not use RequeueAfter on errors (#4)", []),
        ("- Fix a filter that v2.3.0 left broken", []),
        ("- Helm v2.1.0 is broken on Windows, so pin it", []),
        ("- e2e: skip v2.0.0", []),
    ],
)
def test_releases_to_avoid(notes, avoided):
    assert [(each.version, each.instead) for each in read(notes).avoid or ()] == avoided


@pytest.mark.parametrize(
    ("notes", "guides"),
    [
        ("Before upgrading, see https://docs.example/v2.", ["https://docs.example/v2"]),
        (
            "- Pools are new; follow the [migration guide](https://docs.example/m).",
            ["https://docs.example/m"],
        ),
        ("[Upgrade notes](../UPGRADING.md)", ["../UPGRADING.md"]),
        ("## Upgrading\n\nhttps://docs.example/v2", ["https://docs.example/v2"]),
        ("## Upgrading\n\nFollow [these steps](https://docs.example/v2).", ["https://docs.example/v2"]),
        (
            "## Fixes\n- A leak.\n\nSee the [upgrade guide](https://docs.example/u).",
            ["https://docs.example/u"],
        ),
        ("If you are coming from 2.0, have a look at https://docs.example/m.", ["https://docs.example/m"]),
        ("Read UPGRADING.md first.", ["UPGRADING.md"]),
        ("See the [docs](https://docs.example/pools) for more.", []),
        ("Full Changelog: https://git.example/compare/v2.3.0...v2.3.1", []),
        ("- Add an upgrade guide ([#4](https://git.example/a/b/pull/4))", []),
        ("See the [upgrade notes](#upgrading) below.", []),
        ("- `url` is deprecated; see the [migration guide](https://docs.example/m).", []),
    ],
)
def test_guides_that_users_are_sent_to(notes, guides):
    assert (read(notes).linked_guides or []) == guides


@pytest.mark.parametrize(
    ("notes", "ends"),
    [
        ("Supported Kubernetes versions: 1.22 - 1.24", (">=1.22", "1.24")),
        ("This release supports Kubernetes 1.22 through 1.24.", (">=1.22", "1.24")),
        ("Supported Kubernetes versions: 1.22, 1.23 and newer", (">=1.22", None)),
        ("Supported Kubernetes versions: 1.22+", (">=1.22", None)),
        ("Tested with Kubernetes 1.22 - 1.24.", ("", None)),
    ],
)
def test_a_closed_range_of_supported_versions_has_an_upper_end(notes, ends):
    found = read(notes).compatibility
    assert (found.kubernetes, found.kubernetes_max) == ends
