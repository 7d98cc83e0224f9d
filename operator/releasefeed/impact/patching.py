"""Applies patches to the objects that they select, and reports what they add on the object that holds them.

Patches may be conditional, so each is judged alone, and then all of them together.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from releasefeed.api.model import Json
from releasefeed.impact.examination import WORKLOAD_GROUP, Examination
from releasefeed.impact.examined import ExaminedObject, ObjectRef
from releasefeed.impact.tally import Answer, Tally, leave_unproved
from releasefeed.manifests.placeholders import FROM_PATCHES, IN_MANIFESTS, UNKNOWN_VALUE
from releasefeed.schemas.structure import canonical

# Every patch may select every object, so this keeps the work linear.
_MOST_APPLICATIONS = 50_000


class Patch(NamedTuple):
    # JSON patch operations, or a part of an object to merge in.
    content: list[Any] | Json
    targets: Sequence[ExaminedObject]


class _UnreadablePatchError(Exception):
    pass


class PatchJudge:
    def __init__(self, examination: Examination) -> None:
        self._examination = examination
        self._unpatched: dict[tuple[ObjectRef, str], Counter[Answer]] = {}
        self._judged: set[tuple[ObjectRef, ObjectRef, str, bytes]] = set()
        self._applications = 0

    def concerns(self, group: str | None, kind: str) -> bool:
        """A group of None is any."""
        examination = self._examination
        if kind in examination.controllers.kinds or examination.keys or examination.versions:
            return True
        return any(kind == name and group in (None, each) for each, name in examination.kinds)

    def judge(self, holder: ObjectRef, patches: Iterable[Patch]) -> None:
        by_target: dict[tuple[ObjectRef, str], tuple[ExaminedObject, list[Any]]] = {}
        for patch in patches:
            for target in patch.targets:
                if (count := self._applications + 1) > _MOST_APPLICATIONS:
                    leave_unproved(self._examination.tallies, "there are too many patches; render them first")
                    return
                self._applications = count
                by_target.setdefault((target.ref, target.version), (target, []))[1].append(patch.content)
        for target, contents in by_target.values():
            for applied in [*([each] for each in contents), contents]:
                if (key := (holder, target.ref, target.version, canonical(applied))) not in self._judged:
                    self._judged.add(key)
                    self._judge(holder, target, applied)

    def judge_alone(self, holder: ObjectRef, content: list[Any] | Json, target: ExaminedObject) -> None:
        """For a patch whose target was not seen. What it sets can be hit, but nothing can be ruled out."""
        self.name_hits(holder, content, target)
        self.leave_unproved(holder, {target.kind}, f"patches a {target.kind} that was not seen")

    def name_hits(self, holder: ObjectRef, content: list[Any] | Json, target: ExaminedObject) -> None:
        if patched := self._patched(holder, target, [content]):
            answers = self._examination.answers(patched)
            self._examination.record(
                holder, (each for each in answers if not each.question.needs_whole_object)
            )

    def leave_unproved(self, holder: ObjectRef, kinds: set[str] | None, problem: str) -> None:
        """For the findings about what objects of these kinds set. None is any kind."""
        examination = self._examination
        tallies: set[Tally] = set()
        for (_, kind), asked in examination.kinds.items():
            if kinds is None or kind in kinds:
                tallies.update(asked.field_versions)
        for controller, questions in examination.controllers.asked.items():
            if kinds is None or controller.stock.kind in kinds:
                tallies.update(question.tally for question, _ in questions)
        if kinds is None or any(kind in kinds for _, kind in examination.stock.kinds):
            tallies.update(each.question.tally for each in examination.keys)
        leave_unproved(tallies, f"{holder.described} {problem}")

    def _judge(self, holder: ObjectRef, target: ExaminedObject, contents: list[Any]) -> None:
        if patched := self._patched(holder, target, contents):
            if (key := (target.ref, target.version)) not in self._unpatched:
                self._unpatched[key] = Counter(self._examination.answers(target))
            self._examination.record(
                holder, Counter(self._examination.answers(patched)) - self._unpatched[key]
            )

    def _patched(
        self, holder: ObjectRef, target: ExaminedObject, contents: list[Any]
    ) -> ExaminedObject | None:
        value, by_name = target.value, target.group == WORKLOAD_GROUP
        try:
            for each in contents:
                value = (
                    _merged(value, each, by_name)
                    if isinstance(each, dict)
                    else reduce(_operated, each, value)
                )
            if not isinstance(value, dict):
                raise _UnreadablePatchError
        except (_UnreadablePatchError, RecursionError):
            self.leave_unproved(holder, {target.kind}, "has a patch that cannot be followed; render it first")
            return None
        return target._replace(value=value, placeholders=target.placeholders or FROM_PATCHES)


def absent_target(group: str, version: str, kind: str, name: str = "") -> ExaminedObject:
    return ExaminedObject({}, group, version, kind, ObjectRef("", 0, kind, "", name, group))


def by_kind(objects: Iterable[ExaminedObject]) -> dict[str, list[ExaminedObject]]:
    found = defaultdict(list)
    for each in objects:
        found[each.kind].append(each)
    return dict(found)


def _merged(base: Any, patch: Any, by_name: bool) -> Any:
    """A merge patch. With `by_name`, lists of named things merge too, as a pod's containers do."""
    if isinstance(patch, dict):
        if patch.get("$patch") == "delete":
            return base
        merged = dict(base) if isinstance(base, dict) and patch.get("$patch") != "replace" else {}
        for key, item in patch.items():
            if item is None:
                merged.pop(key, None)
            elif key != "$patch":
                merged[key] = _merged(merged.get(key), item, by_name)
        return merged
    if by_name and _is_named(base) and _is_named(patch):
        items = {str(each["name"]): each for each in base}
        for each in patch:
            items[str(each["name"])] = _merged(items.get(str(each["name"])), each, by_name)
        return [each for each in items.values() if each]
    return patch


