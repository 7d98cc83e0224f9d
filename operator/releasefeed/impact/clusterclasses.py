"""A ClusterClass's patches, with its Clusters' variables, on the templates that it names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from releasefeed.api.errors import FeedError
from releasefeed.api.model import Json
from releasefeed.api.unvalidated import as_list, mapping
from releasefeed.components.arguments import as_text
from releasefeed.impact.examined import ExaminedObject
from releasefeed.impact.patching import Patch, PatchJudge, absent_target
from releasefeed.manifests.placeholders import GENERATED_NAME, UNKNOWN_VALUE
from releasefeed.manifests.yamlio import load_documents
from releasefeed.schemas.structure import canonical

CORE_GROUP = "cluster.x-k8s.io"
CLUSTER_CLASS, CLUSTER = (CORE_GROUP, "ClusterClass"), (CORE_GROUP, "Cluster")

_ACTION = re.compile(r"\{\{([^{}]*+)\}\}")
_VARIABLE = re.compile(r"\.([\w.]+)")
# What repeats, branches or writes YAML can give a value any shape.
_SHAPES = re.compile(r"\b(?:if|else|range|with|end|define|template|block|toYaml|toJson|n?indent)\b|:=")
_BUILTIN_NAME = re.compile(r"builtin\.[\w.]+\.(?:name|namespace|uid|class|topologyName|version)")


def judge_cluster_classes(judge: PatchJudge, objects: Mapping[str, Sequence[ExaminedObject]]) -> None:
    """`objects` are by kind: the classes, the Clusters and the templates."""
    classes = [each for each in objects.get(CLUSTER_CLASS[1], ()) if each.group == CORE_GROUP]
    if not classes:
        return
    topologies: dict[str, list[Json]] = defaultdict(list)
    for cluster in objects.get(CLUSTER[1], ()):
        if topology := topology_of(cluster):
            name = topology.get("class") or mapping(topology.get("classRef")).get("name")
            topologies[str(name)].append(topology)
    named: dict[tuple[str, str], list[ExaminedObject]] = defaultdict(list)
    for each in (each for of_kind in objects.values() for each in of_kind):
        named[each.kind, each.ref.name].append(each)
    for each in classes:
        _judge_class(judge, each, topologies[each.ref.name], named)


def topology_of(cluster: ExaminedObject) -> Json:
    return mapping(mapping(cluster.value.get("spec")).get("topology"))


def selected_kinds(cluster_class: ExaminedObject) -> set[str]:
    return {str(mapping(each.get("selector")).get("kind")) for each in _definitions(cluster_class)}


def _judge_class(
    judge: PatchJudge,
    cluster_class: ExaminedObject,
    topologies: list[Json],
    named: Mapping[tuple[str, str], list[ExaminedObject]],
) -> None:
    holder, spec = cluster_class.ref, mapping(cluster_class.value.get("spec"))
    outside_patches = [value for key, value in spec.items() if key not in ("patches", "variables")]
    references = {
        (str(each["kind"]), str(each["name"])) for each in _holding(outside_patches, "kind", "name")
    }
    for patch in as_list(spec.get("patches")):
        if (
            not isinstance(patch, dict)
            or patch.get("external")
            or not isinstance(patch.get("definitions"), list)
        ):
            kinds = {name for kind, _ in references for name in (kind, kind.removesuffix("Template"))}
            judge.leave_unproved(holder, kinds or None, "has an external patch, which may set any field")
    selected = []
    for definition in _definitions(cluster_class):
        selector = mapping(definition.get("selector"))
        group, _, version = str(selector.get("apiVersion")).rpartition("/")
        kind = str(selector.get("kind"))
        templates = [
            [each for each in named.get(reference, ()) if _is_beside(each, cluster_class, group, version)]
            for reference in references
            if reference[0] == kind
        ]
        operations = as_list(definition.get("jsonPatches"))
        if not templates or not all(templates):
            judge.judge_alone(holder, _resolved(operations, None), absent_target(group, version, kind))
        if any(templates):
            selected.append((operations, [each for found in templates for each in found]))
    # Each Cluster's values are put into all the patches, at about the cost of one selection for 50 bytes.
    cost = len(canonical([operations for operations, _ in selected])) // 50
    for variables in _variable_sets(spec, topologies) if selected else ():
        if not judge.can_afford(cost):
            return
        judge.judge(
            holder, (Patch(_resolved(operations, variables), targets) for operations, targets in selected)
        )


def _is_beside(template: ExaminedObject, cluster_class: ExaminedObject, group: str, version: str) -> bool:
    namespaces = {template.ref.namespace, cluster_class.ref.namespace} - {""}
    return (template.group, template.version) == (group, version) and len(namespaces) < 2


def _definitions(cluster_class: ExaminedObject) -> Iterator[Json]:
    for patch in as_list(mapping(cluster_class.value.get("spec")).get("patches")):
        yield from map(mapping, as_list(mapping(patch).get("definitions")))


def _variable_sets(spec: Json, topologies: list[Json]) -> Iterable[Json | None]:
    """Each Cluster's values, and those with each of its overrides. With no Cluster they could be any."""
    defaults = {
        str(each.get("name")): mapping(mapping(each.get("schema")).get("openAPIV3Schema")).get("default")
        for each in map(mapping, as_list(spec.get("variables")))
    }
    sets = []
    for topology in topologies:
        own = defaults | _values(topology.get("variables"))
        sets += [own, *(own | _values(each["overrides"]) for each in _holding(topology, "overrides"))]
    return {canonical(each): each for each in sets}.values() if sets else [None]


