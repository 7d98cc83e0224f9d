"""Why to upgrade: the security fixes that a plan brings, and how long the installed series gets any."""

from collections.abc import Sequence

from releasefeed.api.feed import FeedSpec
from releasefeed.api.plan import SecurityFix, Support, SupportState
from releasefeed.api.presets import preset_of
from releasefeed.api.release import Release
from releasefeed.api.text import shorten
from releasefeed.api.versions import Version
from releasefeed.upgrade.requirements import minor_of
from releasefeed.upgrade.route import Route, Stability, series_after


def security_fixes(releases: Sequence[Release], route: Route) -> list[SecurityFix]:
    """Each once, and none that the installed series has already. `releases` are the route's, in order."""
    fixes = []
    seen: set[str] = set()
    for release in releases:
        for finding in release.security:
            names = set(finding.advisories or [finding.id])
            if release.semver > route.installed and not names <= seen:
                title, advisories = shorten(finding.title, 200), (finding.advisories or [])[:20]
                fixes.append(
                    SecurityFix(release=release.version, title=title, advisories=advisories, url=finding.url)
                )
            seen |= names
    return fixes


def support_of(spec: FeedSpec, installed: Version, known: Stability) -> Support | None:
    preset = preset_of(spec)
    if not (preset and (policy := preset.support)):
        return None
    stable = {version: True for version in known if known[version]}
    newer = series_after(installed, max([installed, *stable]), stable, spec)
    message = f"The {policy.series} newest minor series are supported"
    if len(newer) >= policy.series:
        oldest = "{}.{}".format(*newer[-policy.series])
        message += f", from {oldest} on, so {minor_of(installed)} gets no more fixes"
        return Support(state=SupportState.END_OF_LIFE, message=message)
    if len(newer) >= policy.series - policy.maintenance:
        message += f", and {minor_of(installed)} gets only critical fixes"
        return Support(state=SupportState.MAINTENANCE, message=message)
    return Support(
        state=SupportState.SUPPORTED, message=f"{message}, and {minor_of(installed)} is one of them"
    )
