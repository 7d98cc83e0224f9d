"""The Kubernetes versions of workload clusters, from Cluster API's objects, live or in files."""

import re
from collections import defaultdict

from releasefeed.api.affected import AffectedObject
from releasefeed.api.facts import Workloads
from releasefeed.api.model import Json
from releasefeed.api.unvalidated import text_at

CORE_GROUP = "cluster.x-k8s.io"
MACHINE_GROUP_KINDS = ("MachineDeployment", "MachinePool")

_MINOR = re.compile(r"[vV]?([0-9]{1,3})\.([0-9]{1,3})(?![0-9])")
_NAMED = 200  # for each minor, so that a feed's status stays small

ObjectKey = tuple[str, str, str]  # kind, namespace and name


class WorkloadSurvey:
    """Takes the Clusters first, since they name their control planes."""

    def __init__(self) -> None:
        self._clusters: dict[tuple[str, str], AffectedObject] = {}
        self._minors: dict[tuple[str, str], set[tuple[int, int]]] = defaultdict(set)
        self._control_planes: dict[ObjectKey, str] = {}
        self.control_plane_kinds: set[tuple[str, str]] = set()  # group and kind, of those still to be read

    def add_cluster(self, cluster: Json, file: str | None = None, line: int | None = None) -> None:
        namespace, name = text_at(cluster, "metadata", "namespace"), text_at(cluster, "metadata", "name")
        found = AffectedObject(kind="Cluster", namespace=namespace or None, name=name, file=file, line=line)
        self._clusters.setdefault((namespace, name), found)
        if self._add_version(namespace, name, text_at(cluster, "spec", "topology", "version")):
            return
        kind, group, api_version, control_plane = (
            text_at(cluster, "spec", "controlPlaneRef", key)
            for key in ("kind", "apiGroup", "apiVersion", "name")
        )
        if kind:
            self._control_planes[kind, namespace, control_plane] = name
            self.control_plane_kinds.add((group or api_version.partition("/")[0], kind))

    def add_part(self, kind: str, part: Json, file: str | None = None, line: int | None = None) -> None:
        """A control plane, a MachineDeployment or a MachinePool."""
        namespace, name = text_at(part, "metadata", "namespace"), text_at(part, "metadata", "name")
        if kind in MACHINE_GROUP_KINDS:
            cluster = text_at(part, "spec", "clusterName") or name
            if self._add_version(namespace, cluster, text_at(part, "spec", "template", "spec", "version")):
                found = AffectedObject(
                    kind="Cluster", namespace=namespace or None, name=cluster, file=file, line=line
                )
                self._clusters.setdefault((namespace, cluster), found)
        elif cluster := self._control_planes.get((kind, namespace, name), ""):
            self._add_version(namespace, cluster, text_at(part, "spec", "version"))

    def by_minor(self) -> list[Workloads]:
        running: dict[tuple[int, int], list[AffectedObject]] = defaultdict(list)
        for key in sorted(self._clusters):
            for minor in self._minors[key]:
                running[minor].append(self._clusters[key])
        return [
            Workloads(kubernetes="{}.{}".format(*minor), count=len(clusters), objects=clusters[:_NAMED])
            for minor, clusters in sorted(running.items())
        ]

    def unseen(self) -> str | None:
        """Why the versions of some clusters are not known."""
        names = ["/".join(filter(None, key)) for key in sorted(self._clusters) if not self._minors[key]]
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        return f"No Kubernetes version was found for Cluster {', '.join(names[:3])}{more}" if names else None

    def _add_version(self, namespace: str, cluster: str, version: str) -> bool:
        if match := _MINOR.match(version):
            self._minors[namespace, cluster].add((int(match[1]), int(match[2])))
        return bool(match)
