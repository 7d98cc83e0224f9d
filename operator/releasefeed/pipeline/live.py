"""What the planner needs from a cluster, for the operator and the command line alike."""

from collections.abc import Sequence

from releasefeed.api.feed import FeedSpec
from releasefeed.api.installation import Installation
from releasefeed.api.plan import Unchecked
from releasefeed.api.presets import preset_named
from releasefeed.api.versions import Version, version_of
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.facts import read_facts
from releasefeed.cluster.installed import locate_installed, read_installed
from releasefeed.cluster.records import NoVersionError
from releasefeed.impact.live import ClusterExaminer
from releasefeed.pipeline.facts import topics_of
from releasefeed.pipeline.inputs import ClusterView, stated_version
from releasefeed.upgrade.inputs import PlanInputs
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
    if stated := stated_version(spec):
        return stated
    found = installation_of(cluster, spec, namespace)
    return found if isinstance(found, Unchecked) else version_of(found.version or "")


def look_at(
    cluster: Cluster, namespace: str, feeds: Sequence[PlanInputs], *, all_namespaces: bool
) -> ClusterView:
    """One look at a cluster, for the feeds of a namespace."""
    facts = read_facts(cluster, namespace, topics_of(feeds), all_namespaces=all_namespaces)
    for feed in feeds:
        own = installation_of(cluster, feed.spec, namespace) if feed.spec.reads_installed_version else None
        if isinstance(own, Installation) and all(
            each.component != own.component for each in facts.installations
        ):
            facts.installations.append(own)
    return ClusterView(facts, ClusterExaminer(cluster, namespace, all_namespaces=all_namespaces).examine)
