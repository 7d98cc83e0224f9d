"""Flags, feature gates, variables and environment, in the workloads that run the provider's controllers.

What a user changed is what a container has, less what the installed release's manifest gives it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from releasefeed.api.affected import Stock
from releasefeed.api.changes import ManifestChange, StockContainer
from releasefeed.api.installation import split_image
from releasefeed.api.model import Json
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.api.unvalidated import as_list, at
from releasefeed.api.versions import parse_version
from releasefeed.components.arguments import (
    Setting,
    arguments_of,
    as_text,
    flag_name,
    repeated_flags,
    same_value,
    settings_in,
)
from releasefeed.components.variables import variables_in, with_defaults
from releasefeed.components.workloads import image_name
from releasefeed.impact.examined import ExaminedObject
from releasefeed.impact.tally import Answer, Question
from releasefeed.manifests.placeholders import IN_MANIFESTS, UNKNOWN_VALUE
from releasefeed.schemas.match import Match, hit_if

# As a Flag's name, it stands for every argument that was added by hand.
ANY_FLAG = "*"
GATES = Setting(SubjectType.FLAG, "--feature-gates")

_ARGUMENT_BY_INDEX = re.compile(r"/(?:args|command)/\d+$")
_CONFIGURATION_FILE = Setting(SubjectType.FLAG, "--config")
# A name made only of these could be any project's.
_COMMON_NAME = re.compile(r"(?:(?:controller|manager|operator|webhook|server|kube|rbac|proxy|agent)s?-?)*")


class StockController:
    """One container of the install manifest."""

    def __init__(self, flavours: Sequence[StockContainer], others: Sequence[StockContainer]) -> None:
        """A release may ship a container in several flavours, of which a cluster runs one."""
        self._flavours = flavours
        self.stock = stock = flavours[0]
        self.lists = {flag for each in flavours for flag in repeated_flags(each.args)}
        siblings = [each for each in others if each.workload == stock.workload]
        self.is_main = stock is next((each for each in siblings if each.name == "manager"), siblings[0])
        self._other_containers = {each.name for each in siblings} - {stock.name}
        self._other_workloads = {each.workload for each in others} - {stock.workload}
        shared = any(each.image == stock.image and each.workload != stock.workload for each in others)
        self._has_own_image = self.is_main and not shared and not _COMMON_NAME.fullmatch(stock.image)
        self._has_own_name = not _COMMON_NAME.fullmatch(stock.workload)

    @cached_property
    def flavours(self) -> list[dict[Setting, str]]:
        return [
            settings_in(each.args, self.lists)
            | {Setting(SubjectType.ENVIRONMENT, name): each.env[name] for name in each.env}
            for each in self._flavours
        ]

    @cached_property
    def settings(self) -> dict[Setting, str]:
        return {setting: text for flavour in self.flavours for setting, text in flavour.items()}

    @property
    def words(self) -> list[str]:
        """A manifest of its workload holds one of these."""
        return [self.stock.workload, *([self.stock.image] if self._has_own_image else [])]

    def containers_in(self, workload: ExaminedObject) -> list[Json]:
        """Its container and any copies, if `workload` is its own: by name or, if renamed, by image."""
        stock, name = self.stock, workload.ref.name
        containers = _containers(workload.value) if workload.kind == stock.kind else []
        containers = [each for each in containers if as_text(each.get("name")) not in self._other_containers]
        same_image = [each for each in containers if image_name(as_text(each.get("image"))) == stock.image]
        if name == stock.workload and (self._has_own_name or workload.ref.namespace == stock.namespace):
            own = [each for each in containers if each.get("name") == stock.name or each in same_image]
            return own or containers[: self.is_main]
        return same_image if self._has_own_image and name not in self._other_workloads else []


class _Running:
    """A controller's container, as the user has it."""

    def __init__(self, controller: StockController, container: Json) -> None:
        arguments = arguments_of(container)
        self._settings = settings_in(arguments, controller.lists)
        lists = [container.get(key) or [] for key in ("command", "args", "env")]
        environment = [each for each in as_list(lists[2]) if isinstance(each, dict)]
        for each in environment:
            value = UNKNOWN_VALUE if each.get("valueFrom") else as_text(each.get("value"))
            self._settings[Setting(SubjectType.ENVIRONMENT, as_text(each.get("name")))] = value
        self._stock = min(controller.flavours, key=self._differences)
        # The types of which the container may have more than it shows.
        self._open: set[SubjectType] = set()
        added = (each.partition("=")[0] for each in arguments if each not in controller.stock.args)
        if not all(isinstance(each, list) for each in lists[:2]) or any(map(IN_MANIFESTS.is_one, added)):
            self._open |= {SubjectType.FLAG, SubjectType.FEATURE_GATE}
        if GATES in self._settings or _CONFIGURATION_FILE in self._settings:
            self._open.add(SubjectType.FEATURE_GATE)
        names = [each.get("name") for each in environment]
        if container.get("envFrom") or environment != lists[2] or any(map(IN_MANIFESTS.is_one, names)):
            self._open.add(SubjectType.ENVIRONMENT)

    def _differences(self, stock: dict[Setting, str]) -> int:
        return len(
            self._settings.items() ^ {(setting, with_defaults(text)) for setting, text in stock.items()}
        )

    def outcomes(self, subject: Subject, affects: Affects) -> Iterator[tuple[Match, str]]:
        if subject.type is SubjectType.KIND:
            yield Match.HIT, ""
        elif subject.name == ANY_FLAG:
            yield from ((Match.HIT, field) for field in self._added_by_hand())
        elif subject.type is SubjectType.VARIABLE:
            for setting in settings_with(self._stock, subject.name):
                yield self._outcome(setting, affects, None, None), field_of(setting)
        else:
            setting = setting_of(subject)
            yield self._outcome(setting, affects, subject.value, subject.to), field_of(setting)
            if setting.type is SubjectType.FEATURE_GATE and setting not in self._settings:
                yield from ((Match.UNSURE, field_of(each)) for each in self._naming(subject.name))

    def _naming(self, gate: str) -> Iterator[Setting]:
        """Some controllers take their gates from another flag, or from the environment."""
        for setting, running in self._settings.items():
            is_stock = same_value(running, with_defaults(self._stock.get(setting, "")))
            if not is_stock and gate in re.findall(r"\w+", running):
                yield setting

    def _outcome(self, setting: Setting, affects: Affects, value: str | None, new: str | None) -> Match:
        if affects is Affects.EITHER:
            return Match.HIT
        running, stock = self._settings.get(setting), self._stock.get(setting)
        if running is None:
            # A gate that nobody passes has the default in the code, which may be the value.
            unknown = setting.type in self._open or (value and setting.type is SubjectType.FEATURE_GATE)
            return Match.HIT if affects is Affects.UNSET else Match.UNSURE if unknown else Match.SAFE
        is_stock = stock is not None and same_value(running, with_defaults(stock))
        if affects is Affects.SET and value is None and stock is None:
            return Match.HIT
        if IN_MANIFESTS.is_one(running) and not (is_stock and value is None):
            return Match.UNSURE
        has_value = value is not None and any(
            same_value(each, value) for each in [running, *running.split(",")]
        )
        if affects is Affects.SET:
            outcome = hit_if(not is_stock if value is None else has_value)
        else:
            outcome = hit_if(has_value or (is_stock and not (new and same_value(running, new))))
        # A later argument would override it. A variable of the environment overrides those from elsewhere.
        overridable = setting.type in self._open and setting.type is not SubjectType.ENVIRONMENT
        return outcome or (Match.UNSURE if overridable else Match.SAFE)

    def _added_by_hand(self) -> Iterator[str]:
        for setting, running in self._settings.items():
            stock = self._stock.get(setting)
            is_stock = stock is not None and (variables_in(stock) or same_value(running, stock))
            if setting.type is SubjectType.FLAG and not is_stock:
                yield setting.name
            elif setting.type is SubjectType.FEATURE_GATE and not is_stock:
                yield f"{GATES.name}={setting.name}"


