"""Joins the notes' tellings of one change: highlights, the list of pull requests, prereleases, backports.

Doubt keeps two entries apart. Showing a change twice costs a moment; dropping one costs a cluster.
"""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from releasefeed.api.planned import FindingType
from releasefeed.api.reading import Effect, Reading, Revert
from releasefeed.api.release import Release
from releasefeed.api.versions import Series, Version
from releasefeed.upgrade.findings.mentions import Mention, mentions_in

# An entry is held against this many earlier ones that share its words or number, so that time is linear.
_MOST_CANDIDATES = 8
_LEAST_PART = 40

# One entry of the notes, which may be both a breaking change and a migration.
_Entry = list[Mention]


@dataclass(eq=False)
class ToldChange:
    """Its mentions are in version order."""

    installed: list[Mention] = field(default_factory=list)
    coming: list[Mention] = field(default_factory=list)
    # The series whose x.y.0, or a prerelease of that, tells it.
    series: set[Series] = field(default_factory=set)


def changes_in_notes(
    releases: Sequence[Release], installed: Version, ends: Sequence[Version]
) -> list[ToldChange]:
    """The changes that are told above `installed`. `releases` and the hops' `ends` are in version order."""
    changes: list[ToldChange] = []
    earlier: dict[str, deque[tuple[Mention, ToldChange]]] = defaultdict(
        partial(deque, maxlen=_MOST_CANDIDATES)
    )
    for release in releases:
        version = release.semver
        if not ends or version.series < installed.series or version > ends[-1]:
            continue
        for entry in _entries(release):
            first, keys = entry[0], _keys(entry[0])
            alike = (pair for key in keys for pair in reversed(earlier[key]) if _agree(pair[0], first))
            repeated = (change for told, change in alike if _repeats(entry, told, change, installed, ends))
            if (change := next(repeated, None)) is None:
                changes.append(change := ToldChange())
            (change.coming if version > installed else change.installed).extend(entry)
            if version > installed and not version.is_patch:
                change.series.add(version.series)
            for key in keys:
                earlier[key].append((first, change))
        for revert in (release.reverts or []) if version <= installed else ():
            for change in changes:
                if any(_may_take_back(revert, each) for each in change.installed):
                    change.installed.clear()
    return [change for change in changes if change.coming]


def _may_take_back(revert: Revert, mention: Mention) -> bool:
    fewer, more = sorted((set(revert.words.split()), _words(mention)), key=len)
    is_numbered = revert.pull_request is not None and revert.pull_request == mention.finding.pull_request
    return is_numbered or (bool(fewer) and fewer <= more)


def _entries(release: Release) -> Iterator[_Entry]:
    by_id: dict[str, _Entry] = defaultdict(list)
    for mention in mentions_in(release, release.semver):
        if mention.finding.basis.from_notes:
            by_id[mention.finding.id].append(mention)
    return iter(by_id.values())


def _keys(mention: Mention) -> list[str]:
    """Entries that agree share one of these."""
    reading, number = mention.reading, mention.finding.pull_request
    keys = {
        "words": reading.words,
        "number": number,
        "names": " ".join(sorted(reading.names)),
        "ending": mention.finding.description[-_LEAST_PART:],
    }
    return [mention.finding.id, *(f"{sort} {key}" for sort, key in keys.items() if key)]


def _agree(one: Mention, other: Mention) -> bool:
    if (one.reading.effect == Effect.REVERTS) != (other.reading.effect == Effect.REVERTS):
        return False
    if one.finding.id == other.finding.id or _is_part(one, other):
        return True
    fewer, more = sorted((_words(one), _words(other)), key=len)
    if len(fewer) < 2:
        return False
    if _share_number(one, other):
        return fewer <= more or _is_paraphrase(one.reading, other.reading)
    # Two components may make the same change, each for itself.
    scopes = set(one.reading.scopes), set(other.reading.scopes)
    # A heading or a parent entry may well be reworded between a prerelease and its release.
    is_redraft = one.release != other.release and one.release.numbers == other.release.numbers
    is_reworded = is_redraft and any(" " in scope for scope in scopes[0] | scopes[1])
    if all(scopes) and scopes[0].isdisjoint(scopes[1]) and not is_reworded:
        return False
    return one.reading.words == other.reading.words or _adds_little(one.reading, other.reading)


def _is_part(one: Mention, other: Mention) -> bool:
    """An item that is a finding of its own, and also what makes the list around it one."""
    if len({(each.release, each.finding.component) for each in (one, other)}) > 1:
        return False
    shorter, longer = sorted((" ".join(each.finding.description.split()) for each in (one, other)), key=len)
    return len(shorter) >= _LEAST_PART and longer.endswith(f"- {shorter}")


def _is_paraphrase(one: Reading, other: Reading) -> bool:
    """Most words are shared, and the rest are not two things put into the same sentence."""
    fewer, more = sorted((set(one.words.split()), set(other.words.split())), key=len)
    names = sorted(({name.lower() for name in each.names} for each in (one, other)), key=len)
    return 3 * len(fewer & more) >= 2 * len(fewer) and len(more) > len(fewer) + 1 and names[0] <= names[1]


def _adds_little(one: Reading, other: Reading) -> bool:
    """The same sentence about the same names, with a word or two put in."""
    fewer, more = sorted((one.words.split(), other.words.split()), key=len)
    remaining = iter(more)
    is_in_order = all(word in remaining for word in fewer)
    is_inside = is_in_order and fewer[-1] == more[-1] and len(fewer) >= 5 and len(more) <= len(fewer) + 2
    return bool(one.names) and (one.names, one.effect) == (other.names, other.effect) and is_inside


def _repeats(
    entry: _Entry, told: Mention, change: ToldChange, installed: Version, ends: Sequence[Version]
) -> bool:
    """Whether `entry`, which agrees with `told`, is that change again and not a new one in the same words."""
    version = entry[0].release
    if version <= installed:
        return told.finding.id == entry[0].finding.id
    is_step = any(each.type == FindingType.MIGRATION and each.is_demanding for each in entry)
    if change.installed:
        if is_step or not _runs_already(entry, change.installed[-_MOST_CANDIDATES:]):
            return False
    elif not change.coming:
        return False  # It was installed, and then reverted.
    elif is_step and bisect_left(ends, version) != bisect_left(ends, change.coming[0].release):
        return False  # What users must do at an upgrade, they must do at each.
    return version.is_patch or change.series <= {version.series}


def _runs_already(entry: _Entry, installed: list[Mention]) -> bool:
    first = entry[0]
    # What a patch only deprecated, this release may remove.
    if not _demands(entry) <= _demands(installed):
        return False
    # "Remove deprecated flags" may well be said of two changes.
    is_vague = not first.reading.names and len(_words(first)) in (1, 2)
    return any(
        (told.finding.id == first.finding.id or (_agree(told, first) and _words(first) <= _words(told)))
        # A backport has a number of its own. Any other repeat is known only by its number.
        and (
            _share_number(told, first)
            or (not is_vague and told.release.is_patch and told.release.series != first.release.series)
        )
        for told in installed
    )


def _share_number(one: Mention, other: Mention) -> bool:
    return one.finding.pull_request is not None and one.finding.pull_request == other.finding.pull_request


def _words(mention: Mention) -> set[str]:
    return set(mention.reading.words.split())


def _demands(mentions: list[Mention]) -> set[FindingType]:
    return {mention.type for mention in mentions if mention.is_demanding}
