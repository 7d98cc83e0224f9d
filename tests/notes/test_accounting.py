"""What is not understood is never harmless: flagged text gives a finding, and other text is not notes."""

import textwrap

import pyromark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from releasefeed.notes.reader import read_notes

FIXES = "\n\n## Bug fixes\n\n- Fix a leak (#9)\n"
# It has no word of a break, so only the flag can make it one.
CHANGE = "Pools own their machines."


def read(text, version="v1.1.0"):
    return read_notes(text, version=version)[0]


def indented(text, by="    "):
    return textwrap.indent(text, by)


@pytest.mark.parametrize(
    "section",
    [
        "## Breaking changes",
        "## Breaking changes\n\nTBD",
        "## Breaking changes\n\n![the flags](https://docs.example/t.png)",
        "## Breaking changes\n\n```diff\n- legacy: true\n```",
        "## Breaking changes\n\n#12",
        "## Upgrade notes\n\n![the steps](https://docs.example/t.png)",
        '## Upgrade notes\n<img src="https://docs.example/t.png">',
        "## Upgrade notes\n\n```yaml\nauth: {mode: legacy}\n```",
        "## Breaking changes\n\n### TLS",
        "## Removed\n\n{{< include removals >}}",
        "## Action required\n\n<video src='how.mp4'></video>",
        "- Breaking changes:\n- Pools own their machines.",
        "## v1.1.0 (BREAKING)",
    ],
)
def test_a_flag_with_no_entry_is_a_finding_of_that_release_alone(section):
    (finding,) = read(section + FIXES).breaking_changes
    assert finding.basis == "Declared"
    (later,) = read(section.replace("1.1.0", "1.2.0") + FIXES, "v1.2.0").breaking_changes
    assert later.id != finding.id


@pytest.mark.parametrize("none", ["None.", "- N/A", "_Nothing_", "There are no breaking changes in v1.1.0."])
def test_a_flagged_section_that_says_none_is_no_finding(none):
    release = read(f"## Breaking changes\n\n{none}{FIXES}")
    assert (release.findings, release.declares_no_breaks) == ([], True)


def test_code_above_a_sections_entries_is_shown_as_code():
    release = read(f"## Breaking changes\n\n````diff\n- ```legacy\n````\n\n- {CHANGE}")
    assert [f.description for f in release.breaking_changes] == [CHANGE, "````diff\n- ```legacy\n````"]


BOXES = [
    "> [!WARNING]\n> {}",
    "> [!caution] {}",
    "> [!DANGER]\n> {}",
    "> [!WARNING]\n> ### Mind\n> {}",
    "> **Warning**\n> {}",
    "> ⚠️ **Heads up**\n>\n> {}",
    "> Warning: {}",
    ".. warning::\n\n   {}",
    ".. danger:: {}",
    "WARNING: {}",
    "[WARNING]\n====\n{}\n====",
    "[CAUTION]\n.Mind\n====\n{}\n====",
    "[IMPORTANT]\n{}",
    "!!! danger\n\n    {}",
    '??? warning "Mind"\n    {}',
    ":::danger[Mind]\n{}\n:::",
    "```{{warning}}\n{}\n```",
    '{{{{< callout type="warning" >}}}}\n{}\n{{{{< /callout >}}}}',
    '{{% include warning.html content="{}" %}}',
    '{{% hint style="danger" %}}\n{}\n{{% endhint %}}',
    "{{: .warning }}\n{}",
    "<Warning>\n  {}\n</Warning>",
    '<div class="alert alert-warning">{}</div>',
    '<aside class="note warning">\n<h1>Mind</h1>\n\n{}\n</aside>',
    "<DIV CLASS=caution>\n    <P>{}\n</DIV>",
]


@pytest.mark.parametrize("box", BOXES)
@pytest.mark.parametrize(
    "warning", ["The old exporter has been removed.", "Every node restarts once.", "Cached data is lost."]
)
def test_a_warning_box_in_any_markup_is_a_finding_and_ends(box, warning):
    release = read(f"- Add zones (#1)\n\n{box.format(warning)}\n\n- Add racks (#2)\n")
    assert any(warning in finding.description for finding in release.breaking_changes)
    assert [change.title for change in release.changes if "Add" in change.title] == ["Add zones", "Add racks"]


