"""Which bumps are judged together, and with which of the providers that the pull request leaves alone.

A repository may describe several clusters. Each bump goes with the other providers' nearest pins.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from releasefeed.api.finding import Finding
from releasefeed.api.ids import finding_id
from releasefeed.api.installation import CORE_COMPONENT
from releasefeed.api.objects import FEED_KIND
from releasefeed.api.presets import preset_with
from releasefeed.api.versions import Version
from releasefeed.bumps.changes import nearest
from releasefeed.bumps.find import PullRequest
from releasefeed.bumps.pins import Pin, PinChange


@dataclass(frozen=True)
class Move:
    """One component of one cluster. It stays where `start` is `end`."""

    pin: Pin
    start: Version
    end: Version


def clusters_of(pull_request: PullRequest) -> list[list[Move]]:
    """For each cluster that is bumped, one move for each of its components."""
    moves = [move for change in pull_request.changes if (move := _move(change))]
    # A feed's own span says less than the object that is applied, where that moves too.
    applied = {move.pin.provider for move in moves if move.pin.holder != FEED_KIND}
    moves = [move for move in moves if move.pin.holder != FEED_KIND or move.pin.provider not in applied]
    staying = [Move(pin, pin.version, pin.version) for pin in pull_request.untouched if pin.version]
    by_component: dict[str, list[Move]] = defaultdict(list)
    for move in (*moves, *staying):
        by_component[move.pin.component].append(move)
    clusters: dict[frozenset[tuple[str, Version, Version]], list[Move]] = {}
    for move in moves:
        others = (each for component, each in by_component.items() if component != move.pin.component)
        cluster = [move, *(_beside(move, candidates) for candidates in others)]
        clusters.setdefault(
            frozenset((each.pin.component, each.start, each.end) for each in cluster), cluster
        )
    return list(clusters.values())


def left_behind(cluster: list[Move]) -> Iterator[tuple[Move, Finding]]:
    """Components that are released together must end on one version. Gives each that does not."""
    families: dict[str, list[Move]] = defaultdict(list)
    for move in (each for each in cluster if each.pin.holder != FEED_KIND):
        preset = preset_with(move.pin.component)
        families[preset.repository if preset else move.pin.provider].append(move)
    for family in families.values():
        family.sort(key=lambda each: (each.start == each.end, each.pin.component != CORE_COMPONENT))
        first = family[0]
        for other in (each for each in family if first.start != first.end and each.end != first.end):
            title = f"{other.pin.component} must move to {first.end} with {first.pin.component}"
            description = (
                f"They are released together, and {other.pin.file}:{other.pin.line} gives {other.end}."
            )
            yield first, Finding(id=finding_id(title.lower()), title=title, description=description)


def _move(change: PinChange) -> Move | None:
    start, end = change.old and change.old.version, change.new.version
    return Move(change.new, start, end) if start and end and not change.problem else None


def _beside(move: Move, candidates: list[Move]) -> Move:
    """Of several that are as near, the oldest is the one that could be in the way."""
    return min(nearest(candidates, move.pin.file, lambda each: each.pin.file), key=lambda each: each.end)
