"""Finds what the names in a hop's notes stand for, in the CRDs and components of the hop's two ends.

That tells a field from a Go identifier better than any wording does. Case does not count, since notes
often spell a field as its Go struct does.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from releasefeed.api.changes import StockContainer
from releasefeed.api.subjects import Fate, Referent, ResolvedName, SubjectType
from releasefeed.components.arguments import settings_in
from releasefeed.components.variables import variables_in
from releasefeed.manifests.paths import ITEMS, VALUES, FieldPath, write_path

# The result is stored in a ProviderRelease. What is cut can only keep more findings open.
_MOST_NAMES = 1500
_MOST_REFERENTS = 800
_SUBSCRIPT = re.compile(r"\[[^\[\]]*\]")
_WORD_START = re.compile(r"(?<=[a-z0-9])[A-Z]")
_GONE = (Fate.REMOVED, Fate.OLD_VERSION_ONLY)
_NEW = (Fate.ADDED, Fate.NEW_VERSION_ONLY)


class _Meaning(NamedTuple):
    """A `Referent`, cheap enough to make for each of the thousands of fields that are called `name`."""

    type: SubjectType
    name: str
    fate: Fate
    group: str = ""
    version: str = ""
    kind: str = ""
    value: str = ""


class _Match(NamedTuple):
    name: str
    path: FieldPath
    value: str = ""
    # The name is only the first words of the field's, as in "revisionHistory" for revisionHistoryLimit.
    is_abridged: bool = False


class NameResolver:
    def __init__(self, names: Collection[str]) -> None:
        self._meanings: dict[str, set[_Meaning]] = {name: set() for name in sorted(names)[:_MOST_NAMES]}
        self._abridged: dict[str, set[_Meaning]] = defaultdict(set)
        self._by_spelling: dict[str, list[str]] = defaultdict(list)
        self._by_last_step: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for name in self._meanings:
            self._by_spelling[name.lower()].append(name)
            if steps := _steps_of(name):
                self._by_last_step[steps[-1]].append((name, steps))

    def add_crd(self, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None) -> None:
        """The `spec` of one CRD in each release that has it."""
        spec = old or new
        if not (spec and self._meanings):
            return
        group, kind = spec["group"], spec["names"]["kind"]
        fate, initials = _fate(old is not None, new is not None), "".join(filter(str.isupper, kind))
        self._add(_Meaning(SubjectType.KIND, kind, fate, group, kind=kind), kind, f"{kind}s", initials)
        before = self._matches_by_version(old)
        after = before if new is old else self._matches_by_version(new)
        added = [version for version in after if old and version not in before]
        listed = [[version["name"] for version in each["versions"]] if each else [] for each in (old, new)]
        for version in {*listed[0], *after}:
            stays = version in after or (version in listed[1] and version not in before)
            fate = Fate.NEW_VERSION_ONLY if version in added else _fate(version in listed[0], stays)
            meaning = _Meaning(SubjectType.API_VERSION, f"{group}/{version}", fate, group, version, kind)
            self._add(meaning, version, meaning.name)
        for version, match, fate in _field_fates(before, after, added):
            path = write_path(match.path)
            meaning = _Meaning(SubjectType.FIELD, path, fate, group, version, kind, match.value)
            (self._abridged if match.is_abridged else self._meanings)[match.name].add(meaning)

    def add_containers(self, old: Sequence[StockContainer], new: Sequence[StockContainer]) -> None:
        """Every container of each release."""
        before, after = set(_settings(old)), set(_settings(new))
        for type_, name in before | after:
            fate = _fate((type_, name) in before, (type_, name) in after)
            self._add(_Meaning(type_, name, fate), name)

    def resolved(self) -> list[ResolvedName]:
        """A name with no referents is in neither release. One that is left out was not looked for."""
        meanings = {name: self._meanings_of(name) for name in self._meanings}
        room, result = _MOST_REFERENTS, []
        for name in sorted(meanings, key=lambda name: len(meanings[name])):
            room -= len(kept := meanings[name])
            if room < 0:
                kept = list({meaning.fate: meaning for meaning in kept}.values())
            referents = [Referent(**{key: part for key, part in m._asdict().items() if part}) for m in kept]
            is_cut = len(kept) < len(meanings[name])
            result.append(ResolvedName(name=name, referents=referents, truncated=is_cut or None))
        return sorted(result, key=lambda each: each.name)

    def _meanings_of(self, name: str) -> list[_Meaning]:
        found = sorted(self._meanings[name] or {each for each in self._abridged[name] if each.fate in _GONE})
        if name[:1].isupper() and any(each.type is SubjectType.KIND for each in found):
            found = [each for each in found if each.type is not SubjectType.FIELD]
        # Nobody sets what is new, so one example will do.
        new = {(each.type, each.fate): each for each in found if each.fate in _NEW}
        return [*(each for each in found if each.fate not in _NEW), *new.values()]

    def _add(self, meaning: _Meaning, *spellings: str) -> None:
        for spelling in spellings:
            for name in self._by_spelling.get(spelling.lower(), ()):
                if name.isupper() or not spelling.isupper():
                    self._meanings[name].add(meaning)

    def _matches_by_version(self, spec: Mapping[str, Any] | None) -> dict[str, set[_Match]]:
        served = [version for version in (spec["versions"] if spec else ()) if version.get("served", True)]
        schemas = {each["name"]: (each.get("schema") or {}).get("openAPIV3Schema") for each in served}
        return {version: set(self._matches(schema)) for version, schema in schemas.items()}

    def _matches(self, root: Any) -> Iterator[_Match]:
        waiting: list[tuple[FieldPath, Any]] = [((), root)]
        while waiting:
            path, schema = waiting.pop()
            if not isinstance(schema, dict):
                continue
            for value in schema.get("enum") or ():
                if isinstance(value, str) and value in self._meanings:
                    yield _Match(value, path, value)
            if "items" in schema:
                waiting.append(((*path, ITEMS), schema["items"]))
            if "additionalProperties" in schema:
                waiting.append(((*path, VALUES), schema["additionalProperties"]))
            for key, child in (schema.get("properties") or {}).items():
                waiting.append((inner := (*path, str(key)), child))
                for spelling in _spellings(str(key)):
                    for name, steps in self._by_last_step.get(spelling, ()):
                        parents = [step.lower() for step in path if isinstance(step, str)]
                        if [*parents, spelling][-len(steps) :] == steps:
                            yield _Match(name, inner, is_abridged=len(spelling) < len(str(key)))


def _field_fates(
    before: Mapping[str, set[_Match]], after: Mapping[str, set[_Match]], added: Sequence[str]
) -> Iterator[tuple[str, _Match, Fate]]:
    anywhere_after = set().union(*after.values())
    for version, matches in before.items():
        for match in matches:
            if match not in after.get(version, anywhere_after):
                yield version, match, Fate.REMOVED
            elif any(match not in after[each] for each in added):
                yield version, match, Fate.OLD_VERSION_ONLY
            else:
                yield version, match, Fate.KEPT
    anywhere_before = set().union(*before.values())
    for version, matches in after.items():
        for match in matches - anywhere_before:
            yield version, match, Fate.NEW_VERSION_ONLY if version in added else Fate.ADDED


def _fate(before: bool, after: bool) -> Fate:
    return Fate.KEPT if before and after else Fate.REMOVED if before else Fate.ADDED


def _steps_of(name: str) -> list[str]:
    """The end of a path. A type or a kind in front, as in `MD.Spec.Paused`, is no part of it."""
    steps = [step for step in _SUBSCRIPT.sub("", name).split(".") if step not in ("", "*")]
    if len(steps) > 1 and steps[0][0].isupper() and steps[0] not in ("Spec", "Status"):
        del steps[0]
    return [step.lower() for step in steps]


@lru_cache(maxsize=8192)
def _spellings(field: str) -> tuple[str, ...]:
    """Its name, and its name less the last word where two are left."""
    starts = [match.start() for match in _WORD_START.finditer(field)]
    return (field.lower(), field[: starts[-1]].lower()) if len(starts) > 1 else (field.lower(),)


def _settings(containers: Sequence[StockContainer]) -> Iterator[tuple[SubjectType, str]]:
    for container in containers:
        yield from settings_in(container.args)
        yield from ((SubjectType.ENVIRONMENT, name) for name in container.env)
        text = " ".join([*container.args, *container.env.values()])
        yield from ((SubjectType.VARIABLE, name) for name in variables_in(text))
