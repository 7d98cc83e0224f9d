"""Which questions about fields hit an object.

The paths of all questions about one version of a kind form a tree, so an object is walked once, and only
where it has fields, however many hundred limits a release adds.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from releasefeed.api.changes import ManifestChange
from releasefeed.api.subjects import Affects, Subject
from releasefeed.components.arguments import as_text
from releasefeed.impact.examined import ExaminedObject, owned_at
from releasefeed.impact.tally import Answer, Question
from releasefeed.manifests.paths import ITEMS, VALUES, FieldPath, Step, read_path, write_path
from releasefeed.schemas.match import Match, hit_if


class FieldTest(Protocol):
    question: Question
    path: FieldPath
    # Where the value that `outcome` takes is found: at the path, or on the way to it.
    start: FieldPath

    def outcome(self, examined: ExaminedObject, value: Any) -> Match: ...


class FieldMatcher:
    def __init__(self, tests: Iterable[FieldTest] = (), path: FieldPath = ()) -> None:
        self._path = path
        self._tests: list[tuple[FieldTest, str]] = []
        self._below: dict[Step, FieldMatcher] = {}
        # The questions whose paths lead to or through here.
        self._questions: set[Question] = set()
        for test in tests:
            node = self
            for step in test.start:
                if step not in node._below:
                    node._below[step] = FieldMatcher(path=(*node._path, step))
                node = node._below[step]
                node._questions.add(test.question)
            node._tests.append((test, write_path(test.path)))

    def answers(self, examined: ExaminedObject) -> list[Answer]:
        found: list[Answer] = []
        self._visit(examined, examined.value, found)
        return found

    def _visit(self, examined: ExaminedObject, value: Any, found: list[Answer]) -> None:
        for test, field in self._tests:
            try:
                outcome = test.outcome(examined, value)
            # A schema that no API server would accept, such as one whose limit is not a number.
            except (TypeError, AttributeError, KeyError, ValueError, OverflowError):
                outcome = Match.UNSURE
            if outcome:
                found.append(Answer(test.question, outcome, field))
        below, placeholders = self._below, examined.placeholders
        if not below or value is None:
            return
        if isinstance(value, dict):
            every, may_hide = below.get(VALUES), ITEMS in below
            for name, item in value.items():
                if node := below.get(name):
                    node._visit(examined, item, found)
                elif placeholders and placeholders.search(name):
                    may_hide = True
                if every:
                    every._visit(examined, item, found)
        elif isinstance(value, list) and (every := below.get(ITEMS)):
            may_hide = len(below) > 1
            for item in value:
                every._visit(examined, item, found)
        else:
            may_hide = True
        if may_hide and placeholders:
            hidden = {
                each
                for step, node in below.items()
                if placeholders.hide(value, step)
                for each in node._questions
            }
            found += (Answer(question, Match.UNSURE, write_path(self._path)) for question in hidden)


class SubjectTest:
    """A subject of type Field: whether the object sets it, perhaps to one value, or leaves it out."""

    def __init__(self, question: Question, subject: Subject, prefix: FieldPath = ()) -> None:
        self.question, self._value = question, subject.value
        self.path = (*prefix, *read_path(subject.name))
        self.start = self.path if question.affects is Affects.SET else ()
        self._is_move = question.tally.finding.change is ManifestChange.VERSION_ADDED

    def outcome(self, examined: ExaminedObject, value: Any) -> Match:
        if self.question.affects is not Affects.SET:
            outcome = self._left_out(examined, value, self.path)
            return outcome or hit_if(examined.live and self._value is None and self._was_filled_in(examined))
        if self._is_move and examined.live and examined.writers():
            return hit_if(self._is_written_by_user(examined))
        return Match.SAFE if value is None else self._has_value(examined, value)

    def _has_value(self, examined: ExaminedObject, value: Any) -> Match:
        if self._value is None:
            return Match.HIT
        if examined.placeholders and examined.placeholders.held_in(value, deep=True):
            return Match.UNSURE
        # A list or a map has the value if one of its entries is it.
        entries = [*value, *value.values()] if isinstance(value, dict) else value
        entries = entries if isinstance(entries, list) else [entries]
        if any(as_text(entry).casefold() == self._value.casefold() for entry in [value, *entries]):
            return Match.HIT
        return Match.UNSURE if any(isinstance(entry, dict | list) for entry in entries) else Match.SAFE

    def _left_out(self, examined: ExaminedObject, value: Any, steps: FieldPath) -> Match:
        if value is None:
            # With no list there are no items, and so none that could leave it out.
            return hit_if(not any(isinstance(step, int) for step in steps))
        placeholders = examined.placeholders
        if placeholders and (placeholders.hide(value, steps[0]) if steps else placeholders.is_one(value)):
            return Match.UNSURE
        if steps:
            inner = children(value, steps[0])
            return max((self._left_out(examined, each, steps[1:]) for each in inner), default=Match.SAFE)
        if self._value is None and self.question.affects is Affects.UNSET:
            return hit_if(value in ("", [], {}))
        return self._has_value(examined, value)

    def _was_filled_in(self, examined: ExaminedObject) -> bool:
        """No field manager owns what a default put there."""
        writers, read_in = examined.writers(), f"{examined.group}/{examined.version}"
        if not writers or any(each.get("apiVersion") != read_in for each in writers):
            return False
        is_owned = any(True for each in writers for _ in owned_at(each, self.path))
        return not is_owned and not any(isinstance(step, int) for step in self.path)

    def _is_written_by_user(self, examined: ExaminedObject) -> bool:
        """A live object also has what defaults and controllers put there, which is nobody's to move."""
        written_in = f"{examined.group}/{examined.version}"
        writers = [each for each in examined.writers(users_only=True) if each.get("apiVersion") == written_in]
        return any(True for each in writers for _ in owned_at(each, self.path))


def children(value: Any, step: Step) -> Iterator[Any]:
    """What lies one step below `value`. A named field that is not there is None."""
    if isinstance(value, dict) and step != ITEMS:
        yield from value.values() if step == VALUES else [value.get(step)]
    elif isinstance(value, list) and step == ITEMS:
        yield from value
