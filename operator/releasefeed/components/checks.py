"""The checks on two releases' components. A new check is a function, a row of `CHECKS` and its wording.

Additions that change nothing by default, new image tags and new names for the same workload are no change.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from releasefeed.api.changes import ManifestChange
from releasefeed.api.ids import digest
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.components.arguments import Setting, as_text, same_value
from releasefeed.components.model import Components, Service, Variable
from releasefeed.components.variables import variables_in, with_defaults
from releasefeed.components.workloads import (
    Container,
    Port,
    Workload,
    image_name,
    paired_containers,
    paired_workloads,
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
_IMAGE = re.compile(r"[\w.-]++(?::\d++)?(?:/[\w.-]++)++(?::[\w.-]++(?:@\w++:\w++)?|@\w++:\w++)")
_VERBOSITY = re.compile(r"--v|(?:--)?(?:zap-)?(?:log[-_]?level|verbosity)", re.IGNORECASE)
_LISTEN_ADDRESS = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|\$\(\w+\))?:([1-9]\d*)")
_FOR_PROBES = re.compile(r"health|probe|liveness|readiness|readyz", re.IGNORECASE)


class ComponentDifference(NamedTuple):
    change: ManifestChange
    subject: Subject
    # For people: what of the subject changed, where its name and values do not tell.
    detail: str = ""
    informational: bool = False
    # For the id: the same, without words.
    evidence: str = ""


class Sides:
    """Two releases' components, with each old workload and container beside its successor."""

    def __init__(self, old: Components, new: Components) -> None:
        self.old, self.new = old, new
        self.workloads = paired_workloads(old.workloads, new.workloads)
        self.kept_workloads = [(before, after) for before, after in self.workloads if after]
        self.containers = [pair for each in self.kept_workloads for pair in paired_containers(*each)]
        self.kept_containers = [(before, after) for before, after in self.containers if after]


def setting_removed(sides: Sides) -> Iterator[ComponentDifference]:
    for old, new in sides.kept_containers:
        for setting, value in old.settings.items():
            in_environment = setting.type is SubjectType.ENVIRONMENT
            if setting not in new.settings and not (in_environment and _describes_pod(old, setting.name)):
                subject = _subject(old, setting, Affects.EITHER if in_environment else Affects.SET)
                yield ComponentDifference(_REMOVED[setting.type], subject, _set_by(value))
        for source in old.env_from - new.env_from:
            subject = _subject(old, Setting(SubjectType.ENVIRONMENT, source), Affects.EITHER)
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
            if was is None or now is None or _same_but_for_version(was, now, old.tag, new.tag):
                continue
            subject = _subject(old, setting, Affects.UNSET).model_copy(update={"value": was, "to": now})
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
                subject = _subject(old, setting, Affects.UNSET).model_copy(update={"to": "true"})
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
        if was is not None and now is not None and not _same_but_for_version(was, now):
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
            yield ComponentDifference(change, _whoever_runs(old), detail, evidence=name)


def selector_changed(sides: Sides) -> Iterator[ComponentDifference]:
    for old, new in sides.kept_workloads:
        if (old.namespace, old.name) == (new.namespace, new.name) and old.selector != new.selector:
            detail = f"{old.name} now selects {as_text(new.selector.get('matchLabels') or new.selector)}."
            yield ComponentDifference(
                ManifestChange.SELECTOR_CHANGED, _whoever_runs(old), detail, evidence=digest(new.selector)
            )


def container_port_changed(sides: Sides) -> Iterator[ComponentDifference]:
    """A port that is gone or has another name. Only the kubelet uses those of probes."""
    for old, new in sides.kept_workloads:
        declared = {port for container in new.containers for port in container.ports}
        by_flag = {port for container in new.containers for port in _ports_in_flags(container)}
        numbers = {port.number for port in declared | by_flag}
        by_number = {port.number: port for port in (*sorted(by_flag), *sorted(declared))}
        offer = _instead({port for port in by_number.values() if not _FOR_PROBES.search(port.name)})
        for before, after in paired_containers(old, new):
            if after is None:
                continue
            lost = [port for port in before.ports if _is_lost(port, declared, numbers)]
            # While the flag stays, its new default tells the change.
            lost += [
                port
                for port in _ports_in_flags(before)
                if port.number not in numbers and Setting(SubjectType.FLAG, port.name) not in after.settings
            ]
            for port in (each for each in lost if not _FOR_PROBES.search(each.name)):
                detail = f"The pods lose port {_written(port)}{offer}."
                yield _port_changed(_whoever_runs(old), port, detail)
                if port.name.startswith("--"):
                    flag = _subject(before, Setting(SubjectType.FLAG, port.name), Affects.EITHER)
                    yield _port_changed(flag, port, detail)


