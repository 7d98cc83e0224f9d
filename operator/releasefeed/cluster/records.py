"""How each installer records the version that it runs.

Only names and text that parses as a version leave this module, since any feed may read these objects.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from releasefeed.api.feed import InstalledFrom
from releasefeed.api.installation import OPERATOR_GROUP, OPERATOR_KINDS, Installation, Installer, split_image
from releasefeed.api.model import Json
from releasefeed.api.presets import preset_with
from releasefeed.api.text import printable
from releasefeed.api.versions import Version, parse_version, split_tag


class NoVersionError(Exception):
    """Says why, in words that follow the object's name."""


class ForbiddenVersionError(NoVersionError):
    """There may well be one, behind a right that is missing."""


@dataclass(frozen=True)
class RecordKind:
    api_version: str
    plural: str
    installer: Installer
    # The object, what the feed says of it, and the preset's image name if there is one.
    read: Callable[[Json, InstalledFrom, str | None], Version]

    @property
    def group(self) -> str:
        return self.api_version.partition("/")[0]


def installation_in(kind: str, manifest: Json, component: str, version: Version | None) -> Installation:
    """A Deployment's labels tell what manages it."""
    metadata = manifest["metadata"]
    marks = metadata.get("labels", {}) | metadata.get("annotations", {}) if kind == "Deployment" else {}
    installer, namespace, name = RECORD_KINDS[kind].installer, metadata["namespace"], metadata["name"]
    if "helm.toolkit.fluxcd.io/name" in marks:
        installer, name = Installer.FLUX, marks["helm.toolkit.fluxcd.io/name"]
        namespace = marks.get("helm.toolkit.fluxcd.io/namespace", namespace)
    elif "meta.helm.sh/release-name" in marks:
        installer, name = Installer.HELM, marks["meta.helm.sh/release-name"]
        namespace = marks.get("meta.helm.sh/release-namespace", namespace)
    elif "argocd.argoproj.io/tracking-id" in marks:
        installer, namespace = Installer.ARGO_CD, ""
        name = marks["argocd.argoproj.io/tracking-id"].partition(":")[0]
    elif "clusterctl.cluster.x-k8s.io" in marks and preset_with(component):
        installer = Installer.CLUSTERCTL
    contract = str(manifest.get("status", {}).get("contract", ""))
    return Installation(
        component=component,
        version=version.text if version else None,
        contract=contract if contract.isalnum() else None,
        installer=installer,
        namespace=printable(namespace),
        name=printable(name),
    )


def comes_with_a_provider(deployment: Json) -> bool:
    """As a bundled controller does, or the cert-manager that clusterctl installs. Neither moves alone."""
    labels = deployment["metadata"].get("labels", {})
    return not labels.keys().isdisjoint({"clusterctl.cluster.x-k8s.io", "cluster.x-k8s.io/provider"})


def containers_of(deployment: Json) -> list[Json]:
    return list(deployment["spec"]["template"]["spec"]["containers"])


def images_of(application: Json) -> list[str]:
    return list(application.get("status", {}).get("summary", {}).get("images") or [])


def charts_of(application: Json) -> list[str]:
    spec = application.get("spec", {})
    return [each["chart"] for each in spec.get("sources") or [spec.get("source", {})] if each.get("chart")]


def deployed_chart(helm_release: Json) -> Json:
    history = helm_release.get("status", {}).get("history") or []
    return next((entry for entry in history if entry.get("status") == "deployed"), {})


def _version(text: object, missing: str) -> Version:
    parts = split_tag(text) if isinstance(text, str) else None
    if parts is None:
        raise NoVersionError(missing)
    return parts[1]


def _inventory(provider: Json, record: InstalledFrom, image: str | None) -> Version:
    return _version(provider.get("version"), "has no version")


def _operator_provider(provider: Json, record: InstalledFrom, image: str | None) -> Version:
    return _version(provider.get("status", {}).get("installedVersion"), "has no status.installedVersion yet")


def _helm_release(helm_release: Json, record: InstalledFrom, image: str | None) -> Version:
    deployed = deployed_chart(helm_release)
    chart = _version(str(deployed.get("chartVersion", "")).partition("+")[0], "has no deployed release yet")
    if record.chart_version:
        return chart
    # Values that pin the image keep an older version running under a newer chart.
    pinned = helm_release.get("spec", {}).get("values", {}).get("image")
    tag = pinned.get("tag") if isinstance(pinned, dict) else split_image(str(pinned))[1]
    return min({parse_version(str(deployed.get("appVersion", ""))) or chart} | _versions([str(tag)]))


def _application(application: Json, record: InstalledFrom, image: str | None) -> Version:
    """What runs is what its images say. A chart's version may differ, and counts only where they do not."""
    images = [] if record.chart_version else [split_image(each) for each in images_of(application)]
    own = {image, *charts_of(application)}
    if running := _versions(tag for name, tag in images if name in own):
        return min(running)  # Both show during a rollout.
    history = application.get("status", {}).get("history")
    if not history:
        raise NoVersionError("has not synced yet")
    last = max(history, key=lambda entry: entry.get("id", 0))
    synced = _versions(last.get("revisions") or [last.get("revision", "")])
    tagged = _versions(tag for _, tag in images)
    versions = (synced & tagged) or tagged or synced
    if len(versions) != 1:
        amount = "several versions" if versions else "no version"
        raise NoVersionError(f"shows {amount} in its last sync and its images; name its Deployment instead")
    return versions.pop()


def _deployment(deployment: Json, record: InstalledFrom, image: str | None) -> Version:
    if _is_rolling_out(deployment):
        raise NoVersionError("has not finished its rollout")
    containers = containers_of(deployment)
    chosen = [each for each in containers if each["name"] == (record.container or "manager")]
    if not record.container:
        chosen = (
            [each for each in containers if split_image(each["image"])[0] == image] or chosen or containers
        )
    if len(chosen) != 1:
        raise NoVersionError(
            f"has no container named {record.container or 'manager'}; set installed.from.container"
        )
    return _version(split_image(chosen[0]["image"])[1], "has an image whose tag is not a version")


def _is_rolling_out(deployment: Json) -> bool:
    """As `kubectl rollout status` judges it."""
    status, generation = deployment.get("status"), deployment["metadata"]["generation"]
    if not status:
        return False  # Never seen by a controller, so no older pod can be running.
    updated = status.get("updatedReplicas", 0)
    return bool(
        status.get("observedGeneration", generation) < generation
        or updated < max(deployment["spec"].get("replicas", 1), status.get("replicas", 0))
        or status.get("availableReplicas", 0) < updated
    )


def _versions(texts: Iterable[str]) -> set[Version]:
    return {version for text in texts if (version := parse_version(text))}


RECORD_KINDS = {
    "Provider": RecordKind(
        "clusterctl.cluster.x-k8s.io/v1alpha3", "providers", Installer.CLUSTERCTL, _inventory
    ),
    **{
        kind: RecordKind(
            f"{OPERATOR_GROUP}/v1alpha2",
            f"{kind.lower()}s",
            Installer.CLUSTER_API_OPERATOR,
            _operator_provider,
        )
        for kind in OPERATOR_KINDS.values()
    },
    "HelmRelease": RecordKind("helm.toolkit.fluxcd.io/v2", "helmreleases", Installer.FLUX, _helm_release),
    "Application": RecordKind("argoproj.io/v1alpha1", "applications", Installer.ARGO_CD, _application),
    "Deployment": RecordKind("apps/v1", "deployments", Installer.MANIFESTS, _deployment),
}
