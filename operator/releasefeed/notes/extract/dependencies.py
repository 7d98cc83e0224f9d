"""Dependency changes, from a table such as Go's `name: v1 → v2` or from "Bump X from 1 to 2"."""

import re
from functools import lru_cache

from releasefeed.api.release import Dependency, DependencyChange
from releasefeed.api.versions import parse_version
from releasefeed.notes.document.headings import Role

_VERSION = r"`?([vV]?\d[\w.+-]{0,100}(?<!\.)|[0-9a-f]{7,40})`?"
_ARROW = r"(?:→|-+>|=+>|➡\ufe0f?|\|)"
_TABLE_LINE = re.compile(
    rf"`?([\w@][^\s:`]{{0,200}}+)`?(?::| [|])? {_VERSION}(?: {_ARROW} {_VERSION})?(?: \*+new\*+| new)?"
)
_NAME = r"`?((?:(?!to |and |in )[\w@][\w@./-]{0,200}+ ){0,3}?[\w@][\w@./-]{0,200}+)`?"
_BUMP = re.compile(
    r"(bump|updat|upgrad|downgrad)(?:e|s|es|ed)?(?: up)?(?: the)?(?: version of| to| module"
    rf"| dependency)? (?!to ){_NAME}(?: (?:version|dependency|image|chart|module"
    rf"|library))?(?: from {_VERSION})?(?: to(?: version)?| (?=v\d)) ?{_VERSION}(?![\w`])",
    re.I,
)
_LONGEST_LINE = 300
_WITHOUT_A_MOVE = {Role.FEATURE: DependencyChange.ADDED, Role.REMOVED: DependencyChange.REMOVED}


def from_table(text: str, heading: Role | None) -> Dependency | None:
    """`heading` is the role of the sub-heading: Added, Changed or Removed."""
    return _from_table(text, heading) if len(text) <= _LONGEST_LINE else None


# A release repeats the lines of its prereleases, and the patches of every series take the same updates.
@lru_cache(maxsize=8192)
def _from_table(text: str, heading: Role | None) -> Dependency | None:
    match = _TABLE_LINE.fullmatch(text)
    if not match:
        return None
    name, first, second = match.groups()
    if second:
        return _dependency(name, first, second, _direction(first, second))
    change = _WITHOUT_A_MOVE.get(heading, DependencyChange.CHANGED) if heading else DependencyChange.CHANGED
    return (
        _dependency(name, first, "", change)
        if heading is Role.REMOVED
        else _dependency(name, "", first, change)
    )


def from_bump(text: str) -> Dependency | None:
    match = _BUMP.match(text)
    if not match or "." not in match[4]:
        return None
    verb, name, old, new = match.groups()
    stated = DependencyChange.DOWNGRADED if verb.lower() == "downgrad" else DependencyChange.UPGRADED
    return _dependency(name, old or "", new, _direction(old, new) if old else stated)


def combined(dependencies: list[Dependency]) -> list[Dependency]:
    """Each change once. Several upgrades of one name become one, from the lowest version to the highest."""
    found: dict[tuple[str, DependencyChange], Dependency] = {}
    for dependency in dependencies:
        key = (dependency.name, dependency.change)
        known = found.setdefault(key, dependency)
        if known is not dependency and dependency.change is DependencyChange.UPGRADED:
            lower = (
                dependency.from_ and _direction(dependency.from_, known.from_) is DependencyChange.UPGRADED
            )
            higher = _direction(known.to, dependency.to) is DependencyChange.UPGRADED
            old, new = dependency.from_ if lower else known.from_, dependency.to if higher else known.to
            found[key] = _dependency(known.name, old, new, known.change)
    return list(found.values())


def _dependency(name: str, old: str, new: str, change: DependencyChange) -> Dependency:
    return Dependency(name=name, from_=old, to=new, change=change)


@lru_cache(maxsize=8192)
def _direction(old: str, new: str) -> DependencyChange:
    before, after = parse_version(old), parse_version(new)
    if before is None or after is None or before == after:
        return DependencyChange.CHANGED
    return DependencyChange.UPGRADED if after > before else DependencyChange.DOWNGRADED
