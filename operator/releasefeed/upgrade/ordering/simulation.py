"""A cluster's facts as a step of the joint order will leave them."""

from collections.abc import Collection

from releasefeed.api.facts import ClusterFacts, Workloads
from releasefeed.api.installation import CORE_COMPONENT
from releasefeed.api.versions import Version, version_of
from releasefeed.upgrade.landings import Landing
from releasefeed.upgrade.requirements import ClusterState, is_released_with_core, with_core


def with_landing(facts: ClusterFacts, components: Collection[str], landing: Landing) -> ClusterFacts:
    """With these components at that release."""
    if not (landing.needs.contract or landing.needs.built_against or CORE_COMPONENT in components):
        return facts  # It may have nothing to do with Cluster API.
    providers = [each for each in facts.providers or [] if each.name not in components]
    providers += [landing.needs.of_provider(name, landing.version) for name in components]
    facts = facts.model_copy(update={"providers": providers})
    if CORE_COMPONENT in components:
        state = with_core(ClusterState(), landing.version, landing.needs.contract)
        facts.core_contracts, facts.served_versions = list(state.contracts or ()), list(state.served or ())
    return facts


def after_hop(facts: ClusterFacts, components: Collection[str], landing: Landing) -> ClusterFacts:
    """The core's command names all that are released with it."""
    facts = with_landing(facts, components, landing)
    facts.installations = [
        each.model_copy(update={"version": landing.version.text})
        if each.component in components
        or (CORE_COMPONENT in components and is_released_with_core(each.component))
        else each
        for each in facts.installations
    ]
    return facts


def workloads_below(facts: ClusterFacts, version: Version) -> Workloads:
    """The clusters with a part that is older than `version`, as they will be once they run it."""
    return Workloads.joined(
        [each for each in facts.workloads or [] if version_of(each.kubernetes) < version], version.text
    )


def after_workloads(facts: ClusterFacts, version: Version) -> ClusterFacts:
    groups = facts.workloads or []
    lowest = Workloads.joined(
        [each for each in groups if version_of(each.kubernetes) <= version], version.text
    )
    higher = [each for each in groups if version_of(each.kubernetes) > version]
    return facts.model_copy(update={"workloads": [lowest, *higher]})
