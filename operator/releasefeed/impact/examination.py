"""Each subject and resource goes to its matcher, and each object to the matchers that ask about it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import orjson

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.api.finding import Basis, Finding
from releasefeed.api.installation import OPERATOR_GROUP, OPERATOR_KINDS
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.impact.constraints import ConstraintTest
from releasefeed.impact.controllers import ControllerMatcher
from releasefeed.impact.examined import ExaminedObject, ObjectRef
from releasefeed.impact.fields import SubjectTest
from releasefeed.impact.kinds import ANY_VERSION, KindMatcher, VersionMatcher
from releasefeed.impact.mentions import KeyMatcher, MonitoringMatcher
from releasefeed.impact.providers import answers_for_provider
from releasefeed.impact.tally import Answer, Limits, Question, Tally
from releasefeed.manifests.paths import FieldPath

WORKLOAD_GROUP = "apps"
CRD_KIND = "CustomResourceDefinition"

GroupKind = tuple[str, str]

_ABOUT_A_VERSION = (
    ManifestChange.VERSION_REMOVED,
    ManifestChange.VERSION_UNSERVED,
    ManifestChange.VERSION_DEPRECATED,
)
_ABOUT_EVERY_OBJECT = (ManifestChange.CRD_REMOVED, ManifestChange.SCOPE_CHANGED, ManifestChange.STORAGE_MOVED)
# These hold for a value wherever it is written, so also in the template that an object is made from.
_ABOUT_A_VALUE = (
    ManifestChange.FIELD_REMOVED,
    ManifestChange.TYPE_CHANGED,
    ManifestChange.ENUM_NARROWED,
    ManifestChange.LIMIT_TIGHTENED,
    ManifestChange.PATTERN_CHANGED,
)
_IN_TEMPLATE: FieldPath = ("spec", "template")


class Examination:
    def __init__(self, findings: Sequence[Finding], stock: Stock) -> None:
        self.stock = stock
        self.tallies: list[Tally] = []
        self.kinds: dict[GroupKind, KindMatcher] = {}
        self.controllers = ControllerMatcher(stock)
        # These ask about objects of any kind.
        self.versions: list[VersionMatcher] = []
        self.keys: list[KeyMatcher] = []
        self.monitoring: list[MonitoringMatcher] = []
        self._own_kinds = set(stock.kinds)
        self._groups_of: dict[str, list[str]] = defaultdict(list)
        for group, kind in sorted(self._own_kinds):
            self._groups_of[kind].append(group)
        for finding in findings:
            if finding.subjects or not finding.basis.from_notes:
                self._add(Tally(finding))

    @property
    def about_objects(self) -> set[Tally]:
        """The findings that the provider's objects can settle."""
        anywhere = {each.question.tally for each in self.versions} | {
            each.question.tally for each in self.keys
        }
        return anywhere.union(*(each.tallies for each in self.kinds.values()))

    def judge(self, examined: ExaminedObject) -> None:
        if examined.group == WORKLOAD_GROUP:
            self.controllers.note(examined)
        self.record(examined.ref, self.answers(examined))

    def answers(self, examined: ExaminedObject) -> list[Answer]:
        asked = self.kinds.get((examined.group, examined.kind))
        found = asked.answers(examined) if asked else []
        if examined.group == WORKLOAD_GROUP:
            found += self.controllers.answers(examined)
        elif examined.group == OPERATOR_GROUP and examined.kind in OPERATOR_KINDS.values():
            found += answers_for_provider(self.controllers, examined)
        for matcher in self.versions:
            found += matcher.answers(examined)
        if self.keys or self.monitoring:
            text = orjson.dumps(examined.value).decode()
            for key in self.keys:
                found += key.answers(examined, text)
            for name in self.monitoring:
                found += name.answers(examined, text)
        return found

    def record(self, ref: ObjectRef, answers: Iterable[Answer]) -> None:
        for answer in answers:
            answer.question.tally.record(ref, answer)

    def judge_stored_versions(self, of: GroupKind, stored: Iterable[object], crd: ObjectRef) -> None:
        """The API server refuses a CRD that lacks one of them, even if the kind has no objects."""
        for matcher in self.kinds[of].versions if of in self.kinds else ():
            if matcher.is_withdrawn and matcher.version in stored:
                self.record(crd, [Answer(matcher.question, field="status.storedVersions")])

    def result(self, limits: Limits) -> dict[str, Affected]:
        return {tally.finding.id: tally.affected(limits) for tally in self.tallies}

    def _add(self, tally: Tally) -> None:
        finding = tally.finding
        self.tallies.append(tally)
        by_resources = finding.basis is Basis.SCHEMA and finding.change is not ManifestChange.VERSION_ADDED
        if finding.truncated or not (finding.resources if by_resources else finding.subjects):
            cause = "was cut for size" if finding.truncated else "names nothing to look up"
            tally.leave_unproved(f"the finding {cause}, so not all that it concerns was examined")
        if finding.change is ManifestChange.CRD_HANDED_OVER:
            tally.leave_unproved("the CRD must stay, whether or not it has objects")
        if by_resources:
            question, named = Question(tally), {each.kind for each in finding.resources}
            for resource in finding.resources:
                self._add_resource(question, resource, named)
        else:
            named = {each.kind or each.name for each in finding.subjects}
            for subject in finding.subjects:
                self._add_subject(Question(tally, subject), subject, named)

    def _add_resource(self, question: Question, resource: Resource, named: set[str]) -> None:
        tally, of = question.tally, (resource.group, resource.kind)
        asked, change = self._asked(of, tally), tally.finding.change
        if change in _ABOUT_A_VERSION:
            asked.versions.append(VersionMatcher(question, resource.group, resource.version))
        elif change in _ABOUT_EVERY_OBJECT or not resource.version:
            asked.every_object.append(question)
        else:
            asked.add_field(tally, resource.version, partial(ConstraintTest, question, resource))
            is_inherited = change in _ABOUT_A_VALUE and resource.field.startswith("spec.")
            if is_inherited and (template := self._template_of(of, tally, named)):
                test = partial(ConstraintTest, question, resource, _IN_TEMPLATE)
                template.add_field(tally, resource.version, test)

    def _add_subject(self, question: Question, subject: Subject, named: set[str]) -> None:
        match subject.type:
            case SubjectType.FLAG | SubjectType.FEATURE_GATE | SubjectType.VARIABLE | SubjectType.ENVIRONMENT:
                self.controllers.add(question, subject)
            case SubjectType.KIND if subject.group == WORKLOAD_GROUP and subject.workload:
                self.controllers.add(question, subject)
            case SubjectType.KIND:
                self._add_kind(question, subject, named)
            case SubjectType.FIELD:
                self._add_field(question, subject, named)
            case SubjectType.API_VERSION:
                self._add_version(question, subject)
            case SubjectType.ANNOTATION | SubjectType.LABEL:
                self._add_key(question, subject)
            case SubjectType.METRIC | SubjectType.CONDITION:
                self.monitoring.append(MonitoringMatcher(question, subject))
                question.tally.leave_unproved("queries and scripts elsewhere may use it too")

    def _add_kind(self, question: Question, subject: Subject, named: set[str]) -> None:
        if question.affects is Affects.UNSET:
            question.tally.leave_unproved(f"it concerns those who have no {subject.name}")
            return
        for of in self._resolved(question, subject.group, subject.kind or subject.name):
            self._asked(of, question.tally).every_object.append(question)
            from_notes = question.tally.finding.basis.from_notes
            if from_notes and (template := self._template_of(of, question.tally, named)):
                template.every_object.append(question)

    def _add_field(self, question: Question, subject: Subject, named: set[str]) -> None:
        tally, version = question.tally, subject.version or ANY_VERSION
        is_inherited = question.affects is Affects.SET and subject.name.startswith("spec.")
        for of in self._resolved(question, subject.group, subject.kind):
            self._asked(of, tally).add_field(tally, version, partial(SubjectTest, question, subject))
            if (
                is_inherited
                and tally.finding.basis.from_notes
                and (template := self._template_of(of, tally, named))
            ):
                template.add_field(tally, version, partial(SubjectTest, question, subject, _IN_TEMPLATE))

    def _add_version(self, question: Question, subject: Subject) -> None:
        group, _, version = subject.name.rpartition("/")
        group, version = subject.group or group, subject.version or version
        if question.affects is Affects.UNSET:
            question.tally.leave_unproved(f"it concerns those who do not use {subject.name}")
        elif subject.kind:
            for of in self._resolved(question, group, subject.kind):
                self._asked(of, question.tally).versions.append(VersionMatcher(question, of[0], version))
        else:
            self.versions += (
                VersionMatcher(question, each, version) for each in ([group] if group else self.stock.groups)
            )
            if group not in self.stock.groups:
                question.tally.leave_unproved(
                    f"{subject.name} is not a version of the provider's own API groups"
                )

    def _add_key(self, question: Question, subject: Subject) -> None:
        self.keys.append(KeyMatcher(question, subject))
        if subject.kind:
            for of in self._resolved(question, subject.group, subject.kind):
                self._asked(of, question.tally)
        elif question.affects is not Affects.SET:
            question.tally.leave_unproved(f"it is not known which objects should have {subject.name}")

    def _resolved(self, question: Question, group: str | None, kind: str | None) -> list[GroupKind]:
        """Only the provider's own kinds can be seen whole: a Node, say, may be in a workload cluster."""
        groups = [group] if group else self._groups_of.get(kind or "", [])
        if not kind or not groups or any(each not in self.stock.groups for each in groups):
            question.tally.leave_unproved(f"{kind or 'what holds it'} is not one of the provider's own kinds")
        return [(each, kind) for each in groups if kind]

    def _asked(self, of: GroupKind, tally: Tally) -> KindMatcher:
        if of not in self.kinds:
            self.kinds[of] = KindMatcher()
        self.kinds[of].tallies.add(tally)
        return self.kinds[of]

    def _template_of(self, of: GroupKind, tally: Tally, named: set[str]) -> KindMatcher | None:
        """The kind that Cluster API makes such objects from, unless the finding names it itself."""
        template = of[0], f"{of[1]}Template"
        return (
            self._asked(template, tally) if template in self._own_kinds and template[1] not in named else None
        )