def _is_named(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) and "name" in each for each in value)


def _operated(document: Any, operation: Any) -> Any:
    """One operation of a JSON patch. Unlike a library's, it makes what is missing on the way."""
    if not isinstance(operation, dict):
        raise _UnreadablePatchError
    verb = operation.get("op")
    if verb == "test":
        return document
    if verb not in ("add", "replace", "remove", "copy", "move"):
        raise _UnreadablePatchError
    if verb == "move":
        document = _written(document, _steps(operation.get("from")), "remove", None)
    value = UNKNOWN_VALUE if verb in ("copy", "move") else operation.get("value")
    return _written(document, _steps(operation.get("path")), verb, value)


def _steps(pointer: Any) -> list[str]:
    if not isinstance(pointer, str) or IN_MANIFESTS.is_one(pointer):
        raise _UnreadablePatchError
    return [
        step.replace("~1", "/").replace("~0", "~") for step in pointer.removeprefix("/").split("/") if pointer
    ]


def _written(holder: Any, steps: list[str], verb: str, value: Any) -> Any:
    """A copy of `holder`, which shares all that is not on the way."""
    if not steps:
        return value
    if holder is None and verb == "remove":
        return None
    step, *rest = steps
    is_index = step == "-" or (step.isdecimal() and len(step) < 10)
    if isinstance(holder, list) or (is_index and not isinstance(holder, dict)):
        if not is_index:
            raise _UnreadablePatchError
        items = list(holder) if isinstance(holder, list) else []
        index = len(items) if step == "-" else min(int(step), len(items))
        if rest:
            items[index : index + 1] = [_written(next(iter(items[index:]), None), rest, verb, value)]
        else:
            end = index + 1 if verb in ("replace", "remove") else index
            items[index:end] = [] if verb == "remove" else [value]
        return items
    fields = dict(holder) if isinstance(holder, dict) else {}
    if verb == "remove" and (not rest or step not in fields):
        fields.pop(step, None)
    else:
        fields[step] = _written(fields.get(step), rest, verb, value)
    return fields