def service_port_changed(sides: Sides) -> Iterator[ComponentDifference]:
    """Not one that went with the workload or container behind it."""
    by_name = {service.name: service for service in sides.new.services}
    by_ports = {frozenset(service.ports): service for service in sides.new.services}
    by_label: dict[tuple[str, str], list[tuple[Workload, Workload | None]]] = {}
    for pair in sides.workloads:
        for label, value in pair[0].pod_labels.items():
            by_label.setdefault((label, as_text(value)), []).append(pair)
    for service in sides.old.services:
        successor = by_name.get(service.name) or by_ports.get(frozenset(service.ports))
        ports = set(successor.ports if successor else ())
        candidates = min((by_label.get(label, []) for label in service.selector.items()), key=len, default=[])
        old, new = next((pair for pair in candidates if _selects(service, pair[0])), (None, None))
        numbers = {port.number for port in ports}
        for port, target in service.ports.items():
            if not _is_lost(port, ports, numbers) or (old and _went_with_container(target, old, new)):
                continue
            subject = Subject(type=SubjectType.KIND, name="Service", affects=Affects.EITHER)
            detail = f"The Service {service.name} loses port {_written(port)}{_instead(ports)}."
            yield _port_changed(_whoever_runs(old) if old else subject, port, detail)


CHECKS: tuple[Callable[[Sides], Iterator[ComponentDifference]], ...] = (
    setting_removed,
    default_changed,
    gate_added_on,
    variable_removed,
    variable_required,
    variable_default_changed,
    workload_removed,
    selector_changed,
    container_port_changed,
    service_port_changed,
)


def _subject(container: Container, setting: Setting, affects: Affects) -> Subject:
    return Subject(type=setting.type, name=setting.name, affects=affects, workload=container.stock.workload)


def _variable(
    name: str, affects: Affects, value: str | None = None, to: str | None = None, workload: str | None = None
) -> Subject:
    return Subject(
        type=SubjectType.VARIABLE, name=name, affects=affects, value=value, to=to, workload=workload
    )


def _whoever_runs(workload: Workload) -> Subject:
    return Subject(
        type=SubjectType.KIND,
        name=workload.kind,
        affects=Affects.EITHER,
        group="apps",
        workload=workload.name,
    )


def _default(written: str) -> str | None:
    """None if a variable in it must be set."""
    return None if None in variables_in(written).values() else with_defaults(written)


def _is_on(written: str) -> bool:
    return same_value(with_defaults(written), "true")


def _set_by(written: str) -> str:
    names = " and ".join(variables_in(written))
    return f"With clusterctl, it is set by {names}." if names else ""


def _same_but_for_version(was: str, now: str, old_tag: str = "", new_tag: str = "") -> bool:
    if _IMAGE.fullmatch(was) and _IMAGE.fullmatch(now):
        return image_name(was) == image_name(now)
    follows_tag = "." in old_tag and was.replace(old_tag.removeprefix("v"), new_tag.removeprefix("v")) == now
    return follows_tag or same_value(was, now)


def _describes_pod(container: Container, name: str) -> bool:
    if name in container.references:
        return name in container.downward
    value, stock = container.stock.env[name], container.stock
    own = (stock.namespace, stock.workload, container.tag, container.tag.removeprefix("v"))
    return bool(value) and (value in own or image_name(value) == stock.image)


def _places(variable: Variable) -> set[object]:
    return {*(setting for _, setting in variable.settings), *variable.fields}


def _port_changed(subject: Subject, port: Port, detail: str) -> ComponentDifference:
    return ComponentDifference(ManifestChange.PORT_CHANGED, subject, detail, evidence=":".join(port))


def _ports_in_flags(container: Container) -> Iterator[Port]:
    """Each is named after its flag."""
    for setting, written in container.settings.items():
        if setting.type is SubjectType.FLAG and (
            address := _LISTEN_ADDRESS.fullmatch(with_defaults(written))
        ):
            yield Port(address[1], setting.name)


def _is_lost(port: Port, ports: set[Port], numbers: set[str]) -> bool:
    """Monitors and network policies may refer to a port by its name."""
    return port not in ports if port.name else port.number not in numbers


def _selects(service: Service, workload: Workload) -> bool:
    return all(as_text(workload.pod_labels.get(label)) == value for label, value in service.selector.items())


def _went_with_container(target: str, old: Workload, new: Workload | None) -> bool:
    return new is None or any(
        after is None and any(target in port for port in before.ports)
        for before, after in paired_containers(old, new)
    )


def _written(port: Port) -> str:
    return f"{port.number} ({port.name})" if port.name else port.number


def _instead(ports: set[Port]) -> str:
    return f"; the new release has {', '.join(map(_written, sorted(ports)[:8]))}" if ports else ""
