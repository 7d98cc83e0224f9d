"""What a finding says beyond its class: ids, details, links, migrations and the state of the notes."""

import pytest

from releasefeed.api.errors import FeedError, Reason
from releasefeed.notes.reader import merge, read_guide, read_notes

URL = "https://git.example/acme/widget/blob/main/CHANGELOG.md"


def read(text, **options):
    return read_notes(text, version="v2.0.0", **options)[0]


def breaking(entry, **options):
    (finding,) = read(f"## Breaking changes\n\n- {entry}\n", **options).breaking_changes
    return finding


@pytest.mark.parametrize(
    ("entry", "pinned"),
    [
        ("Remove the `--bind` flag.", "e9d4d9ad"),
        ("clusterctl: drop v1alpha3 (#12, @kim)", "a2f4a381"),
        ("Pools own their machines:\n  - on AWS\n  - on Azure", "a7f72f80"),
    ],
)
def test_ids_never_change(entry, pinned):
    assert breaking(entry).id == pinned


@pytest.mark.parametrize(
    "notes",
    [
        "## Changed\n* Remove the --bind flag",
        "## Bug fixes\n- Remove the `--bind` flag ([#99](https://git.example/pull/99), [@lee](https://git.example))",
        "- [release-1.2] Remove the `--bind` flag by @bot in https://git.example/acme/widget/pull/5",
        "- Cherry-pick #4: Remove the `--bind` flag (#5)",
        "- Automated cherry pick of #4: Remove the `--bind` flag [SIG Node]",
        "- **BREAKING CHANGE:** Remove the\n  `--bind` flag. [[GH-7](https://git.example/pull/7)]",
        "- 1a2b3c4 feat!: remove the `--bind` flag",
        "- ⚠️ Remove the `--bind` flag (backport #4)",
        "## Agent\n- [CHANGE] Remove the `--bind` flag #4",
    ],
)
def test_another_printing_of_a_change_has_its_id(notes):
    assert [f.id for f in read(notes).breaking_changes] == [breaking("Remove the `--bind` flag.").id]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Remove flags:\n  - `--a`", "Remove flags:\n  - `--a`\n  - `--b`"),
        ("Pools changed.\n\n  They own machines.", "Pools changed.\n\n  They own disks."),
        ("agent: remove the flag", "server: remove the flag"),
        ("feat(agent)!: one port", "feat(server)!: one port"),
        ("Needs Kubernetes >= 1.28", "Needs Kubernetes < 1.28"),
        ("Images are at https://a.example", "Images are at https://b.example"),
    ],
)
def test_other_words_are_another_id(before, after):
    assert breaking(before).id != breaking(after).id


def test_composed_and_decomposed_accents_are_one_id():
    assert breaking("Caf\u00e9 mode").id == breaking("Cafe\u0301 mode").id


def test_the_same_words_under_two_components_are_two_findings():
    release = read("## Breaking changes\n### Agent\n- One port.\n### Server\n- One port.\n")
    assert [f.component for f in release.breaking_changes] == ["Agent", "Server"]
    assert len({f.id for f in release.breaking_changes}) == 2


def test_a_change_repeated_in_the_highlights_is_one_declared_finding():
    release = read("## Highlights\n- Drop the `a` flag\n## Breaking changes\n- Drop the `a` flag (#4)\n")
    assert [(f.basis, f.pull_request) for f in release.breaking_changes] == [("Declared", "4")]


def test_a_finding_has_a_clean_title_and_the_providers_words():
    finding = breaking(
        "**api:** `spec.size` is a *quantity* ([#12](https://git.example/acme/widget/pull/12), @kim)\n"
        "  small impact: Plain numbers mean bytes."
    )
    assert finding.title == "api: spec.size is a quantity"
    assert finding.description.startswith("api: `spec.size` is a quantity (#12, @kim)")
    assert (finding.component, finding.rule) == ("api", "breaking-section")
    assert finding.impact == "small impact: Plain numbers mean bytes."
    assert (finding.url, finding.pull_request) == ("https://git.example/acme/widget/pull/12", "12")


@pytest.mark.parametrize(
    ("entry", "url"),
    [
        ("One port.", URL),
        ("One port, [why](docs/why.md).", "https://git.example/acme/widget/blob/main/docs/why.md"),
        ("One port, see https://docs.example/why.", "https://docs.example/why"),
        ("It moves from https://localhost:8443/metrics to http://10.0.0.1/metrics.", URL),
        ("Give https://widget.default.svc/hook, https://id.example.com/auth or https://acme.io.", URL),
        ("One port, [why](javascript:alert(1)).", URL),
        ('One port, <a href="http://[broken">why</a>.', URL),
    ],
)
def test_only_web_links_are_kept(entry, url):
    assert breaking(entry, url=URL).url == url


