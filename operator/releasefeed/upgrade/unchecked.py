"""All that a plan could not look at. "Nothing found" and "could not look" are different answers."""

from collections.abc import Iterator
from itertools import pairwise

from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.api.feed import FeedSpec
from releasefeed.api.plan import Unchecked
from releasefeed.api.plan import UncheckedReason as Reason
from releasefeed.api.release import NotesState, Release
from releasefeed.api.versions import Version, first_of
from releasefeed.upgrade.route import Route, Stability, series_after

_FEW_PATCHES = range(2, 10)  # A longer jump is a build number.


def unread_notes(release: Release) -> Iterator[Unchecked]:
    version = release.version
    remedy = f"read them yourself, then acknowledge release {version}"
    if release.notes == NotesState.MISSING:
        cause = release.notes_message or f"{version} has no notes to read here"
        yield Unchecked(release=version, reason=Reason.NOTES_MISSING, message=f"{cause}; {remedy}")
    if release.notes == NotesState.TRUNCATED:
        message = f"the notes of {version} are too large to store whole; {remedy}"
        yield Unchecked(release=version, reason=Reason.NOTES_TRUNCATED, message=message)
    for message in release.unread_guides or []:
        yield Unchecked(release=version, reason=Reason.GUIDE_UNREADABLE, message=message)


def absent_first_releases(route: Route, known: Stability) -> Iterator[Unchecked]:
    """An x.y.0 holds a whole series' changes, so its patches cannot stand in for it."""
    present = {version.series for version in known if not version.is_patch and not version.prerelease}
    for series in (route.installed.series, *series_after(route.installed, route.target, known)):
        first = first_of(series)
        if series not in present and route.installed < first <= route.target:
            name = first.text if route.target.text.startswith("v") else first.text.removeprefix("v")
            message = (
                f"the upgrade crosses {name}, which the source does not have; "
                f"read its notes yourself, then acknowledge release {name}"
            )
            yield Unchecked(release=name, reason=Reason.NOTES_MISSING, message=message)


def absent_patches(route: Route, known: Stability) -> Iterator[str]:
    """Only warnings, since projects do skip numbers. But a withdrawn release leaves its changes in."""
    crossed = sorted(each for each in known if route.installed < each <= route.target and not each.prerelease)
    for lower, higher in pairwise([route.installed, *crossed]):
        if lower.series == higher.series and (*higher.numbers, 0)[2] - (*lower.numbers, 0)[2] in _FEW_PATCHES:
            yield f"there is no release between {lower} and {higher}; if one was withdrawn, read its notes"


def uncompared_crds(
    spec: FeedSpec, start: Version, end: Release, comparison: Comparison | None
) -> Iterator[Unchecked]:
    span = f"the CRDs of {start} and {end.version}"
    if not spec.crds:
        if not (spec.upgrade and spec.upgrade.notes_only):
            message = f"{span} were not compared; say where the CRDs are, or set notesOnly if there are none"
            yield Unchecked(release=end.version, reason=Reason.CRDS_NOT_CONFIGURED, message=message)
    elif comparison is None or comparison.state in (CrdsState.PENDING, CrdsState.NOT_CONFIGURED):
        yield Unchecked(
            release=end.version, reason=Reason.CRDS_PENDING, message=f"{span} are not compared yet"
        )
    elif comparison.state != CrdsState.COMPARED or comparison.truncated:
        cause = comparison.message or "their differences are too many to store; use `releasefeed diff`"
        message = f"{span} could not be compared: {cause}"
        yield Unchecked(release=end.version, reason=Reason.CRDS_UNAVAILABLE, message=message)
