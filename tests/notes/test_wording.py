"""Each line of cases/wording.txt is one entry and what it must be read as."""

from pathlib import Path

import pytest

from releasefeed.api.finding import Basis
from releasefeed.notes.reader import read_notes


def _cases():
    heading = ""
    for line in (Path(__file__).parent / "cases" / "wording.txt").read_text().splitlines():
        if line.startswith("## "):
            heading = line
        elif line and not line.startswith("#"):
            expected, entry = line.split(" | ", 1)
            yield heading, entry, expected


CASES = list(_cases())


def read(heading, entry):
    return read_notes(f"{heading}\n\n- {entry}\n", version="v2.0.0")[0]


@pytest.mark.parametrize(("heading", "entry", "expected"), CASES, ids=[case[1][:60] for case in CASES])
def test_an_entry_is_read_as_labelled(heading, entry, expected):
    release = read(heading, entry)
    found = "".join("B" if finding.basis is Basis.DECLARED else "b" for finding in release.breaking_changes)
    found += "D" * len(release.deprecations)
    found += "".join("M" if migration.required else "m" for migration in release.migrations)
    rules = [finding.rule for finding in release.breaking_changes + release.deprecations + release.migrations]
    assert (found or "-") == expected, f"{entry} {rules}"


@pytest.mark.parametrize(
    "title",
    [
        *("Breaking", "Breaking Change(s)", "💥 Breaking Changes", "BREAKING CHANGES / NOTES", "BC breaks"),
        *("v1.2 Breaking Changes", "Possible breaking change", "Breaking bug fixes", "Changed (breaking)"),
        *("Backwards Incompatibilities", "Minor Behavior Changes", "Actions required before upgrade"),
        *("Changes with action required", "Breaking API and CLI changes", "Removed Helm values", "Urgent"),
        *("Removed metrics", "End of support", "Deprecations and deletions", "⚠️ Notable changes"),
        *("Fixed (breaking)", "Upgrade action required", "Manual intervention required"),
    ],
)
def test_a_heading_flags_its_entries(title):
    findings = read(f"## {title}", "Pools own their machines.").breaking_changes
    assert [(finding.title, finding.basis) for finding in findings] == [
        ("Pools own their machines", "Declared")
    ]


LABELS = [
    *("PR#12 ", "(#12): ", "[#12][kim] ", "acme/widget#12 ", "WID-12 ", "[WID-12](https://git.example/12) "),
    *(
        "**api** ",
        "api \u2014 ",
        "API | ",
        "(helm/v1, go/v3) ",
        "(Improvement) ",
        "chore(api) ",
        "2026-01-02 ",
    ),
    *("[`abc1234`](https://git.example/abc1234) ", "[ENHANCEMENT][api] ", "`helm` ", "NEW "),
]


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ("Deprecate the pool size", "deprecations"),
        ("Remove the `size` field", "breaking_changes"),
        ("Change the default pool size to 3", "breaking_changes"),
        ("Breaking: pools own machines", "breaking_changes"),
        ("⚠️ Pools own machines", "breaking_changes"),
        ("feat!: pools own machines", "breaking_changes"),
    ],
)
def test_no_label_hides_an_entry(label, entry, kind):
    assert len(getattr(read("## Changes", label + entry), kind)) == 1


@pytest.mark.parametrize(
    "form",
    [
        "{} by @kim in https://git.example/acme/widget/pull/12",
        "{} ([#12](https://git.example/pull/12), [@kim](https://git.example/kim)) [SIG Node and Testing]",
        "{} (#12) ([abc1234](https://git.example/commit/abc1234))",
        "{} [#12](https://git.example/pull/12) ([kim](https://git.example/kim))",
        "{} (thanks @kim!)",
        "{} ([docs](https://docs.example))",
        "{}, see the docs",
        "agent: {}",
        "**Pool agent**\n  {}",
    ],
)
def test_no_credit_pointer_or_title_hides_a_finding(form):
    def count(release):
        return len(release.breaking_changes) + len(release.deprecations)

    plain = [(h, e.rstrip(".")) for h, e, found in CASES if e[0].isupper() and set(found) & set("bD")]
    lost = [entry for heading, entry in plain if not count(read(heading, form.format(entry)))]
    assert len(plain) > 300
    assert lost == []


def test_an_inferred_finding_names_its_row():
    (finding,) = read("## Changes", "Pool names over 63 characters are rejected.").breaking_changes
    assert (finding.rule, finding.basis) == ("refuse", "Inferred")


def test_a_section_sets_the_points_needed():
    entry = "Pool names over 63 characters are rejected."
    assert read("## Bug fixes", entry).breaking_changes == []


@pytest.mark.parametrize(
    ("lead_in", "kind"),
    [
        ("Breaking backward compatibility from v1.4:", "breaking_changes"),
        ("The following changes are breaking:", "breaking_changes"),
        ("These changes may break existing setups:", "breaking_changes"),
        ("The following require action before upgrading:", "breaking_changes"),
        ("Breaking changes planned for v3:", "deprecations"),
        ("The next release will have the following breaking changes:", "deprecations"),
    ],
)
def test_a_line_that_leads_into_a_list_flags_each_item(lead_in, kind):
    (release,) = read_notes(
        f"{lead_in}\n\n- Pools own machines\n- Zones come from subnets\n", version="v2.0.0"
    )
    assert [each.title for each in getattr(release, kind)] == [
        "Pools own machines",
        "Zones come from subnets",
    ]
    assert len(release.findings) == 2
