"""What the findings ask about each kind, and the answers so far, wherever the objects come from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from releasefeed.api.affected import Affected, AffectedObject
from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.api.finding import Basis, Finding
from releasefeed.api.model import Json
from releasefeed.api.text import printable, shorten
from releasefeed.impact.fields import FieldMatcher
from releasefeed.schemas.match import Match

_NAMED_MANAGERS = 20
_NAMED_DOUBTS = 3
_ABOUT_A_VERSION = (
    ManifestChange.VERSION_REMOVED,
    ManifestChange.VERSION_UNSERVED,
    ManifestChange.VERSION_DEPRECATED,
)
_ABOUT_EVERY_OBJECT = (ManifestChange.CRD_REMOVED, ManifestChange.SCOPE_CHANGED, ManifestChange.STORAGE_MOVED)
_UNSURE = "some of the objects named cannot be judged exactly as the API server will; try them by hand"


class Hit(NamedTuple):
    file: str
    line: int
    kind: str
    namespace: str
    name: str
    group: str


@dataclass
class _Tally:
    hits: set[Hit] = field(default_factory=set)
    managers: set[str] = field(default_factory=set)
    doubts: set[str] = field(default_factory=set)

    def affected(self, most: int | None) -> Affected:
        doubts = sorted(self.doubts)
        if len(doubts) > _NAMED_DOUBTS:
            doubts[_NAMED_DOUBTS:] = [f"and {len(doubts) - _NAMED_DOUBTS} more"]
        objects = [
            AffectedObject(
                kind=hit.kind,
                namespace=printable(hit.namespace) or None,
                name=printable(hit.name),
                file=printable(hit.file) or None,
                line=hit.line or None,
            )
            for hit in sorted(self.hits)[:most]
        ]
        managers = [shorten(printable(name), 128) for name in sorted(self.managers)[:_NAMED_MANAGERS]]
        unproved = printable("; ".join(doubts)) or None
        return Affected(count=len(self.hits), objects=objects, managers=managers or None, unproved=unproved)


class Questions:
    """All that the findings ask about one kind, and where the answers go."""

    def __init__(self, tallies: dict[str, _Tally]) -> None:
        self._tallies = tallies
        self.judges: dict[str, FieldMatcher] = defaultdict(FieldMatcher)
        # By finding id: the versions whose fields it is about.
        self.field_versions: dict[str, set[str]] = defaultdict(set)
        self.about_version: list[tuple[str, ManifestChange, str]] = []
        self.about_every_object: dict[str, ManifestChange] = {}
        self.ids: set[str] = set()

    def add(self, finding: Finding, resource: Resource) -> None:
        self.ids.add(finding.id)
        if finding.change in _ABOUT_A_VERSION:
            self.about_version.append((finding.id, finding.change, resource.version))
        elif finding.change in _ABOUT_EVERY_OBJECT or not resource.version:
            self.about_every_object[finding.id] = finding.change
        else:
            self.judges[resource.version].add(finding.id, finding.change, resource)
            self.field_versions[finding.id].add(resource.version)

    def judge(self, subject: Json, hit: Hit, versions: Iterable[str], *, live: bool) -> None:
        for finding_id in self.about_every_object:
            self._tallies[finding_id].hits.add(hit)
        for version in versions:
            for finding_id, outcome in self.judges[version].outcomes(subject, live=live).items():
                self._tallies[finding_id].hits.add(hit)
                if outcome is Match.UNSURE:
                    self._tallies[finding_id].doubts.add(_UNSURE)


class Examination:
    def __init__(self, findings: Sequence[Finding]) -> None:
        self.tallies: dict[str, _Tally] = {}
        self.kinds: dict[tuple[str, str], Questions] = defaultdict(lambda: Questions(self.tallies))
        for finding in findings:
            if finding.basis is not Basis.SCHEMA:
                continue
            tally = self.tallies.setdefault(finding.id, _Tally())
            if finding.truncated or not finding.resources:
                tally.doubts.add("the finding was cut for size, so not all of its paths were examined")
            try:
                for resource in finding.resources:
                    self.kinds[resource.group, resource.kind].add(finding, resource)
            except ValueError:
                tally.doubts.add("the finding's constraint cannot be read")

    def doubt(self, reason: str, ids: Iterable[str] | None = None) -> None:
        for finding_id in self.tallies if ids is None else ids:
            self.tallies[finding_id].doubts.add(reason)

    def result(self, most: int | None) -> dict[str, Affected]:
        return {finding_id: tally.affected(most) for finding_id, tally in self.tallies.items()}