def _values(variables: Any) -> Json:
    return {str(each.get("name")): each.get("value") for each in map(mapping, as_list(variables))}


def _resolved(operations: list[Any], variables: Json | None) -> list[Any]:
    resolved = []
    for operation in operations:
        source = mapping(mapping(operation).get("valueFrom"))
        if not source:
            resolved.append(operation)
        elif "variable" not in source:
            resolved.append(operation | {"value": _rendered(str(source.get("template")), variables)})
        # A variable that a Cluster does not set gives no value: the patch is switched off, or it fails.
        elif (value := _value_of(str(source["variable"]), variables)) is not None:
            resolved.append(operation | {"value": value})
    return resolved


def _value_of(name: str, variables: Json | None) -> Any:
    if name.startswith("builtin"):
        return GENERATED_NAME if _BUILTIN_NAME.fullmatch(name) else UNKNOWN_VALUE
    first, *rest = name.split(".")
    if variables is None or first not in variables:
        return UNKNOWN_VALUE
    value = variables[first]
    for key in rest:
        # A property that a Cluster leaves out may have a default.
        value = None if value is None else mapping(value).get(key, UNKNOWN_VALUE)
    return value


def _rendered(template: str, variables: Json | None) -> Any:
    def substitute(action: re.Match[str]) -> str:
        variable = _VARIABLE.fullmatch(action[1].strip("- \n"))
        value = _value_of(variable[1], variables) if variable else None
        return UNKNOWN_VALUE if value is None or isinstance(value, dict | list) else as_text(value)

    if any(map(_SHAPES.search, _ACTION.findall(template))):
        return UNKNOWN_VALUE
    try:
        documents = load_documents(_ACTION.sub(substitute, template), "")
    except FeedError:
        return UNKNOWN_VALUE
    return documents[0] if len(documents) == 1 else UNKNOWN_VALUE


def _holding(value: Any, *keys: str) -> Iterator[Json]:
    """The mappings at any depth that have all of these keys."""
    if isinstance(value, dict) and all(key in value for key in keys):
        yield value
    for item in value.values() if isinstance(value, dict) else as_list(value):
        yield from _holding(item, *keys)
