"""Dependency changes, from a table such as Go's `name: v1 → v2` or from "Bump X from 1 to 2"."""

import re
from functools import lru_cache

from releasefeed.api.release import Dependency, DependencyChange
from releasefeed.api.versions import parse_version
from releasefeed.notes.document.blocks import Block
from releasefeed.notes.document.headings import Role

# What notes call the dependencies whose versions a plan needs, in lower case.
CORE = ("sigs.k8s.io/cluster-api", "kubernetes-sigs/cluster-api", "cluster-api", "cluster api", "capi")
CERT_MANAGER = ("cert-manager", "certmanager", "cert manager")
_VERSION = r"`?([vV]?\d[\w.+-]{0,100}(?<!\.)|[0-9a-f]{7,40})`?"
_ARROW = r"(?:→|-+>|=+>|➡\ufe0f?|\|)"
_TABLE_LINE = re.compile(
    rf"`?([\w@][^\s:`]{{0,200}}+)`?(?::| [|])? {_VERSION}(?: {_ARROW} {_VERSION})?(?: \*+new\*+| new)?"
)
_NAME = r"`?((?:(?!to |and |in )[\w@][\w@./-]{0,200}+ ){0,3}?[\w@][\w@./-]{0,200}+)`?"
_BUMP = re.compile(
    r"(?i)(bump|updat|upgrad|downgrad)(?:e|s|es|ed)?(?: up)?(?: the)?(?: version of| to| module"
    rf"| dependency)? (?!to ){_NAME}(?: (?:version|dependency|image|chart|module"
    rf"|library))?(?: from {_VERSION})?(?: to(?: version)?| (?=v\d)) ?{_VERSION}(?![\w`])"
)


# A release repeats the lines of its prereleases, and the patches of every series take the same updates.
@lru_cache(maxsize=8192)
def from_table(text: str, heading: Role | None) -> Dependency | None:
    """`heading` is the role of the sub-heading: Added, Changed or Removed."""
    if not (match := _TABLE_LINE.fullmatch(text)):
        return None
    name, first, second = match.groups()
    if second:
        return Dependency(name=name, from_=first, to=second, change=_direction(first, second))
    if heading is Role.REMOVED:
        return Dependency(name=name, from_=first, change=DependencyChange.REMOVED)
    change = DependencyChange.ADDED if heading is Role.FEATURE else DependencyChange.CHANGED
    return Dependency(name=name, to=first, change=change)


def from_bump(block: Block) -> Dependency | None:
    match = _BUMP.match(block.text, block.label.length)
    if not match or "." not in match[4]:
        return None
    verb, name, old, new = match.groups()
    stated = DependencyChange.DOWNGRADED if verb.lower() == "downgrad" else DependencyChange.UPGRADED
    return Dependency(name=name, from_=old or "", to=new, change=_direction(old, new) if old else stated)


def combined(dependencies: list[Dependency]) -> list[Dependency]:
    """Each change once. Several upgrades of one name become one, from the lowest version to the highest."""
    found: dict[tuple[str, DependencyChange], Dependency] = {}
    up = DependencyChange.UPGRADED
    for move in dependencies:
        known = found.setdefault((move.name, move.change), move)
        if known is not move and move.change is up:
            old = move.from_ if _direction(move.from_, known.from_) is up else known.from_
            new = move.to if _direction(known.to, move.to) is up else known.to
            found[move.name, up] = Dependency(name=move.name, from_=old, to=new, change=up)
    return list(found.values())


def _direction(old: str, new: str) -> DependencyChange:
    before, after = parse_version(old), parse_version(new)
    if before is None or after is None or before.sort_key == after.sort_key:
        return DependencyChange.CHANGED
    return DependencyChange.UPGRADED if after.sort_key > before.sort_key else DependencyChange.DOWNGRADED
