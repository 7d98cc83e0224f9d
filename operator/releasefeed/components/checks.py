"""The checks on components. A new check is a function, a row of `CHECKS` and a text in `findings`.

Additions that change nothing by default, new image tags and new names for the same workload are no change.
"""

import re
from collections.abc import Callable, Iterator

from releasefeed.api.changes import ManifestChange
from releasefeed.api.ids import digest
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.components.arguments import Setting, as_text, same_value
from releasefeed.components.configuration import config_changed, config_required
from releasefeed.components.defaults import same_default
from releasefeed.components.difference import ComponentDifference, Sides, subject_of, whoever_runs
from releasefeed.components.model import Variable
from releasefeed.components.ports import container_port_changed, service_port_changed
from releasefeed.components.variables import variables_in, with_defaults
from releasefeed.components.workloads import (
    Container,
    image_name,
    paired_containers,
)

_REMOVED = {
    SubjectType.FLAG: ManifestChange.FLAG_REMOVED,
    SubjectType.FEATURE_GATE: ManifestChange.GATE_REMOVED,
    SubjectType.ENVIRONMENT: ManifestChange.ENVIRONMENT_REMOVED,
}
_DEFAULT_CHANGED = {
    SubjectType.FLAG: ManifestChange.FLAG_DEFAULT_CHANGED,
    SubjectType.FEATURE_GATE: ManifestChange.GATE_DEFAULT_CHANGED,
    SubjectType.ENVIRONMENT: ManifestChange.ENVIRONMENT_CHANGED,
}
_VERBOSITY = re.compile(r"--v|(?:--)?(?:zap-)?(?:log[-_]?level|verbosity)", re.IGNORECASE)


def setting_removed(sides: Sides) -> Iterator[ComponentDifference]:
    for old, new in sides.kept_containers:
        for setting, value in old.settings.items():
            in_environment = setting.type is SubjectType.ENVIRONMENT
            if setting not in new.settings and not (in_environment and _describes_pod(old, setting.name)):
                subject = subject_of(old, setting, Affects.EITHER if in_environment else Affects.SET)
                yield ComponentDifference(_REMOVED[setting.type], subject, _set_by(value))
        for source in old.env_from - new.env_from:
            subject = subject_of(old, Setting(SubjectType.ENVIRONMENT, source), Affects.EITHER)
            yield ComponentDifference(ManifestChange.ENVIRONMENT_REMOVED, subject)


def default_changed(sides: Sides) -> Iterator[ComponentDifference]:
    for old, new in sides.kept_containers:
        for setting, written in new.settings.items():
            if (
                setting not in old.settings
                or setting.name in old.references
                or setting.name in new.references
            ):
                continue
            was, now = _default(old.settings[setting]), _default(written)
            if was is None or now is None or same_default(setting.name, was, now, old.tag, new.tag):
                continue
            subject = subject_of(old, setting, Affects.UNSET).model_copy(update={"value": was, "to": now})
            only_logs = _VERBOSITY.fullmatch(setting.name) is not None
            yield ComponentDifference(_DEFAULT_CHANGED[setting.type], subject, _set_by(written), only_logs)


def gate_added_on(sides: Sides) -> Iterator[ComponentDifference]:
    """A gate that no container had on before."""
    already_on = {
        setting
        for workload in sides.old.workloads
        for container in workload.containers
        for setting, value in container.settings.items()
        if _is_on(value)
    }
    for old, new in sides.kept_containers:
        for setting, value in new.settings.items():
            is_new = setting not in old.settings and setting not in already_on
            if setting.type is SubjectType.FEATURE_GATE and is_new and _is_on(value):
                subject = subject_of(old, setting, Affects.UNSET).model_copy(update={"to": "true"})
                yield ComponentDifference(ManifestChange.GATE_DEFAULT_CHANGED, subject, _set_by(value))


