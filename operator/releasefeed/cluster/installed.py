"""Finding the version that runs: where the feed says, or where its preset's provider usually is."""

from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import InstalledFrom
from releasefeed.api.installation import (
    OPERATOR_KINDS,
    Installation,
    component_name,
    split_component,
    split_image,
)
from releasefeed.api.model import Json
from releasefeed.api.presets import Preset
from releasefeed.api.versions import version_of
from releasefeed.cluster.client import Cluster, ClusterError, path_of
from releasefeed.cluster.records import (
    RECORD_KINDS,
    ForbiddenVersionError,
    NoVersionError,
    RecordKind,
    containers_of,
    installation_in,
)


def read_installed(
    cluster: Cluster, record: InstalledFrom, namespace: str, preset: Preset | None
) -> Installation:
    """Raises NoVersionError with the whole reason."""
    kind, namespace = record_kind(record), record.namespace or namespace
    described = f"{record.kind} {namespace}/{record.name}"
    try:
        manifest = cluster.get(path_of(kind.api_version, kind.plural, namespace, record.name))
    except ClusterError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        raise NoVersionError(
            f"reading {described} is forbidden; grant get on {kind.plural}.{kind.group}"
        ) from error
    if manifest is None:
        raise NoVersionError(f"{described} does not exist; correct spec.upgrade.installed.from")
    return _installed_by(manifest, record, preset)


def locate_installed(cluster: Cluster, preset: Preset, namespace: str) -> Installation:
    """Raises NoVersionError with the whole reason."""
    forbidden: list[str] = []
    for kind_name, name in component_records(preset):
        kind = RECORD_KINDS[kind_name]
        found = objects_of(cluster, kind, namespace, forbidden)
        record = InstalledFrom(kind=kind_name, name=name)
        if installed := [
            _installed_by(each, record, preset) for each in found if each["metadata"]["name"] == name
        ]:
            return min(installed, key=lambda each: version_of(each.version or ""))
    for place in preset.deployments:
        deployment_namespace, name = place.split("/")
        manifest = _permitted_get(
            cluster, path_of("apps/v1", "deployments", deployment_namespace, name), forbidden
        )
        if manifest and is_controller_of(manifest, preset):
            return _installed_by(manifest, InstalledFrom(kind="Deployment", name=name), preset)
    missing = f"{preset.name} was not found in this cluster"
    if forbidden:
        refused = ", ".join(dict.fromkeys(forbidden))
        raise ForbiddenVersionError(
            f"{missing}, and reading {refused} is forbidden; set spec.upgrade.installed"
        )
    raise NoVersionError(f"{missing}; set spec.upgrade.installed")


def read_installations(cluster: Cluster, namespace: str, forbidden: list[str]) -> list[Installation]:
    """Every provider that clusterctl or the Cluster API operator records. Refusals go to `forbidden`."""
    found: list[Installation] = []
    for kind in (*OPERATOR_KINDS.values(), "Provider"):
        taken_over = {each.component for each in found}  # The operator leaves clusterctl's record stale.
        for manifest in objects_of(cluster, RECORD_KINDS[kind], namespace, forbidden):
            name, version = manifest["metadata"]["name"], None
            with suppress(NoVersionError):
                version = RECORD_KINDS[kind].read(manifest, InstalledFrom(kind=kind, name=name), None)
            if (component := _component(kind, name, None)) not in taken_over:
                found.append(installation_in(kind, manifest, component, version))
    return found


def record_kind(record: InstalledFrom) -> RecordKind:
    kind = RECORD_KINDS.get(record.kind)
    if kind is None:
        raise FeedError(Reason.INVALID_SPEC, f"installed.from.kind must be one of {', '.join(RECORD_KINDS)}")
    if record.api_group not in (None, kind.group):
        raise FeedError(
            Reason.INVALID_SPEC, f"installed.from.apiGroup of a {record.kind} must be {kind.group}"
        )
    return kind


def component_records(preset: Preset) -> Iterator[tuple[str, str]]:
    """Kinds and names. The Cluster API operator goes first: it leaves clusterctl's record stale."""
    for provider_type, name in map(split_component, preset.components):
        yield OPERATOR_KINDS[provider_type], name
    for component in preset.components:
        yield "Provider", component


def objects_of(cluster: Cluster, kind: RecordKind, namespace: str, forbidden: list[str]) -> list[Json]:
    """In every namespace, or with narrower rights in `namespace`. A refusal is added to `forbidden`."""
    for scope in (None, namespace):
        try:
            return list(cluster.items(path_of(kind.api_version, kind.plural, scope)))
        except ClusterError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                break
            if error.status != HTTPStatus.FORBIDDEN:
                raise
            forbidden.append(f"{kind.plural}.{kind.group}")
    return []


def _permitted_get(cluster: Cluster, path: str, forbidden: list[str]) -> Json | None:
    try:
        return cluster.get(path)
    except ClusterError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        forbidden.append("deployments.apps")
        return None


def is_controller_of(deployment: Json, preset: Preset) -> bool:
    if any(split_image(container["image"])[0] == preset.image for container in containers_of(deployment)):
        return True
    # Every cloud names its controller in kube-system alike, so there only the image tells.
    namespace, name = deployment["metadata"]["namespace"], deployment["metadata"]["name"]
    return namespace != "kube-system" and f"{namespace}/{name}" in preset.deployments


def _component(kind: str, name: str, preset: Preset | None) -> str:
    if kind in OPERATOR_KINDS.values():
        return component_name(kind, name)
    return name if kind == "Provider" or preset is None else (*preset.components, preset.name)[0]


def _installed_by(manifest: Json, record: InstalledFrom, preset: Preset | None) -> Installation:
    try:
        version = RECORD_KINDS[record.kind].read(manifest, record, preset.image if preset else None)
    except NoVersionError as error:
        raise NoVersionError(
            f"{record.kind} {manifest['metadata']['namespace']}/{record.name} {error}"
        ) from error
    return installation_in(record.kind, manifest, _component(record.kind, record.name, preset), version)