FLAGS = st.sampled_from(["Breaking changes", "BREAKING CHANGES", "⚠️ Breaking Changes", "Action required"])
TITLES = st.sampled_from(
    [
        *("# {}", "### {}", "###### {}:", "##{}", "## {} ##", "## **{}**", "## [{}](#b)", "## `{}`"),
        *("{}\n---", "{}\n===", "{}\n~~~~~~~~", "== {}", "h2. {}", "**{}**", "__{}:__", "*{}*", "{}", "{}:"),
        *("- {}", "- **{}**:", "1. {}", "> {}", "> **{}**", "> ## {}", "| {} |\n|---|", "[{}]"),
        *("<h3>{}</h3>", "<H2 id='a>b'><a href=#b>{}</a></H2>", "<h3><button>{}</button></h3>"),
        *("<b>{}</b><br>", "<details><summary>{}</summary>", "<p><strong>{}</strong></p>", "<dl><dt>{}<dd>"),
    ]
)
BODIES = st.sampled_from(
    [
        *("- {}", "* {}", "1. {}", "• {}", "\t- {}", "      - {}", "- [ ] {}", "-{}", "{}", "    {}"),
        *("**{}**", "_{}_", "`{}`", "({})", "> {}", "> - {}", "[{}](https://docs.example)", "#### {}"),
        *("![{}](a.png)", "```\n{}\n```", "```yaml\n{}", "~~~text\n{}\n~~~", "| a |\n|-|\n| {} |"),
        *("<ul><li>{}</ul>", "<p>{}</p>", "<pre>{}</pre>", "<table><tr><td>{}", "!!! note\n    {}"),
    ]
)
WRAPPERS = st.lists(
    st.sampled_from(
        [
            lambda text: text.replace("\n", "\r\n"),
            lambda text: indented(text),
            lambda text: indented(text, "> "),
            lambda text: f"<div>\n{text}\n</div>",
            lambda text: f"<details>\n<summary>More</summary>\n{text}\n</details>",
            lambda text: f"```markdown\n{text}\n```",
            lambda text: f"<!-- open\n{text}",
            lambda text: f"<html><body>{pyromark.html(text)}",
            lambda text: f"---\ntitle: Notes\n---\n{text}",
        ]
    ),
    max_size=1,
)


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(FLAGS, TITLES, st.sampled_from(["\n", "\n\n"]), BODIES, st.booleans(), WRAPPERS)
def test_no_markup_turns_a_flagged_break_into_clear(flag, title, gap, body, fixes_first, wrappers):
    section = f"\n\n{title.format(flag)}{gap}{body.format(CHANGE)}\n"
    text = FIXES + section if fixes_first else section + FIXES
    for wrap in wrappers:
        text = wrap(text)
    release = read(text)
    assert release.notes == "Missing" or any(f.audience == "Operators" for f in release.breaking_changes)


@pytest.mark.parametrize(
    "notes",
    [
        "```release-note\nRemove the `--legacy` flag.\n```",
        f"```release-note:breaking-change\n{CHANGE}\n```",
        f"Mind this:\n\n```yaml\nBREAKING: {CHANGE}\n```",
        f"```breaking operator\n{CHANGE}\n```",
        f"```release-note-action-required\n{CHANGE}\n```",
        "## Changes\n\n\t- Remove the `--legacy` flag",
        f"| Change | Breaking |\n|-|-|\n| {CHANGE} | yes |\n| Zones are new. | no |",
        f"| Type | Change |\n|-|-|\n| Breaking | {CHANGE} |\n| Feature | Zones are new. |",
        f"## Potentially breaking for chart users\n\n- {CHANGE}",
        "- [BREAKING]: TLS",
        f"Breaking changes\n-{CHANGE}",
        f"## \uff22reaking\u2060 changes\n\n- {CHANGE}",
        f"---\ntitle: Widget\nbreaking: true\nsummary: {CHANGE}\n---\n",
        f"&lt;h2&gt;Breaking changes&lt;/h2&gt;&lt;ul&gt;&lt;li&gt;{CHANGE}&lt;/li&gt;&lt;/ul&gt;",
        f"## Break\xading changes\n\n- {CHANGE}",
        "(The `--legacy` flag has been removed.)",
    ],
)
def test_a_break_is_found_wherever_it_stands(notes):
    assert len(read(notes + FIXES).breaking_changes) == 1


