"""All that a plan could not look at. "Nothing found" and "could not look" are different answers."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from releasefeed.api.comparison import CrdsState
from releasefeed.api.feed import FeedSpec
from releasefeed.api.ids import finding_id
from releasefeed.api.plan import Unchecked
from releasefeed.api.plan import UncheckedReason as Reason
from releasefeed.api.presets import preset_of
from releasefeed.api.release import NotesState, Release
from releasefeed.api.versions import Version, first_of, parse_version, version_of
from releasefeed.upgrade.findings.acknowledgements import Acknowledgements
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.route import FIRST_CALENDAR_YEAR, Route, never_released, series_after, stability_of

_LONGEST_GAP = 100  # A longer jump between patches is a build number.
# What `{release: V}` waives.
_OF_A_RELEASE = (
    Reason.NOTES_MISSING,
    Reason.NOTES_TRUNCATED,
    Reason.GUIDE_UNREADABLE,
    Reason.GUIDE_NOT_READ,
    Reason.LEFT_OUT,
)


def is_waived(entry: Unchecked, acknowledged: Acknowledgements) -> bool:
    release = parse_version(entry.release)
    by_id = entry.id and acknowledged.of_id(entry.id, [release] if release else [])
    by_release = release and entry.reason in _OF_A_RELEASE and acknowledged.of_release(release)
    return bool(by_id or by_release)


def unread(spec: FeedSpec, route: Route, crossed: Sequence[Release]) -> list[Unchecked]:
    """What the notes do not tell. `crossed` are the releases above the installed one, in order."""
    entries = [
        *_unread_notes(crossed),
        *_linked_guides(spec, crossed),
        *_absent_releases(spec, route, crossed),
        *_quiet_majors(route, crossed),
    ]
    return sorted(entries, key=lambda each: version_of(each.release))


def _unread_notes(crossed: Sequence[Release]) -> Iterator[Unchecked]:
    finals = {release.semver.numbers: release for release in crossed if not release.semver.prerelease}
    for release in crossed:
        version = release.version
        remedy = f"read them yourself, then acknowledge release {version}"
        if release.notes == NotesState.MISSING and not _is_told_by(
            finals.get(release.semver.numbers), release
        ):
            cause = release.notes_message or f"{version} has no notes to read here"
            yield Unchecked(release=version, reason=Reason.NOTES_MISSING, message=f"{cause}; {remedy}")
        if release.notes == NotesState.TRUNCATED:
            message = f"the notes of {version} are too large to store whole; {remedy}"
            yield Unchecked(release=version, reason=Reason.NOTES_TRUNCATED, message=message)
        for message in release.unread_guides or []:
            yield Unchecked(release=version, reason=Reason.GUIDE_UNREADABLE, message=message)


def _is_told_by(final: Release | None, release: Release) -> bool:
    """A final release tells all that its prereleases brought, unless its notes start from one of them."""
    if final is None or not release.semver.prerelease or final.notes == NotesState.MISSING:
        return False
    since = parse_version(final.changes_since or "")
    return since is None or since < release.semver


def _linked_guides(spec: FeedSpec, crossed: Sequence[Release]) -> Iterator[Unchecked]:
    """Once for each series, since one address may tell of each series in turn."""
    preset = preset_of(spec)
    seen = set()
    for release in sorted(crossed, key=lambda release: bool(release.semver.prerelease)):
        for guide in release.linked_guides or []:
            id_ = finding_id(f"guide {release.semver.series} {guide}")
            if id_ not in seen and not (preset and guide in preset.known_guides):
                seen.add(id_)
                message = (
                    f"the notes of {release.version} send users to a guide that was not read: {guide} "
                    "(read it yourself, then acknowledge its id)"
                )
                yield Unchecked(
                    release=release.version, reason=Reason.GUIDE_NOT_READ, message=message, id=id_
                )


def _absent_releases(spec: FeedSpec, route: Route, crossed: Sequence[Release]) -> Iterator[Unchecked]:
    """Each x.y.0 on the way, and the patches in a hop's end. A withdrawn one leaves its changes in."""
    present = {_patch_of(release.semver) for release in crossed if not release.semver.prerelease}
    spans = [
        (since, release.semver)
        for release in crossed
        if release.notes != NotesState.MISSING and (since := parse_version(release.changes_since or ""))
    ]
    is_skipped = never_released(spec)

    def is_absent(version: Version, end: Version) -> bool:
        if not route.installed < version <= end or _patch_of(version) in present or is_skipped(version):
            return False
        # The notes of a later series leave out what was done on this one's branch.
        return not any(
            since < version < teller and (teller <= end or not version.is_patch) for since, teller in spans
        )

    prefix = "v" if route.target.text.startswith("v") else ""
    every_series = series_after(route.installed, route.target, stability_of(crossed), spec)
    for first in map(first_of, [route.installed.series, *every_series]):
        if is_absent(first, route.target):
            yield _absent([prefix + first.text.removeprefix("v")])
    patches = {series: [*each] for series, each in groupby(sorted(present), key=lambda each: each[:2])}
    for start, end in route.hops:
        major, minor, last = _patch_of(end)
        lowest = max(0, _patch_of(start)[2] - bool(start.prerelease)) if start.series == end.series else 0
        known = sorted({lowest, last, *(each[2] for each in patches.get(end.series, []))})
        for low, high in pairwise(known):
            if high - low <= _LONGEST_GAP and major < FIRST_CALENDAR_YEAR:
                names = (f"{prefix}{major}.{minor}.{patch}" for patch in range(low + 1, high))
                if absent := [name for name in names if is_absent(version_of(name), end)]:
                    yield _absent(absent)