@pytest.mark.parametrize(
    ("entry", "renames"),
    [
        ("Align flags: --a-addr ==> --b-addr", [("--a-addr", "--b-addr")]),
        ("Rename the field `size` to `capacity`", [("size", "capacity")]),
        ("Move spec.drain to spec.template.drain", [("spec.drain", "spec.template.drain")]),
        ("`url` is deprecated in favour of `endpoints`", [("url", "endpoints")]),
        ("The NodePool property `.spec.a` was renamed to `.spec.b`", [(".spec.a", ".spec.b")]),
        ("Values:\n\n  | Old | New |\n  | - | - |\n  | `a` | `b.c` |", [("a", "b.c")]),
        ("Change the timeout from `10s` to `30s`", []),
    ],
)
def test_renames(entry, renames):
    assert [(rename.from_, rename.to) for rename in breaking(entry).renames] == renames


@pytest.mark.parametrize(
    ("entry", "resource"),
    [
        (
            "db.example.com/v1beta1/Server: Property login.key",
            ("db.example.com", "v1beta1", "Server", "login.key"),
        ),
        ("Remove MachinePool `spec.strategy`", ("", "", "MachinePool", "spec.strategy")),
        ("The `Pool` CRD loses `.spec.zones[].id`", ("", "", "Pool", "spec.zones[].id")),
        ("The WidgetSet resource is gone", ("", "", "WidgetSet", "")),
    ],
)
def test_resources(entry, resource):
    assert [(r.group, r.version, r.kind, r.field) for r in breaking(entry).resources] == [resource]


@pytest.mark.parametrize(
    ("notes", "audience"),
    [
        ("## Breaking changes for developers\n### Client\n- One method.", "Developers"),
        ("## Breaking changes\n- e2e: one suite", "Developers"),
        ("## Breaking changes\n- One method. This only affects library users.", "Developers"),
        ("## Breaking changes\n- One method. It is only breaking for users of the Go package.", "Developers"),
        ("## Breaking changes\n### Go\n- Update the client package.", "Operators"),
        ("## Breaking changes\n- Build: images are published for amd64 alone", "Operators"),
        ("## Breaking changes\n- Release: manifests are one file", "Operators"),
    ],
)
def test_only_what_is_clearly_for_developers_is_so(notes, audience):
    assert [finding.audience for finding in read(notes).breaking_changes] == [audience]


def test_a_migration_keeps_its_steps_and_answers_its_break():
    release = read(
        "## Breaking changes\n\n### One API group\n\nTo move:\n\n"
        "1. Run `widgetctl export --all`.\n"
        "1. Delete the old CRDs:\n"
        "   ```console\n   $ kubectl delete crd a.old.example\n   ```\n   This is safe.\n"
        "1. Edit each pool:\n   ```yaml\n   apiVersion: new.example/v1\n   ```\n"
    )
    (finding,), (migration,) = release.breaking_changes, release.migrations
    assert (migration.id, migration.addresses, migration.required) == (finding.id, [finding.id], True)
    assert [(step.text, step.command) for step in migration.steps] == [
        ("Run `widgetctl export --all`.", "widgetctl export --all"),
        ("Delete the old CRDs:\nThis is safe.", "kubectl delete crd a.old.example"),
        ("Edit each pool:\napiVersion: new.example/v1", ""),
    ]


def test_a_step_is_not_a_change():
    release = read(
        "To upgrade:\n\n1. Create the Secret.\n2. Remove the `TOKEN` variable from the Deployment.\n"
    )
    assert (release.counts.breaking_changes, release.counts.migrations) == (0, 1)


def test_a_command_in_copied_text_is_kept_as_typed():
    command = r"kubectl get crd -o name | grep 'a\..*\.b_*' | xargs kubectl delete"
    release = read(
        f"Migration\n\n1. Export the pools.\n2. Delete the CRDs with:\n   {command}\n\n• Add zones\n"
    )
    assert [step.command for step in release.migrations[0].steps] == ["", command]


@pytest.mark.parametrize(
    ("notes", "timing"),
    [
        ("- Before upgrading, back up the bucket.", "Before"),
        ("- After upgrading, restart the agents.", "After"),
        ("## Post-upgrade steps\n1. Restart the agents.\n2. Delete the old lease.", "After"),
        ("- After upgrading, restart the agents. Back up before upgrading.", "Before"),
    ],
)
def test_timing(notes, timing):
    assert [migration.timing for migration in read(notes).migrations] == [timing]


