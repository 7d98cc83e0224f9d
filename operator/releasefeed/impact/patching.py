"""Applies patches to the objects that they select, and reports what they add on the object that holds them.

Patches may be conditional, so each is judged alone, and then all of them together.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from releasefeed.api.limits import NESTING_LEVELS
from releasefeed.api.model import Json
from releasefeed.impact.embedded import EmbeddedObjects
from releasefeed.impact.examination import WORKLOAD_GROUP, Examination
from releasefeed.impact.examined import ExaminedObject, ObjectRef
from releasefeed.impact.fields import FieldTest
from releasefeed.impact.tally import Answer, Tally, leave_unproved
from releasefeed.manifests.placeholders import FROM_PATCHES, IN_MANIFESTS, UNKNOWN_VALUE
from releasefeed.schemas.structure import canonical

# Every patch may select every object, so these bound the work.
_MOST_SELECTIONS = 5_000_000
_MOST_APPLICATIONS = 50_000


class Patch(NamedTuple):
    # JSON patch operations, or a part of an object to merge in.
    content: list[Any] | Json
    targets: Sequence[ExaminedObject]


class _UnreadablePatchError(Exception):
    pass


class PatchJudge:
    def __init__(self, examination: Examination, embedded: EmbeddedObjects) -> None:
        self.examination, self._embedded = examination, embedded
        self._unpatched: dict[tuple[ObjectRef, str], Counter[Answer]] = {}
        self._judged: set[tuple[ObjectRef, ObjectRef, str, bytes]] = set()
        self._selections = 0

    def can_afford(self, selections: int) -> bool:
        self._selections += selections
        if self._selections <= _MOST_SELECTIONS and len(self._judged) <= _MOST_APPLICATIONS:
            return True
        leave_unproved(self.examination.tallies, "there are too many patches to follow; render them first")
        return False

    def judge(self, holder: ObjectRef, patches: Iterable[Patch]) -> None:
        by_target: dict[tuple[ObjectRef, str], tuple[ExaminedObject, list[Any]]] = {}
        for patch in patches:
            for target in patch.targets:
                by_target.setdefault((target.ref, target.version), (target, []))[1].append(patch.content)
        for target, contents in by_target.values():
            for applied in [*([each] for each in contents), contents]:
                if not self.can_afford(1):
                    return
                if (key := (holder, target.ref, target.version, canonical(applied))) not in self._judged:
                    self._judged.add(key)
                    self._judge(holder, target, applied)

    def judge_alone(self, holder: ObjectRef, content: list[Any] | Json, target: ExaminedObject) -> None:
        """For a patch whose target was not seen: what it writes can be judged, but not what that lands in."""
        if not (patched := self._patched(holder, target, [content])):
            return
        answers = [each for each in self._answers(patched) if not each.question.needs_whole_object]
        self.examination.record(holder, dict.fromkeys([*answers, *self._passed_by(content, patched)]))
        if asked := self.examination.kinds.get((target.group, target.kind)):
            written = list(_written_paths(content))
            unsettled = {
                test.question.tally
                for test in asked.tests_of(target.version)
                if any(_needs_target(test, path) for path in written)
            }
            leave_unproved(unsettled, f"{holder.described} patches a {target.kind} that was not seen")

    def leave_unproved(self, holder: ObjectRef, kinds: set[str] | None, problem: str) -> None:
        """For the findings about what objects of these kinds set. None is any kind."""
        examination = self.examination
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
                self._unpatched[key] = self._answers(target)
            added = self._answers(patched) - self._unpatched[key]
            self.examination.record(holder, dict.fromkeys([*added, *self._passed_by(contents, patched)]))

    def _passed_by(self, content: Any, patched: ExaminedObject) -> Iterator[Answer]:
        if patched.group == WORKLOAD_GROUP:
            yield from self.examination.controllers.answers_to_patch(patched, list(_texts_in(content)))

    def _answers(self, examined: ExaminedObject) -> Counter[Answer]:
        return Counter(self.examination.answers(examined) + self._embedded.contents_of(examined).answers)

    def _patched(
        self, holder: ObjectRef, target: ExaminedObject, patches: list[Any]
    ) -> ExaminedObject | None:
        value = target.value
        try:
            for patch in patches:
                if isinstance(patch, dict):
                    value = _merged(value, patch, by_name=target.group == WORKLOAD_GROUP)
                else:
                    value = reduce(_operated, patch, value)
        except _UnreadablePatchError:
            self.leave_unproved(holder, {target.kind}, "has a patch that cannot be followed; render it first")
            return None
        if value.get("apiVersion") != target.value.get("apiVersion"):
            target = target._replace(version=str(value.get("apiVersion")).rpartition("/")[2], live=False)
        return target._replace(value=value, placeholders=target.placeholders or FROM_PATCHES)


def absent_target(group: str, version: str, kind: str, name: str = "") -> ExaminedObject:
    return ExaminedObject({}, group, version, kind, ObjectRef("", 0, kind, "", name, group))


def by_kind(objects: Iterable[ExaminedObject]) -> dict[str, list[ExaminedObject]]:
    found = defaultdict(list)
    for each in objects:
        found[each.kind].append(each)
    return dict(found)


def _texts_in(value: Any) -> Iterator[str]:
    """Less those of an operation that only tests."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) or (isinstance(value, dict) and value.get("op") != "test"):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _written_paths(content: Any) -> Iterator[list[str]]:
    if isinstance(content, list):
        changes = (each for each in content if each["op"] != "test")
        yield from (_steps(each[key]) for each in changes for key in ("path", "from") if each.get(key))
        return
    for key, item in content.items():
        yield from (
            [key, *rest] for rest in (_written_paths(item) if item and isinstance(item, dict) else [[]])
        )


def _needs_target(test: FieldTest, written: list[str]) -> bool:
    """Whether the test looks at more than the value written, and at some of it."""
    is_whole = test.question.needs_whole_object
    # A field that is left out is missed from the object that should hold it.
    path = test.path[:-1] if is_whole and test.start != test.path else test.path
    overlaps = all(isinstance(step, int) or step == each for step, each in zip(path, written, strict=False))
    return overlaps and (is_whole or len(path) < len(written))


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
    source = _steps(operation["from"]) if operation.get("from") else None
    if source and verb == "move":
        document = _written(document, source, "remove", None)
    value = UNKNOWN_VALUE if verb in ("copy", "move") else operation.get("value")
    return _written(document, _steps(operation.get("path")), verb, value)


def _steps(pointer: Any) -> list[str]:
    """Whatever would replace the whole object, or its kind, is past following."""
    steps = pointer.removeprefix("/").split("/") if isinstance(pointer, str) else [""]
    if steps[0] in ("", "kind") or len(steps) > NESTING_LEVELS or IN_MANIFESTS.is_one(pointer):
        raise _UnreadablePatchError
    return [step.replace("~1", "/").replace("~0", "~") for step in steps]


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