class ControllerMatcher:
    def __init__(self, stock: Stock) -> None:
        containers, self._later = stock.containers, stock.later
        flavours = defaultdict(list)
        for each in containers:
            flavours[each.kind, each.workload, each.name].append(each)
        self.controllers = [StockController(each, containers) for each in flavours.values()]
        self.asked: dict[StockController, list[tuple[Question, Subject]]] = {}
        self._seen: set[str] = set()

    @property
    def kinds(self) -> set[str]:
        return {each.stock.kind for each in self.asked}

    def add(self, question: Question, subject: Subject) -> None:
        tally = question.tally
        concerned = [each for each in self.controllers if subject.workload in (None, each.stock.workload)]
        if not concerned:
            workload = f"workload {subject.workload}" if subject.workload else "controller"
            tally.leave_unproved(f"the manifest that was compared holds no {workload}")
        elif subject.type is SubjectType.VARIABLE:
            concerned = [each for each in concerned if settings_with(each.settings, subject.name)]
            is_elsewhere = subject.workload is None and not tally.finding.basis.from_notes
            if not concerned or is_elsewhere or question.affects is Affects.EITHER:
                tally.leave_unproved(f"the controller does not show what {subject.name} is set to")
            if question.affects is Affects.EITHER:
                return
        elif question.affects is not Affects.SET:
            # A sidecar leaves out every flag, and that says nothing.
            given = [each for each in concerned if setting_of(subject) in each.settings]
            concerned = given or [each for each in concerned if each.is_main]
        for controller in concerned:
            self.asked.setdefault(controller, []).append((question, subject))

    def answers(self, workload: ExaminedObject) -> Iterator[Answer]:
        for controller, asked in self.asked.items():
            for container in controller.containers_in(workload):
                running = _Running(controller, container)
                for question, subject in asked:
                    outcomes = running.outcomes(subject, question.affects)
                    yield from (Answer(question, match, field) for match, field in outcomes if match)

    def answers_to_patch(self, patched: ExaminedObject, texts: Sequence[str]) -> Iterator[Answer]:
        """A patch applies to the next release too, so what it passes counts even if that is the default.

        `texts` are all of its strings.
        """
        passed, is_by_index = settings_in(texts), any(map(_ARGUMENT_BY_INDEX.search, texts))
        for controller, asked in self.asked.items():
            for question, subject in asked if controller.containers_in(patched) else ():
                if question.affects is not Affects.SET or subject.value is not None:
                    continue
                if (setting := setting_of(subject)) in passed:
                    yield Answer(question, Match.HIT, field_of(setting))
                elif is_by_index and question.tally.finding.change is ManifestChange.FLAG_REMOVED:
                    yield Answer(question, Match.UNSURE, "args")  # Those after it move up.

    def note(self, workload: ExaminedObject) -> None:
        """A container without an image is only part of a patch."""
        for each in self.controllers:
            for container in each.containers_in(workload) if each.is_main else ():
                image = as_text(container.get("image"))
                if image and parse_version(split_image(image)[1]) not in self._later:
                    self._seen.add(each.stock.workload)

    def unseen(self) -> Iterator[tuple[Question, StockContainer]]:
        for controller, asked in self.asked.items():
            if controller.stock.workload not in self._seen:
                yield from ((question, controller.stock) for question, _ in asked)


def setting_of(subject: Subject) -> Setting:
    return Setting(
        subject.type, flag_name(subject.name) if subject.type is SubjectType.FLAG else subject.name
    )


def settings_with(settings: dict[Setting, str], variable: str) -> list[Setting]:
    return [setting for setting, text in settings.items() if variable in variables_in(text)]


def field_of(setting: Setting) -> str:
    if setting.type is SubjectType.ENVIRONMENT:
        return f"env.{setting.name}"
    return GATES.name if setting.type is SubjectType.FEATURE_GATE else setting.name


def _containers(workload: Json) -> list[Json]:
    listed = as_list(at(workload, "spec", "template", "spec", "containers"))
    return [each for each in listed if isinstance(each, dict)]
