"""The workloads of an install manifest, and which of two releases' are the same."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from releasefeed.api.changes import ImageTags, StockContainer
from releasefeed.api.installation import split_image
from releasefeed.api.model import Json
from releasefeed.api.subjects import SubjectType
from releasefeed.components.arguments import Setting, arguments_of, as_text, repeated_flags, settings_in
from releasefeed.components.variables import with_defaults

WORKLOAD_KINDS = ("Deployment", "DaemonSet", "StatefulSet")
_INPUT_KINDS = {
    **dict.fromkeys(("secret", "secretRef", "secretKeyRef"), "Secret"),
    **dict.fromkeys(("configMap", "configMapRef", "configMapKeyRef"), "ConfigMap"),
}
_MOST_IMAGES, _LONGEST_NAME = 50, 128

Item = TypeVar("Item")


class Port(NamedTuple):
    number: str
    name: str = ""


class PodInput(NamedTuple):
    """A Secret or ConfigMap that a pod reads, whole or by one key."""

    kind: str
    name: str
    key: str
    optional: bool


@dataclass(frozen=True)
class Container:
    stock: StockContainer
    tag: str
    ports: list[Port]
    # The environment variables that have a `valueFrom`, and those of them that only describe the pod.
    references: set[str]
    downward: set[str]
    # The Secrets and ConfigMaps that are taken in whole.
    env_from: set[str]

    @cached_property
    def settings(self) -> dict[Setting, str]:
        """Its flags, gates and environment as written. A flag that is repeated has all its values."""
        arguments = settings_in(self.stock.args, repeated_flags(self.stock.args))
        return arguments | {Setting(SubjectType.ENVIRONMENT, name): v for name, v in self.stock.env.items()}


@dataclass(frozen=True)
class Workload:
    kind: str
    namespace: str
    name: str
    selector: Json
    pod_labels: Json
    containers: list[Container]
    inputs: set[PodInput]

    @classmethod
    def of(cls, manifest: Json) -> "Workload":
        kind, metadata, spec = manifest["kind"], manifest["metadata"], manifest["spec"]
        namespace, name = (with_defaults(as_text(metadata.get(key))) for key in ("namespace", "name"))
        template = spec["template"]
        containers = [_container(each, kind, namespace, name) for each in template["spec"]["containers"]]
        labels = dict((template.get("metadata") or {}).get("labels") or {})
        return cls(
            kind,
            namespace,
            name,
            dict(spec.get("selector") or {}),
            labels,
            containers,
            set(_inputs(template["spec"])),
        )


def image_name(reference: str) -> str:
    """`manager`, for `registry:5000/team/manager:v1@sha256:...`."""
    return split_image(reference)[0]


def image_tags(old: Sequence[Workload], new: Sequence[Workload]) -> list[ImageTags]:
    """They show which version of another provider a release bundles."""
    before, after = (
        {
            container.stock.image[:_LONGEST_NAME]: container.tag[:_LONGEST_NAME]
            for workload in side
            for container in workload.containers
            if container.tag
        }
        for side in (old, new)
    )
    shared = sorted(before.keys() & after.keys())[:_MOST_IMAGES]
    return [ImageTags(image=name, from_=before[name], to=after[name]) for name in shared]


def input_name(written: str) -> str:
    """A Secret's or ConfigMap's name, less the hash of its content that Kustomize may add."""
    return re.sub(r"-[2-9bcdfghkmt]{10}$", "", with_defaults(written))


def paired_workloads(
    old: Sequence[Workload], new: Sequence[Workload]
) -> list[tuple[Workload, Workload | None]]:
    """Each old workload with its successor, which may have another name."""
    return _paired(
        old,
        new,
        lambda each: (each.kind, each.namespace, each.name),
        lambda each: (each.kind, each.name),
        lambda each: (each.kind, *sorted(container.stock.image for container in each.containers)),
        lambda each: (each.kind, each.containers[0].stock.image),
        lambda each: (each.kind, repr(each.selector or id(each))),
    )


def paired_containers(old: Workload, new: Workload) -> list[tuple[Container, Container | None]]:
    if len(old.containers) == len(new.containers) == 1:
        return [(old.containers[0], new.containers[0])]
    return _paired(
        old.containers, new.containers, lambda each: each.stock.name, lambda each: each.stock.image
    )


def _paired(
    old: Sequence[Item], new: Sequence[Item], *identities: Callable[[Item], Hashable]
) -> list[tuple[Item, Item | None]]:
    """By the first of the identities that an old item shares with a new one that is still free."""
    successors: dict[int, int] = {}
    for identity in identities:
        taken = set(successors.values())
        free: dict[Hashable, list[int]] = {}
        for index in reversed(range(len(new))):
            if index not in taken:
                free.setdefault(identity(new[index]), []).append(index)
        for index, item in enumerate(old):
            if index not in successors and (alike := free.get(identity(item))):
                successors[index] = alike.pop()
    return [(item, new[successors[index]] if index in successors else None) for index, item in enumerate(old)]


def _container(manifest: Json, kind: str, namespace: str, workload: str) -> Container:
    image, tag = split_image(with_defaults(as_text(manifest.get("image"))))
    env = manifest.get("env") or ()
    stock = StockContainer(
        kind=kind,
        namespace=namespace,
        workload=workload,
        name=as_text(manifest.get("name")),
        image=image,
        args=arguments_of(manifest),
        env={as_text(each["name"]): as_text(each.get("value")) for each in env},
    )
    ports = [port_of(each, "containerPort") for each in manifest.get("ports") or ()]
    references = {as_text(each["name"]): set(each["valueFrom"]) for each in env if each.get("valueFrom")}
    downward = {name for name, source in references.items() if source & {"fieldRef", "resourceFieldRef"}}
    env_from = {f"{each.kind} {each.name}" for each in _inputs(manifest.get("envFrom"))}
    return Container(stock, tag, ports, set(references), downward, env_from)


def port_of(manifest: Json, key: str) -> Port:
    return Port(with_defaults(as_text(manifest.get(key))), as_text(manifest.get("name")))


def _inputs(value: Any) -> Iterator[PodInput]:
    """Those named anywhere in a part of a pod's spec."""
    if isinstance(value, list):
        for item in value:
            yield from _inputs(item)
    elif isinstance(value, dict):
        for field, item in value.items():
            if field in _INPUT_KINDS and isinstance(item, dict):
                name, key = as_text(item.get("secretName") or item.get("name")), as_text(item.get("key"))
                yield PodInput(_INPUT_KINDS[field], input_name(name), key, item.get("optional") is True)
            else:
                yield from _inputs(item)