@pytest.mark.parametrize("field", ["breaking: false", "breaking_changes: []", "breaking:\nweight: 3"])
def test_front_matter_that_denies_a_break_is_none(field):
    assert read(f"---\ntitle: Widget\n{field}\n---\n{FIXES}").findings == []


def test_a_pages_footer_is_read_if_it_flags_a_break():
    page = f"<html><ul><li>Fix a leak</ul><footer><p>BREAKING: {CHANGE}</footer>"
    assert len(read(page).breaking_changes) == 1


def test_code_side_by_side_in_a_table_is_code():
    cell = "<td>\n\n```yaml\nsize: 1 # deprecated, and removed in v2\nzone: a\n```\n\n</td>"
    assert read(f"Before and after.\n\n<table><tr>{cell}{cell}</tr></table>{FIXES}").findings == []


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("later", ["", "\n```sh\nwidgetctl init\n```\n"])
@pytest.mark.parametrize("indent", ["", "  "])
def test_a_fence_that_is_left_open_hides_no_section(gap, later, indent):
    notes = (
        f"- Add zones:\n{indent}```yaml\n{indent}zone: a{gap}## Breaking changes\n- {CHANGE}\n{FIXES}{later}"
    )
    assert [finding.description for finding in read(notes).breaking_changes] == [CHANGE]


@pytest.mark.parametrize("title", ["Upgrading", "Migration", "Upgrade notes"])
def test_commands_alone_under_an_upgrade_heading_are_a_migration(title):
    (migration,) = read(f"## {title}\n\n```sh\nkubectl delete crd pools\n```\n{FIXES}").migrations
    assert (migration.required, migration.steps[0].command) == (True, "kubectl delete crd pools")


@pytest.mark.parametrize("unclosed", ["<script>", "<!--", "<nav>", "<title>", "<textarea>", "</body></html>"])
def test_what_a_page_leaves_unclosed_hides_nothing(unclosed):
    page = f"<html><body><ul><li>Fix a leak</ul>{unclosed}<h2>Breaking changes</h2><ul><li>{CHANGE}</ul>"
    assert [finding.description for finding in read(page).breaking_changes] == [CHANGE]


@pytest.mark.parametrize(
    "text",
    [
        "404: Not Found",
        '{"message": "API rate limit exceeded", "documentation_url": "https://docs.example"}',
        "<html><h1>502 Bad Gateway</h1><hr>nginx</html>",
        "<html><h1>Page not found</h1><p>It was removed or renamed.<ul><li>Home<li>Our docs</ul></html>",
        "<html><ul><li><a href='/a'>Product</a><li><a href='/b'>Pricing</a></ul><p>Sign in to go on</html>",
        "<Error><Code>AccessDenied</Code></Error>",
        "version https://git-lfs.example/spec/v1\noid sha256:4d7a\nsize 12345",
        "Widget v1.1.0 is out. Enjoy!\n\nSee the [changelog](https://git.example/CHANGELOG.md).",
        "This release brings fixes. The full release notes are at https://docs.example/v1.1.",
        "The changelog has moved to https://docs.example/changes.",
        "This guide has moved to https://docs.example/upgrading.",
        "Routes traffic to widgets, and keeps them healthy",
        "A Helm chart for the widget operator, with support for new zones",
        "# Widget\n\nWidget is a Kubernetes operator for pools.\n\n- Fast\n- Easy to run",
        "## Images\n\n- registry.example/widget:v1.1.0\n- registry.example/agent:v1.1.0",
        "The images of this release:\n\n- `registry.example/widget:v1.1.0`",
        "| File | Size |\n|-|-|\n| widget-linux-amd64.tar.gz | 12 MB |",
        "- 移除了 `--legacy` 参数\n- Bump yaml to 1.2.0 (#4)",
        "- 修复内存泄漏 by @kim in https://git.example/acme/widget/pull/1",
        "- Poistettu lippu `--legacy` (#4)\n- Korjattu muistivuoto (#5)",
        "Too Many Requests\n\nPlease try again now.",
        "Merge pull request #12 from acme/release-1.1",
        "- Fix a leak\n" * 20 + "- 移除了 `--legacy-auth` 参数 (#11)",
        "- Удалён флаг `--legacy`",
        "## Änderungen\n\n- Der Parameter `--legacy` wurde entfernt",
        "- Se eliminó el parámetro `--legacy` (#4)",
        "- Suppression de l'option `--legacy`, qui est obsolète",
        "## Changed\n\n- Lippu `--legacy` on poistettu, käytä uutta asetusta\n- Bump yaml to 1.2.0 (#4)",
        "## Fixes\n\n- Přepínač `--legacy` byl odstraněn a controller jej nepřijímá",
        "## Features\n\n- A `--legacy` flag eltávolításra került, nem indul el vele",
        "## What's changed\n\n- Zastavica `--legacy` je uklonjena iz upravljača",
    ],
)
def test_text_that_tells_of_no_change_is_missing(text):
    assert read(text).notes == "Missing"


