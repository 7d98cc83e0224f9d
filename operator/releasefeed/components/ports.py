"""The checks on ports, which monitors, network policies and firewalls name by number or by name."""

import re
from collections.abc import Iterator

from releasefeed.api.changes import ManifestChange
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.components.arguments import Setting, as_text
from releasefeed.components.difference import ComponentDifference, Sides, subject_of, whoever_runs
from releasefeed.components.model import Service
from releasefeed.components.variables import with_defaults
from releasefeed.components.workloads import (
    Container,
    Port,
    Workload,
    paired_containers,
)

_LISTEN_ADDRESS = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|\$\(\w+\))?:([1-9]\d*)")
_FOR_PROBES = re.compile(r"health|probe|liveness|readiness|readyz", re.IGNORECASE)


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
                yield _port_changed(whoever_runs(old), port, detail)
                if port.name.startswith("--"):
                    flag = subject_of(before, Setting(SubjectType.FLAG, port.name), Affects.EITHER)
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
            yield _port_changed(whoever_runs(old) if old else subject, port, detail)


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