def _patch_of(version: Version) -> tuple[int, int, int]:
    return *version.series, (*version.numbers, 0)[2]


def _absent(names: list[str]) -> Unchecked:
    span = names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}"
    message = (
        f"the upgrade crosses {span}, which the source does not have; "
        f"read the notes yourself, or see that there was no such release, then acknowledge release {names[0]}"
    )
    return Unchecked(release=names[0], reason=Reason.NOTES_MISSING, message=message)


def _quiet_majors(route: Route, crossed: Sequence[Release]) -> Iterator[Unchecked]:
    """A new major number says that something breaks. If the notes name nothing, it is told elsewhere."""
    for major, group in groupby(crossed, key=lambda release: release.semver.series[0]):
        opening = [each for each in group if each.semver.series[1] == 0 and not each.semver.is_patch]
        if not (opening and route.installed.series[0] < major < FIRST_CALENDAR_YEAR):
            continue
        told = [each for release in opening for each in (*release.breaking_changes, *release.migrations)]
        last = opening[-1]
        says = any(each.basis.from_notes for each in told) or last.declares_no_breaks
        if last.notes == NotesState.READ and not says:
            message = (
                f"{last.version} is a major release, yet its notes name no breaking change; "
                f"look for its upgrade guide, then acknowledge release {last.version}"
            )
            yield Unchecked(release=last.version, reason=Reason.NOTES_MISSING, message=message)


def uncompared_crds(inputs: PlanInputs, start: Version, end: Release) -> Iterator[Unchecked]:
    spec, comparison = inputs.spec, end.comparison_from(start)
    span = f"the CRDs of {start} and {end.version}"

    def unavailable(cause: str, subject: str = "") -> Unchecked:
        id_ = finding_id(f"crds {start.sort_key} {end.semver.sort_key} {subject}")
        message = f"{span} could not be compared{' whole' * bool(subject)}: {cause}"
        return Unchecked(release=end.version, reason=Reason.CRDS_UNAVAILABLE, message=message, id=id_)

    if not spec.crds:
        if not (spec.upgrade and spec.upgrade.notes_only):
            message = f"{span} were not compared; say where the CRDs are, or set notesOnly if there are none"
            yield Unchecked(release=end.version, reason=Reason.CRDS_NOT_CONFIGURED, message=message)
    elif comparison is None or comparison.state in (CrdsState.PENDING, CrdsState.NOT_CONFIGURED):
        if inputs.pending_hops is None or (start, end.semver) in inputs.pending_hops:
            message = f"{span} are not compared yet"
            yield Unchecked(release=end.version, reason=Reason.CRDS_PENDING, message=message)
        else:
            yield unavailable("the operator compares only its own plan's hops; use -f or --provider")
    elif comparison.state != CrdsState.COMPARED or comparison.truncated:
        yield unavailable(
            comparison.message or "their differences are too many to store; use `releasefeed diff`"
        )
    else:
        yield from (unavailable(each, subject=each) for each in comparison.left_out or [])