def variable_removed(sides: Sides) -> Iterator[ComponentDifference]:
    """Not one that went with its flag, gate or container, which is a finding already."""
    kept = {(old.stock.workload, setting) for old, new in sides.kept_containers for setting in new.settings}
    added = {
        place: name
        for name, variable in sides.new.variables.items()
        if name not in sides.old.variables
        for place in _places(variable)
    }
    for name, variable in sides.old.variables.items():
        settings = variable.settings & kept
        if name in sides.new.variables or not (settings or variable.fields):
            continue
        successor = min((added[place] for place in _places(variable) if place in added), default=None)
        for workload in {workload for workload, _ in settings} or [None]:
            subject = _variable(name, Affects.SET, variable.default, successor, workload)
            yield ComponentDifference(ManifestChange.VARIABLE_REMOVED, subject)


def variable_required(sides: Sides) -> Iterator[ComponentDifference]:
    for name, variable in sides.new.variables.items():
        before = sides.old.variables.get(name)
        if variable.default is None and (before is None or before.default is not None):
            yield ComponentDifference(ManifestChange.VARIABLE_REQUIRED, _variable(name, Affects.EITHER))


def variable_default_changed(sides: Sides) -> Iterator[ComponentDifference]:
    """Outside the containers' settings, which `default_changed` covers."""
    for name, variable in sides.old.variables.items():
        after = sides.new.variables.get(name)
        if after is None or after.settings or all(key == "image" for _, key in after.fields):
            continue
        was, now = variable.default, after.default
        if was is not None and now is not None and not same_default(name, was, now):
            subject = _variable(name, Affects.UNSET, was, now)
            yield ComponentDifference(ManifestChange.VARIABLE_DEFAULT_CHANGED, subject)


def workload_removed(sides: Sides) -> Iterator[ComponentDifference]:
    remaining = {(workload.kind, workload.name) for workload in sides.new.workloads}
    for old, new in sides.workloads:
        lost = [] if (old.kind, old.name) in remaining else [(old.kind, old.name)]
        if new is not None:
            lost = [
                ("container", before.stock.name) for before, after in paired_containers(old, new) if not after
            ]
        for noun, name in lost:
            change, detail = ManifestChange.WORKLOAD_REMOVED, f"The {noun} {name}"
            yield ComponentDifference(change, whoever_runs(old), detail, evidence=name)


def workload_moved(sides: Sides) -> Iterator[ComponentDifference]:
    for old, new in sides.kept_workloads:
        if old.namespace and new.namespace and old.namespace != new.namespace:
            detail = f"It was {old.namespace}, and is now {new.namespace}."
            yield ComponentDifference(
                ManifestChange.WORKLOAD_MOVED, whoever_runs(old), detail, evidence=new.namespace
            )


def selector_changed(sides: Sides) -> Iterator[ComponentDifference]:
    for old, new in sides.kept_workloads:
        if (old.namespace, old.name) == (new.namespace, new.name) and old.selector != new.selector:
            detail = f"{old.name} now selects {as_text(new.selector.get('matchLabels') or new.selector)}."
            yield ComponentDifference(
                ManifestChange.SELECTOR_CHANGED, whoever_runs(old), detail, evidence=digest(new.selector)
            )


CHECKS: tuple[Callable[[Sides], Iterator[ComponentDifference]], ...] = (
    setting_removed,
    default_changed,
    gate_added_on,
    variable_removed,
    variable_required,
    variable_default_changed,
    workload_removed,
    workload_moved,
    selector_changed,
    config_changed,
    config_required,
    container_port_changed,
    service_port_changed,
)


def _variable(
    name: str, affects: Affects, value: str | None = None, to: str | None = None, workload: str | None = None
) -> Subject:
    return Subject(
        type=SubjectType.VARIABLE, name=name, affects=affects, value=value, to=to, workload=workload
    )


def _default(written: str) -> str | None:
    """None if a variable in it must be set."""
    return None if None in variables_in(written).values() else with_defaults(written)


def _is_on(written: str) -> bool:
    return same_value(with_defaults(written), "true")


def _set_by(written: str) -> str:
    names = " and ".join(variables_in(written))
    return f"With clusterctl, it is set by {names}." if names else ""


def _describes_pod(container: Container, name: str) -> bool:
    if name in container.references:
        return name in container.downward
    value, stock = container.stock.env[name], container.stock
    own = (stock.namespace, stock.workload, container.tag, container.tag.removeprefix("v"))
    return bool(value) and (value in own or image_name(value) == stock.image)


def _places(variable: Variable) -> set[object]:
    return {*(setting for _, setting in variable.settings), *variable.fields}
