"""What the planner needs from a cluster, for the operator and the command line alike."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from releasefeed.api.affected import Affected
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.feed import FeedSpec
from releasefeed.api.finding import Finding
from releasefeed.api.installation import Installation
from releasefeed.api.plan import Unchecked
from releasefeed.api.presets import preset_named
from releasefeed.api.release import Release
from releasefeed.api.versions import Version, version_of
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.facts import read_facts
from releasefeed.cluster.installed import locate_installed, read_installed
from releasefeed.cluster.records import NoVersionError
from releasefeed.impact import examine_cluster
from releasefeed.upgrade.planner import NO_INSTALLED_VERSION, no_installed_version


def installation_of(cluster: Cluster, spec: FeedSpec, namespace: str) -> Installation | Unchecked:
    """The record of the version that runs, or why there is none."""
    record = spec.upgrade.installed.from_ if spec.upgrade and spec.upgrade.installed else None
    preset = preset_named(spec.provider) if spec.provider else None
    try:
        if record:
            return read_installed(cluster, record, namespace, preset)
        return locate_installed(cluster, preset, namespace) if preset else NO_INSTALLED_VERSION
    except NoVersionError as error:
        return no_installed_version(str(error))


def installed_version(cluster: Cluster, spec: FeedSpec, namespace: str) -> Version | Unchecked:
    """The version that runs, or why it is not known."""
    if spec.upgrade and spec.upgrade.installed and spec.upgrade.installed.version:
        return version_of(spec.upgrade.installed.version)
    found = installation_of(cluster, spec, namespace)
    return found if isinstance(found, Unchecked) else version_of(found.version or "")


class ClusterView:
    """One look at a cluster. What was read is kept, so that a plan can be redone without asking again."""

    def __init__(self, cluster: Cluster, namespace: str, *, all_namespaces: bool) -> None:
        self._cluster, self._namespace = cluster, namespace
        self._scope = None if all_namespaces else namespace
        self._facts: ClusterFacts | None = None
        self._affected: dict[str, Affected] = {}

    def facts(self, releases: Iterable[Release]) -> ClusterFacts:
        if self._facts is None:
            has_contract = any(
                each.compatibility.contract or each.compatibility.contract_unknown for each in releases
            )
            self._facts = read_facts(self._cluster, self._namespace, contracts=has_contract)
        return self._facts

    def examine(self, findings: Sequence[Finding], groups: Collection[str]) -> Mapping[str, Affected]:
        if any(finding.id not in self._affected for finding in findings):
            self._affected = examine_cluster(self._cluster, findings, groups, self._scope)
            refused = [each for each in findings if "forbidden" in (self._affected[each.id].unproved or "")]
            if refused and self._scope is None:  # Narrower rights may still name the objects close by.
                nearby = examine_cluster(self._cluster, refused, groups, self._namespace)
                self._affected |= {
                    key: each for key, each in nearby.items() if each.count > self._affected[key].count
                }
        return self._affected
