"""What the findings ask about the objects of one kind: that they exist, their version and their fields."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from releasefeed.api.changes import ManifestChange
from releasefeed.api.finding import Basis
from releasefeed.api.text import shorten
from releasefeed.impact.examined import ExaminedObject, manager_of
from releasefeed.impact.fields import FieldMatcher, FieldTest
from releasefeed.impact.tally import Answer, Question, Tally
from releasefeed.schemas.api_versions import predates

ANY_VERSION = ""


class VersionMatcher:
    """The objects that are written in an API version."""

    def __init__(self, question: Question, group: str, version: str) -> None:
        self.question, self.group, self.version = question, group, version
        # Controllers move by themselves, with the release that adds a version.
        self._users_only = question.tally.finding.change is ManifestChange.VERSION_ADDED

    @property
    def is_withdrawn(self) -> bool:
        finding = self.question.tally.finding
        return finding.change in (ManifestChange.VERSION_REMOVED, ManifestChange.VERSION_UNSERVED)

    def answers(self, examined: ExaminedObject) -> Iterator[Answer]:
        if examined.group != self.group:
            return
        if not examined.live and examined.version == self.version:
            yield Answer(self.question, field="apiVersion")
        elif examined.live and "spec" in examined.value and not examined.writers():
            self.question.tally.leave_unproved(f"some objects of kind {examined.kind} have no managedFields")
        for writer in examined.writers(users_only=self._users_only):
            if writer.get("apiVersion") == f"{self.group}/{self.version}":
                yield Answer(self.question, field="metadata.managedFields", manager=manager_of(writer))


class KindMatcher:
    def __init__(self) -> None:
        self.tallies: set[Tally] = set()
        self.every_object: list[Question] = []
        self.versions: list[VersionMatcher] = []
        # The versions whose fields each finding is about.
        self.field_versions: dict[Tally, set[str]] = defaultdict(set)
        # Most kinds have no objects, so a version's tests are made when the first one comes.
        self._tests: dict[str, list[tuple[Tally, Callable[[], FieldTest]]]] = defaultdict(list)
        self._made: dict[str, list[FieldTest]] = {}
        self._fields: dict[str, FieldMatcher] = {}
        self._unjudged: dict[str, list[Tally]] = {}

    @property
    def changed_versions(self) -> set[str]:
        return set(self._tests) - {ANY_VERSION}

    def add_field(self, tally: Tally, version: str, make_test: Callable[[], FieldTest]) -> None:
        self._tests[version].append((tally, make_test))
        self.field_versions[tally].add(version)

    def answers(self, examined: ExaminedObject) -> list[Answer]:
        version = examined.version
        if version not in self._fields:
            self._fields[version] = FieldMatcher(self.tests_of(version))
        found = self._fields[version].answers(examined)
        found += map(Answer, self.every_object)
        for matcher in self.versions:
            found += matcher.answers(examined)
        if not examined.live:
            for tally in self._about_other_versions(version):
                written = f"{examined.kind} is written in {shorten(version, 63)}"
                tally.leave_unproved(f"{written}, and the change is in another version")
        return found

    def unserved(self, defined: Collection[str], served: Collection[str]) -> Iterator[tuple[Tally, str]]:
        """The findings that a cluster whose CRD has only these versions cannot answer yet."""
        for each in self.versions:
            # One that is older than all of these is not still to come, though a later CRD may list it again.
            is_past = each.is_withdrawn and all(predates(each.version, other) for other in defined)
            if each.version not in defined and not is_past:
                yield each.question.tally, each.version
        for tally, versions in self.field_versions.items():
            missing = versions - {*served, ANY_VERSION}
            # The notes mean one field, in whichever version. The CRDs may change each version differently.
            if missing == versions or tally.finding.basis is Basis.SCHEMA:
                yield from ((tally, version) for version in missing)

    def tests_of(self, version: str) -> list[FieldTest]:
        if version not in self._made:
            made = self._made[version] = []
            for tally, make_test in [*self._tests.get(version, ()), *self._tests.get(ANY_VERSION, ())]:
                try:
                    made.append(make_test())
                except ValueError:
                    tally.leave_unproved("the finding's constraint cannot be read")
        return self._made[version]

    def _about_other_versions(self, version: str) -> list[Tally]:
        if version not in self._unjudged:
            self._unjudged[version] = [
                tally
                for tally, versions in self.field_versions.items()
                if versions.isdisjoint((version, ANY_VERSION))
                and tally.finding.change is not ManifestChange.VERSION_ADDED
            ]
        return self._unjudged[version]
