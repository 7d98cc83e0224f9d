"""The manual's links lead somewhere, its feeds are valid, and its tables are complete."""

import re
import sys

import pytest
import yaml

from hack.testbed import REPOSITORY
from hack.testbed.processes import run
from releasefeed.api.errors import Reason
from releasefeed.api.plan import UncheckedReason
from releasefeed.api.resolve import resolve_spec

PAGES = sorted([*REPOSITORY.glob("*.md"), *(REPOSITORY / "docs").glob("*.md")])


def prose(page):
    return re.sub(r"```.*?```|`[^`\n]*\]\([^`\n]*`", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        (page, *link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    ]
    assert len(links) > 30
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), (page.name, path)
        assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def test_whole_feeds_are_valid():
    blocks = [
        block for page in PAGES for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    feeds = [yaml.safe_load(block) for block in blocks if "\nkind: ReleaseFeed" in block]
    assert len([resolve_spec(feed["spec"]) for feed in feeds]) >= 3


@pytest.mark.parametrize(("page", "reasons"), [("operating.md", Reason), ("plan.md", UncheckedReason)])
def test_every_reason_has_a_remedy(page, reasons):
    text = (REPOSITORY / "docs" / page).read_text()
    assert [reason for reason in reasons if f"`{reason}`" not in text] == []


def test_the_demo_goes_from_action_required_to_clear():
    shown = run(sys.executable, "-m", "hack.demo", cwd=REPOSITORY)
    assert re.findall(r"Verdict: (\w+)", shown) == ["ActionRequired", "Clear"]
    assert ("prod/west" in shown, "prod/east" in shown) == (True, False)
    assert re.search(r"(?s)ScaleGuard.*Deployment orchard-system/orchard-controller-manager", shown)


def test_the_demo_reads_your_own_notes(corpus):
    shown = run(sys.executable, "-m", "hack.demo", "--notes", corpus / "seeds", cwd=REPOSITORY)
    assert "# 64 ProviderReleases." in shown
