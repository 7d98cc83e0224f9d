"""Charts and folders that Flux, Argo CD or Kustomize take from elsewhere, and that may hold clusters.

Their output cannot be seen. Nearly every repository installs some, so only those count whose name or values
suggest clusters or the provider's objects.
"""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from releasefeed.api.model import Json
from releasefeed.api.presets import all_presets
from releasefeed.api.unvalidated import as_list, at, mapping
from releasefeed.impact.examination import GroupKind
from releasefeed.impact.examined import ExaminedObject

_DEPLOYERS = {
    ("helm.toolkit.fluxcd.io", "HelmRelease"),
    ("kustomize.toolkit.fluxcd.io", "Kustomization"),
    ("argoproj.io", "Application"),
    ("argoproj.io", "ApplicationSet"),
    ("helm.cattle.io", "HelmChart"),
}
MAY_DEPLOY = re.compile("|".join(re.escape(f"{group}/") for group, _ in _DEPLOYERS))

_CLUSTER_WORDS = {"cluster", "clusters", "clusterclass", "clusterclasses", "capi", "nodepool", "nodepools"}
# Beside one of these, `cluster` is the place where something else runs.
_ADD_ON_WORDS = {"addons", "autoscaler", "issuer", "issuers", "logging", "monitoring", "operator", "secrets"}
_CLUSTER_SETTINGS = r"control_?Plane|(?:machine|node)_?(?:Pool|Deployment)|clusterClass|kubernetesVersion"


class UnseenCharts:
    def __init__(self, kinds: Collection[GroupKind], root: str) -> None:
        self._root = root
        self._kind_words = {f"{kind.lower()}{plural}" for _, kind in kinds for plural in ("", "s")}
        # A key of the values, in YAML text, in a mapping's repr or in a dotted parameter.
        keys = "|".join([_CLUSTER_SETTINGS, *(re.escape(kind) for _, kind in kinds if kind != "Cluster")])
        self._settings = re.compile(rf"\b(?:{keys})s?(?:['\"]?:|[.\[])", re.IGNORECASE)
        self._preset_charts = {preset.chart for preset in all_presets()}

    def deployed_by(self, examined: ExaminedObject) -> bool:
        if (examined.group, examined.kind) not in _DEPLOYERS:
            return False
        spec = mapping(examined.value.get("spec"))
        spec = mapping(at(spec, "template", "spec")) or spec
        return any(self.may_hold_objects(*each) for each in _sources(spec))

    def may_hold_objects(self, location: Any, values: Any) -> bool:
        """`location` is a chart's name or address, or a path in a repository."""
        name = str(location).rstrip("/").rpartition("/")[2]
        if name in self._preset_charts:
            return False
        words = set(re.findall(r"[a-z0-9]+", name.lower()))
        is_named = words & (_CLUSTER_WORDS | self._kind_words) and words.isdisjoint(_ADD_ON_WORDS)
        return bool(is_named or self._settings.search(str(values))) and not self._is_here(str(location))

    def _is_here(self, path: str) -> bool:
        """Then its own files are read, and tell more than its name."""
        folder = Path(self._root, path.lstrip("/"))
        return "/" in path.strip("/") and ".." not in path and os.path.isdir(folder)  # noqa: PTH112 (may raise)


def _sources(spec: Json) -> Iterator[tuple[Any, Any]]:
    """Where each chart or folder is, and its values."""
    for source in map(mapping, [spec.get("source"), *as_list(spec.get("sources"))]):
        if location := source.get("chart") or source.get("path") or source.get("repoURL"):
            yield location, source.get("helm")
    chart = spec.get("chart")
    chart = mapping(chart.get("spec")).get("chart") if isinstance(chart, dict) else chart
    if location := chart or mapping(spec.get("chartRef")).get("name") or spec.get("path"):
        yield location, [spec.get(key) for key in ("values", "valuesContent", "set")]