def test_security_fixes_carry_their_advisories():
    release = read(
        "## Fixes\n- Fix CVE-2026-1234 and GHSA-aaaa-bbbb-cccc\n## Security\n- Check token audiences\n"
    )
    assert [f.advisories for f in release.security] == [["CVE-2026-1234", "GHSA-aaaa-bbbb-cccc"], []]


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        (
            "## Dependencies\n### Added\n- a.example/x: v1.0.0\n### Changed\n"
            "- a.example/y/v2: [v2.9.0 → v2.10.0](https://a.example)\n- a.example/z: v0.3.1 → v0.1.0\n"
            "- a.example/h: 5459f2c → 04548b0\n### Removed\n- a.example/r: v3.0.0+incompatible",
            [
                ("a.example/x", "", "v1.0.0", "Added"),
                ("a.example/y/v2", "v2.9.0", "v2.10.0", "Upgraded"),
                ("a.example/z", "v0.3.1", "v0.1.0", "Downgraded"),
                ("a.example/h", "5459f2c", "04548b0", "Changed"),
                ("a.example/r", "v3.0.0+incompatible", "", "Removed"),
            ],
        ),
        (
            "- Bump `yaml` from 1.2.0 to 1.3.0\n- Bump yaml from 1.1.0 to 1.2.0",
            [("yaml", "1.1.0", "1.3.0", "Upgraded")],
        ),
        ("- deps: update the version of etcd to v3.5.1 (#4)", [("etcd", "", "v3.5.1", "Upgraded")]),
    ],
)
def test_dependencies(notes, expected):
    assert [(d.name, d.from_, d.to, d.change) for d in read(notes).dependencies] == expected


@pytest.mark.parametrize(
    ("entry", "minimum"),
    [
        ("Workload Cluster: v1.26.x -> v1.32.x\n- Management Cluster: v1.28.x -> v1.32.x", ">=1.28"),
        ("The minimum Kubernetes version is v1.19.1", ">=1.19.1"),
        ("Raise the minimum Kubernetes version from 1.24 to 1.26", ">=1.26"),
        ("Requires Kubernetes 1.25+", ">=1.25"),
        ("Kubernetes v1.23 or above is required", ">=1.23"),
        ("This feature requires Kubernetes 1.31 or later", ""),
        ("The next release will require Kubernetes 1.30 or later", ""),
        ("Bump Kubernetes to 1.33", ""),
    ],
)
def test_the_kubernetes_minimum(entry, minimum):
    assert read(f"- {entry}").compatibility.kubernetes == minimum


@pytest.mark.parametrize(
    "body",
    [
        "",
        " \n<!-- notes go here -->\n",
        "TBD",
        "Release v2.0.0",
        "# v2.0.0\n\n## Features\n\n## Breaking changes\n",
        "https://git.example/CHANGELOG.md",
        "See CHANGELOG.md",
        "[Changelog](https://git.example/CHANGELOG.md)",
        "Please refer to [the changelog](https://git.example) for details.",
        "The release notes can be found at https://docs.example/v2.",
        "## What's Changed\n**Full Changelog**: https://git.example/compare/v1.0.0...v2.0.0",
        "## Installation\n```\nhelm install widget\n```\n\nSee the changelog.",
        "Image: `registry.example/widget:v2.0.0`",
        "🚨 This is a RELEASE CANDIDATE. Use it only for testing.",
    ],
)
def test_a_body_that_says_nothing_is_missing(body):
    assert read(body).notes == "Missing"


@pytest.mark.parametrize(
    "body", ["No changes since v1.9.0.", "Fixes a leak.", "- Check the token's audience"]
)
def test_a_body_that_says_anything_is_read(body):
    assert read(body).notes == "Read"


def test_a_release_heading_with_nothing_under_it_is_missing():
    releases = read_notes("## 1.1.0-rc.1\n## 1.0.0\n- Add pools.")
    assert [(r.notes, r.prerelease) for r in releases] == [("Missing", True), ("Read", False)]


def test_tag_prefixes_are_never_mixed():
    notes = "## widget-v2.1.0\n- Add pools.\n## helm-chart-0.9.0\n- Add values.\n"
    assert [release.version for release in read_notes(notes, tag_prefix="widget-")] == ["v2.1.0"]
    with pytest.raises(FeedError, match="helm-chart-, widget-") as refusal:
        read_notes(notes)
    assert refusal.value.reason is Reason.INVALID_SPEC


GUIDE = """---
title: v2.0.0 Breaking Changes
---
## Secrets are references

Passwords used to be inline.

**Action required:** Create a Secret for each pool.

## Upcoming breaking changes

- The `v1alpha1` API goes in v2.1.
"""


