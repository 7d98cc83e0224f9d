"""What is kept of an install manifest outside its CRDs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from releasefeed.api.changes import StockContainer
from releasefeed.api.model import Json
from releasefeed.components.arguments import Setting, as_text
from releasefeed.components.variables import variables_in, with_defaults
from releasefeed.components.workloads import WORKLOAD_KINDS, Port, Workload, input_name, port_of

_PROVIDER_LABEL = "cluster.x-k8s.io/provider"
_READING_VERBS = {"get", "list", "watch", "*"}


class ObjectKey(NamedTuple):
    kind: str
    namespace: str
    name: str


@dataclass
class Variable:
    # None if it must be set.
    default: str | None
    # The containers' settings that it fills in, each with its workload's name.
    settings: set[tuple[str, Setting]] = field(default_factory=set)
    # Where else it stands: an object's kind, and the nearest key.
    fields: set[tuple[str, str]] = field(default_factory=set)


@dataclass(frozen=True)
class Service:
    name: str
    selector: dict[str, str]
    # Each port, with the number or name of the container's port behind it.
    ports: dict[Port, str]


class Components:
    def __init__(self) -> None:
        # A release may ship one workload in several flavours, of which a cluster runs one.
        self._workloads: dict[ObjectKey, list[Workload]] = {}
        self._services: dict[ObjectKey, Service] = {}
        self.variables: dict[str, Variable] = {}
        self.config_maps: dict[str, Json] = {}
        # The kind and name of each Secret and ConfigMap that it ships, or has cert-manager make.
        self.provided: set[tuple[str, str]] = set()
        # The API groups and resources that a role may read.
        self.readable: set[tuple[str, str]] = set()
        # Objects that are malformed, or only patch another.
        self.incomplete: list[ObjectKey] = []

    @property
    def workloads(self) -> list[Workload]:
        return [workload for flavours in self._workloads.values() for workload in flavours]

    @property
    def services(self) -> list[Service]:
        return list(self._services.values())

    @property
    def containers(self) -> list[StockContainer]:
        return [container.stock for workload in self.workloads for container in workload.containers]

    def add(self, manifest: Json, *, has_variables: bool) -> None:
        """`manifest` has its variables as they were written."""
        metadata = manifest["metadata"] if isinstance(manifest.get("metadata"), dict) else {}
        key = ObjectKey(
            *map(as_text, (manifest.get("kind"), metadata.get("namespace"), metadata.get("name")))
        )
        group = as_text(manifest.get("apiVersion")).rpartition("/")[0]
        try:
            if key.kind in WORKLOAD_KINDS and group in ("apps", "extensions"):
                self._add_workload(key, manifest)
                return
            if key.kind == "Service" and not group:
                self._services[key] = _service(key.name, manifest["spec"])
            elif key.kind in ("Secret", "ConfigMap"):
                self.provided.add((key.kind, input_name(key.name)))
                if key.kind == "ConfigMap":
                    self.config_maps[input_name(key.name)] = dict(manifest.get("data") or {})
            elif (group, key.kind) == ("cert-manager.io", "Certificate"):
                self.provided.add(("Secret", input_name(as_text(manifest["spec"].get("secretName")))))
            elif key.kind in ("Role", "ClusterRole"):
                self.readable.update(_readable(manifest.get("rules") or []))
            # Unless clusterctl installs it, a ConfigMap's `${NAME}` belongs to a script or a dashboard.
            if has_variables and (
                key.kind != "ConfigMap" or _PROVIDER_LABEL in (metadata.get("labels") or ())
            ):
                self._add_fields(key.kind, manifest)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError):
            self.incomplete.append(key)

    def _add_workload(self, key: ObjectKey, manifest: Json) -> None:
        workload = Workload.of(manifest)
        if not workload.containers:
            raise ValueError
        flavours = self._workloads.setdefault(key, [])
        if flavours and (_is_patch(flavours[0]) or _is_patch(workload)):
            self.incomplete.append(key)
            if _is_patch(workload):
                return
            flavours.clear()
        if workload not in flavours[:1]:
            flavours.append(workload)
        for container in workload.containers:
            for setting, value in container.settings.items():
                for name, default in variables_in(value).items():
                    # A shell in the container fills in those of its own environment.
                    if name == setting.name or name not in container.stock.env:
                        self._variable(name, default).settings.add((workload.name, setting))
        self._add_fields(key.kind, manifest)

    def _add_fields(self, kind: str, manifest: Json) -> None:
        for key, text in _texts("", manifest):
            for name, default in variables_in(text).items():
                self._variable(name, default).fields.add((kind, key))

    def _variable(self, name: str, default: str | None) -> Variable:
        variable = self.variables.setdefault(name, Variable(default))
        if default is None:
            variable.default = None
        return variable


def _is_patch(workload: Workload) -> bool:
    return not all(container.stock.image for container in workload.containers)


def _service(name: str, spec: Json) -> Service:
    ports = {
        port_of(each, "port"): with_defaults(as_text(each.get("targetPort") or each["port"]))
        for each in spec.get("ports") or ()
    }
    return Service(name, {key: as_text(value) for key, value in (spec.get("selector") or {}).items()}, ports)


def _readable(rules: list[Json]) -> Iterator[tuple[str, str]]:
    for rule in rules:
        if _READING_VERBS.intersection(rule.get("verbs") or ()):
            # The bounds keep a rule's product of groups and resources small.
            groups, resources = (rule.get("apiGroups") or [])[:100], (rule.get("resources") or [])[:1000]
            yield from ((group, resource) for group in groups for resource in resources)


def _texts(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each string with its nearest key, but for a container's command line and environment."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(key, item)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield key, name
            is_setting = key == "containers" and name in ("args", "env")
            if not (is_setting or name == "command" or (key == "initContainers" and name == "args")):
                yield from _texts(name, item)
