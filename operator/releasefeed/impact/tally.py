"""What the findings ask, and the answers so far, wherever the objects come from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from releasefeed.api.affected import Affected, AffectedObject, FieldMove
from releasefeed.api.changes import ManifestChange
from releasefeed.api.finding import Finding
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.api.text import printable, shorten
from releasefeed.impact.examined import ObjectRef
from releasefeed.schemas.match import Match

_NAMED_MANAGERS = 20
_NAMED_REASONS = 3
_UNSURE = "some of the objects named cannot be judged exactly as the API server will; try them by hand"
_NEED_THE_WHOLE = (ManifestChange.FIELD_REQUIRED, ManifestChange.DEFAULT_CHANGED, ManifestChange.RULE_ADDED)


class Limits(NamedTuple):
    """How much of a finding's answer is named. None is all."""

    objects: int | None = None
    fields: int | None = None
    moves: int | None = None


@dataclass(eq=False)
class Question:
    """One subject of a finding, or for a change in the CRDs all its resources."""

    tally: "Tally"
    subject: Subject | None = None

    @property
    def affects(self) -> Affects:
        return (self.subject and self.subject.affects) or Affects.SET

    @property
    def needs_whole_object(self) -> bool:
        """Whether what an object leaves out can decide it."""
        return self.affects is not Affects.SET or self.tally.finding.change in _NEED_THE_WHOLE


class Answer(NamedTuple):
    """A matcher's answer about one object, unless it is certainly no."""

    question: Question
    match: Match = Match.HIT
    field: str = ""
    manager: str = ""


class Tally:
    def __init__(self, finding: Finding) -> None:
        self.finding = finding
        self._fields: dict[ObjectRef, set[str]] = defaultdict(set)
        self._managers: set[str] = set()
        self._answered: dict[Question, Match] = {}
        self._unproved: set[str] = set()
        self._forbidden = False

    def record(self, ref: ObjectRef, answer: Answer) -> None:
        self._fields[ref].add(answer.field)
        if answer.manager:
            self._managers.add(answer.manager)
        if answer.match is Match.UNSURE:
            self._unproved.add(_UNSURE)
        if self._answered.get(answer.question) is not Match.HIT:
            self._answered[answer.question] = answer.match

    def leave_unproved(self, reason: str, *, forbidden: bool = False) -> None:
        self._unproved.add(reason)
        self._forbidden |= forbidden

    def affected(self, limits: Limits) -> Affected:
        reasons = sorted(self._unproved)
        if len(reasons) > _NAMED_REASONS:
            reasons[_NAMED_REASONS:] = [f"and {len(reasons) - _NAMED_REASONS} more"]
        named_fields = cache(partial(_named, most=limits.fields, length=256))
        objects = [
            AffectedObject(
                kind=printable(ref.kind),
                namespace=printable(ref.namespace) or None,
                name=printable(ref.name),
                file=printable(ref.file) or None,
                line=ref.line or None,
                fields=named_fields(frozenset(self._fields[ref])),
            )
            for ref in sorted(self._fields)[: limits.objects]
        ]
        return Affected(
            count=len(self._fields),
            objects=objects,
            managers=_named(self._managers, _NAMED_MANAGERS, 128),
            moves=self._moves()[: limits.moves] or None,
            unproved=printable("; ".join(reasons)) or None,
            subjects=[each.subject for each in self._answered if each.subject],
            forbidden=self._forbidden,
        )

    def _moves(self) -> list[FieldMove]:
        if self.finding.change is not ManifestChange.VERSION_ADDED:
            return []
        hit = (each.subject for each, match in self._answered.items() if match is Match.HIT)
        moves = {
            (each.kind or "", each.name): each.to for each in hit if each and each.type is SubjectType.FIELD
        }
        return [FieldMove(kind=kind, from_=path, to=moves[kind, path]) for kind, path in sorted(moves)]


def leave_unproved(tallies: Iterable[Tally], reason: str, *, forbidden: bool = False) -> None:
    for tally in tallies:
        tally.leave_unproved(reason, forbidden=forbidden)


def _named(names: Iterable[str], most: int | None, length: int) -> list[str] | None:
    return [shorten(printable(name), length) for name in sorted(filter(None, names))[:most]] or None
