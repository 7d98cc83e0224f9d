"""Which presets' providers a cluster runs, and the object that records each one's version."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from releasefeed.api.feed import InstalledFrom
from releasefeed.api.installation import OPERATOR_KINDS, split_image
from releasefeed.api.model import Json
from releasefeed.api.presets import Preset, all_presets
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.installed import component_records, is_controller_of, objects_of
from releasefeed.cluster.records import (
    RECORD_KINDS,
    charts_of,
    comes_with_a_provider,
    deployed_chart,
    images_of,
)


@dataclass
class Discovery:
    found: list[tuple[Preset, InstalledFrom]] = field(default_factory=list)
    without_preset: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)


def discover(cluster: Cluster, namespace: str) -> Discovery:
    result = Discovery()
    objects = {
        name: objects_of(cluster, kind, namespace, result.forbidden) for name, kind in RECORD_KINDS.items()
    }
    for preset in all_presets():
        if match := next(_records_of(preset, objects), None):
            kind, metadata = match[0], match[1]["metadata"]
            record = InstalledFrom(
                api_group=RECORD_KINDS[kind].group,
                kind=kind,
                name=metadata["name"],
                namespace=metadata["namespace"],
            )
            result.found.append((preset, record))
    if any(preset.name == "capi" for preset, _ in result.found):  # That feed covers kubeadm's CRDs too.
        result.found = [(preset, record) for preset, record in result.found if preset.name != "kubeadm"]
    known = {record for preset in all_presets() for record in component_records(preset)}
    result.without_preset = [
        f"{kind} {each['metadata']['namespace']}/{each['metadata']['name']}"
        for kind in ("Provider", *OPERATOR_KINDS.values())
        for each in objects[kind]
        if (kind, each["metadata"]["name"]) not in known
    ]
    return result


def _records_of(preset: Preset, objects: dict[str, list[Json]]) -> Iterator[tuple[str, Json]]:
    """The most direct record first."""
    for kind, name in component_records(preset):
        yield from ((kind, each) for each in objects[kind] if each["metadata"]["name"] == name)
    for each in objects["HelmRelease"]:
        wanted_chart = each.get("spec", {}).get("chart", {}).get("spec", {}).get("chart")
        if preset.chart and preset.chart in (deployed_chart(each).get("chartName"), wanted_chart):
            yield "HelmRelease", each
    for each in objects["Deployment"]:
        if is_controller_of(each, preset) and (preset.components or not comes_with_a_provider(each)):
            yield "Deployment", each
    for each in objects["Application"]:
        if preset.chart in charts_of(each) or any(
            split_image(image)[0] == preset.image for image in images_of(each)
        ):
            yield "Application", each