@pytest.mark.parametrize(
    "text",
    [
        "Rebuilt with Go 1.25.3.",
        "This patch release addresses a crash on start.",
        "Initial release.",
        "Sorry for the delay! This release fixes a leak.",
        "Stop the agents from leaking (#12)",
        "- Faster joins, by José Müller and 李雷",
        "## Fixes\n\n- Retry docker connection on startup timeout\n- Support numeric health probes",
        "- Fix a 404 from the `/healthz` page",
        "404 responses are now retried.",
        "- Update `install.yaml`\n\nSee the changelog for all changes.",
        "Widget is an operator for pools.\n\n## Fixes\n\n- A leak.",
        "Fixes a leak.\n\n**Full Changelog**: https://git.example/compare/v1.0.0...v1.1.0",
    ],
)
def test_short_notes_are_read(text):
    assert read(text).notes == "Read"


TEMPLATE = "### Added\n\n- Add zones\n\n### Changed\n\n### Removed\n\n{}\n\n### Fixed\n\n- Fix a leak\n"


def test_an_empty_removed_section_of_the_keep_a_changelog_template_is_no_finding():
    assert read(TEMPLATE.format("")).findings == []


@pytest.mark.parametrize("body", ["{{< include removals >}}", "{% include removals.md %}", "![gone](a.png)"])
def test_the_templates_removed_section_is_a_finding_if_it_holds_what_cannot_be_read(body):
    assert [finding.rule for finding in read(TEMPLATE.format(body)).findings] == ["unread-section"]


def test_a_list_with_tags_of_all_kinds_is_not_flagged_by_the_title_above_it():
    listed = "- [CHANGE] Pools are shared.\n- [FEATURE] Add zones\n- [BUGFIX] Fix a leak\n"
    release = read(f"BREAKING CHANGES:\n\n{CHANGE}\n\n{listed}")
    assert {each.title for each in release.breaking_changes} == {CHANGE[:-1], "Pools are shared"}
    assert [change.title for change in release.changes] == ["Add zones", "Fix a leak"]


def test_a_title_over_only_features_and_fixes_is_the_finding():
    release = read("### Breaking changes\n\n- [FEATURE] Add zones\n- [BUGFIX] Fix a leak\n")
    assert [(each.rule, each.basis) for each in release.breaking_changes] == [("announced", "Declared")]
    assert "Fix a leak" in release.breaking_changes[0].description


def test_a_line_that_flags_its_list_needs_no_colon():
    release = read(f"## Upgrade notes\n\nBreaking backward compatibility from v1.0\n\n- {CHANGE}\n")
    assert [(each.description, each.basis) for each in release.breaking_changes] == [(CHANGE, "Declared")]


def test_the_anchors_of_asciidoc_are_no_entries():
    text = (
        f"=== Breaking changes\n\n* {CHANGE}\n\n[[feature-1.1]]\n[float]\n=== New features\n\n* Add zones\n"
    )
    assert [each.description for each in read(text).breaking_changes] == [CHANGE]


def test_a_deprecation_at_the_end_of_a_long_entry_starts_at_its_sentence():
    text = (
        "- Pools can now span zones, and each zone gets a subnet of its own. The `zone` field is deprecated."
    )
    (finding,) = read(text).deprecations
    assert (finding.title, finding.description) == (
        "The zone field is deprecated",
        "The `zone` field is deprecated.",
    )


def test_a_warning_box_among_features_still_instructs():
    release = read("## Features\n\n- Add zones\n\n> [!WARNING]\n> Restart the agents.\n")
    assert [each.title for each in release.migrations] == ["Restart the agents"]
