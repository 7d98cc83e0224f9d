"""Events: one for each thing that a person would want to hear of, and none for the rest."""

from releasefeed.api.plan import Verdict
from releasefeed.api.release import Release
from releasefeed.api.status import ConditionType, FeedStatus
from releasefeed.api.text import counted
from releasefeed.cluster.feeds import Feed
from releasefeed.upgrade.summary import open_findings, summarise

_NAMED_RELEASES = 5


def announce_releases(feed: Feed, releases: list[Release]) -> None:
    newest_first = sorted(releases, key=lambda release: release.semver, reverse=True)
    for release in newest_first[:_NAMED_RELEASES]:
        breaking = counted(release.counts.breaking_changes, "breaking change")
        migrations = counted(release.counts.migrations, "migration")
        feed.announce("NewRelease", f"{release.version}: {breaking} and {migrations} in its notes")
    if len(releases) > _NAMED_RELEASES:
        feed.announce("NewRelease", f"and {counted(len(releases) - _NAMED_RELEASES, 'more release')}")


def announce_status(feed: Feed, before: FeedStatus, after: FeedStatus) -> None:
    was, ready = before.condition(ConditionType.READY), after.condition(ConditionType.READY)
    if ready and ready.status == "False" and (was is None or was.reason != ready.reason):
        feed.announce(ready.reason, ready.message, warning=True)
    if ready and ready.status == "True" and was and was.status == "False":
        feed.announce("Recovered", ready.message)
    if after.upgrade and after.upgrade.verdict == Verdict.ACTION_REQUIRED:
        known = {finding.id for finding in open_findings(before.upgrade)} if before.upgrade else set()
        if any(finding.id not in known for finding in open_findings(after.upgrade)):
            feed.announce(Verdict.ACTION_REQUIRED, summarise(after.upgrade), warning=True)
