"""The other providers that a hop moves, as the Azure provider moves Azure Service Operator."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from releasefeed.api.bundled import BundledChanges
from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.api.feed import FeedSpec
from releasefeed.api.finding import Findings
from releasefeed.api.ids import finding_id
from releasefeed.api.plan import BundledProvider, Unchecked, UncheckedReason
from releasefeed.api.presets import Preset, all_presets, preset_named, preset_of
from releasefeed.api.release import Dependency, Release
from releasefeed.api.versions import Version, parse_version, upstream_version, version_of

_F = TypeVar("_F", bound=Findings)
_Bump = tuple[Version, Dependency]  # the host's release, and what it moves


@dataclass(frozen=True)
class BundledUpgrade:
    """A bundled provider's own upgrade, to be judged as a hop is."""

    name: str
    start: Version
    end: Version
    releases: list[Release]
    comparison: Comparison | None


@dataclass
class BundledInHop:
    moves: list[BundledProvider]
    upgrades: list[BundledUpgrade] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)


def bundled_in_hop(
    spec: FeedSpec, releases: Collection[Release], start: Version, end: Version
) -> BundledInHop:
    found = BundledInHop(bundled_moves(releases, start, end, preset_of(spec)))
    last = next((release for release in releases if found.moves and release.semver == end), None)
    for move in found.moves:
        changes = changes_of(move, last)
        if changes and parse_version(move.from_) and parse_version(move.to):
            found.upgrades.append(_upgrade(changes))
        if causes := list(_unread(changes)):
            found.unchecked.append(_unchecked(move, end, causes))
    return found


def changes_of(move: BundledProvider, end: Release | None) -> BundledChanges | None:
    """What the release that ends a hop holds of that very move."""
    stored = (end.bundled if end else None) or ()
    return next(
        (each for each in stored if (each.name, each.from_, each.to) == (move.name, move.from_, move.to)),
        None,
    )


def bundled_moves(
    releases: Collection[Release], start: Version, end: Version, host: Preset | None = None
) -> list[BundledProvider]:
    """A host without a preset is taken to bundle any provider whose image or code it has."""
    presets = (
        [preset_named(name) for name in host.bundles]
        if host
        else [each for each in all_presets() if each.module]
    )
    last = next((release for release in releases if presets and release.semver == end), None)
    comparison = last.comparison_from(start) if last else None
    moves = []
    for preset in presets:
        # Code can depend on a version long before the manifest installs it.
        old, new = _move_in_manifests(comparison, preset) or _move_in_notes(releases, start, end, preset)
        if (parse_version(old) or old) != (parse_version(new) or new):
            moves.append(BundledProvider(name=preset.name, from_=old, to=new))
    return moves


def _move_in_manifests(comparison: Comparison | None, preset: Preset) -> tuple[str, str] | None:
    for each in (comparison.images if comparison else None) or ():
        old, new = parse_version(each.from_), parse_version(each.to)
        if each.image == preset.image and old and new:
            return upstream_version(old).text, upstream_version(new).text
    return None


def _move_in_notes(
    releases: Collection[Release], start: Version, end: Version, preset: Preset
) -> tuple[str, str]:
    # Earlier series are not always at hand, and the answer must not depend on that.
    bumps = _bumps([each for each in releases if start.series <= each.semver.series <= end.series], preset)
    before = _lineage(bumps, start)
    added = [bump for version, bump in _lineage(bumps, end) if version > start]
    if not added:
        return "", ""
    # A patch of the starting series may have moved it further than the next x.y.0 says.
    return before[-1][1].to if before else added[0].from_, added[-1].to


def _bumps(releases: Collection[Release], preset: Preset) -> list[_Bump]:
    """One for each release. Its list of modules has the last word; "Bump X" stands in where it has none."""
    module = re.compile(rf"{re.escape((preset.module or preset.name).lower())}(/v\d+)?")
    names = {preset.name, preset.title.lower(), *preset.aliases}
    bumps: dict[Version, Dependency] = {}
    for release in releases:
        for dependency in release.dependencies:
            name = dependency.name.lower()
            if dependency.to and (module.fullmatch(name) or (name in names and release.semver not in bumps)):
                bumps[release.semver] = dependency
    return sorted(bumps.items(), key=lambda bump: bump[0])


def _lineage(bumps: list[_Bump], version: Version) -> list[_Bump]:
    """The bumps that `version` contains. Patches of earlier series are on other branches."""
    return [
        (release, bump)
        for release, bump in bumps
        if release <= version and (not release.is_patch or release.series == version.series)
    ]


def _upgrade(changes: BundledChanges) -> BundledUpgrade:
    releases = [Release(**vars(_named(each, f"{changes.name} {each.version}"))) for each in changes.releases]
    comparison = changes.comparison and _named(changes.comparison, f"{changes.name} {changes.to}")
    return BundledUpgrade(
        changes.name, version_of(changes.from_), version_of(changes.to), releases, comparison
    )


def _named(findings: _F, component: str) -> _F:
    """So that a reader of the host's plan sees whose finding each is."""
    return findings.model_copy(
        update={
            name: [each.model_copy(update={"component": component}) for each in getattr(findings, name)]
            for name in Findings.model_fields
        }
    )


def _unread(changes: BundledChanges | None) -> Iterator[str]:
    if changes is None:
        yield "its changes are not read yet"
        return
    yield from changes.unread
    if comparison := changes.comparison:
        if comparison.state != CrdsState.COMPARED or comparison.truncated:
            yield f"its CRDs could not be compared: {comparison.message or 'too much differs to store'}"
        yield from comparison.left_out or ()


def _unchecked(move: BundledProvider, end: Version, causes: list[str]) -> Unchecked:
    span = f"from {move.from_} to {move.to}" if move.from_ else f"to {move.to}"
    more = f" (and {len(causes) - 3} more)" if len(causes) > 3 else ""
    return Unchecked(
        release=end.text,
        reason=UncheckedReason.BUNDLED_UNCHECKED,
        message=f"{end} moves the bundled {move.name} {span}, and {'; '.join(causes[:3])}{more}; "
        f"check that upgrade with a feed for provider {move.name}, or by hand and then acknowledge this id",
        id=finding_id(f"bundled {move.name} {move.from_} {move.to}"),
    )