def test_a_guide_to_breaking_changes_flags_what_it_describes():
    guide = read_guide(GUIDE, version="v2.0.0", url=URL)
    assert [(f.title, f.basis, f.url) for f in guide.breaking_changes] == [
        ("Secrets are references", "Declared", URL)
    ]
    assert [m.title for m in guide.migrations] == ["Create a Secret for each pool"]
    assert [d.title for d in guide.deprecations] == ["The v1alpha1 API goes in v2.1"]


def test_an_upgrade_guide_gives_its_procedure():
    guide = read_guide("# Upgrading from 1.9 to 2.0\n\n1. Back up.\n2. Apply the CRDs.\n", version="v2.0.0")
    assert ([len(m.steps) for m in guide.migrations], guide.breaking_changes) == ([2], [])


def test_a_merge_has_each_finding_once_and_changes_neither_side():
    release, guide = read("- Drop the `a` flag\n- Add zones"), read_guide(GUIDE, version="v2.0.0")
    merged = merge(merge(release, guide), guide)
    assert (merged.counts.breaking_changes, merged.counts.features) == (2, 1)
    assert release.counts.breaking_changes == len(release.breaking_changes) == 1


def test_only_notes_stand_in_for_missing_notes():
    assert merge(read(""), read_guide(GUIDE, version="v2.0.0")).notes == "Missing"
    assert merge(read(""), read("- Add zones")).notes == "Read"


@pytest.mark.parametrize(
    "address",
    ["`https://api.example/v1`", "`https://git.example/a/pull/3`", "![map](https://img.example/a.png)"],
)
def test_an_address_in_code_or_of_an_image_is_not_the_link(address):
    page = "https://git.example/releases/v2"
    (release,) = read_notes(f"## Breaking\n\n- The endpoint is {address}", version="v2.0.0", url=page)
    assert [finding.url for finding in release.breaking_changes] == [page]


@pytest.mark.parametrize("tag", [r"\<script\>", "`<script>`", "&lt;script&gt;", "<script>"])
def test_a_tag_in_the_text_is_given_as_typed(tag):
    (release,) = read_notes(f"## Breaking\n\n- Pages refuse {tag} tags", version="v2.0.0")
    assert [finding.title for finding in release.breaking_changes] == ["Pages refuse <script> tags"]


@pytest.mark.parametrize(
    ("readers", "audience"),
    [
        ("provider authors and importers of the Go packages", "Developers"),
        ("cluster admins and plugin authors", "Operators"),
        ("all users", "Operators"),
    ],
)
def test_a_guide_is_for_developers_only_if_it_names_no_other_readers(readers, audience):
    text = f"# From 1 to 2\n\nThis guide is written for {readers}.\n\n## Removals\n\n- The `Pool` type\n"
    assert [finding.audience for finding in read_guide(text, version="v2.0.0").breaking_changes] == [audience]


@pytest.mark.parametrize(
    ("above", "audience"),
    [
        ("### For developers", "Developers"),
        ("### For library users", "Developers"),
        ("### For users of the Go API", "Developers"),
        ("### For users and developers", "Operators"),
        ("### For developers and cluster operators", "Operators"),
        ("### For developers\n\n- Remove `GetPool()`\n\n**For users**", "Operators"),
        ("<details><summary>For developers</summary>\n\n- Remove `GetPool()`\n\n</details>", "Operators"),
    ],
)
def test_a_section_is_for_developers_only_while_it_names_no_users(above, audience):
    (release,) = read_notes(f"## Breaking changes\n\n{above}\n\n- Pools own their machines", version="v2.0.0")
    assert release.breaking_changes[-1].audience == audience


def test_a_title_drops_a_connective_and_a_bracketed_address():
    entry = "Additionally, pools own their machines (https://docs.example/pools)"
    assert breaking(entry).title == "Pools own their machines"


def test_the_line_that_leads_into_a_procedure_is_no_break_of_its_own():
    notes = "## Migration\n\nBefore you upgrade, you must move the keys:\n\n1. Copy them.\n2. Delete them.\n"
    (release,) = read_notes(notes, version="v1.0.0")
    assert (len(release.breaking_changes), len(release.migrations[0].steps)) == (0, 2)


@pytest.mark.parametrize("placeholder", ["", "`<zone>`", r"\<zone>", "&lt;zone>", "`<br>`"])
def test_html_is_read_beside_text_that_only_looks_like_it(placeholder):
    notes = f"Adds zones {placeholder}\n\n## Breaking\n\n<UL><LI>One port<LI>One zone</UL>"
    (release,) = read_notes(notes, version="v2.0.0")
    assert [finding.title for finding in release.breaking_changes] == ["One port", "One zone"]
