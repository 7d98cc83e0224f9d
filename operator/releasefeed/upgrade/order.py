"""One order for the feeds of a management cluster: which hops they take, and what each will find.

`ordering` finds it. `joint` judges its hops, once the caller has compared their CRDs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from releasefeed.api.facts import ClusterFacts
from releasefeed.api.order import Conflict, StepAction
from releasefeed.api.versions import Version
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.landings import Landing
from releasefeed.upgrade.ordering.conflict import explain
from releasefeed.upgrade.ordering.members import Members
from releasefeed.upgrade.ordering.search import OrderSearch, ProviderHop
from releasefeed.upgrade.ordering.simulation import after_hop, after_workloads
from releasefeed.upgrade.ordering.stages import Member, Stage, Stages
from releasefeed.upgrade.requirements import RequirementKind, shortfall, state_of


@dataclass(frozen=True)
class PlannedStep:
    action: StepAction
    start: Version
    end: Version
    cluster: ClusterFacts  # as the step finds it
    feeds: tuple[str, ...] = ()  # the one that moves, and then those that move with it
    why: str | None = None
    is_acknowledged: bool = False  # all the requirements that a Kubernetes step is for


@dataclass
class Order:
    cluster: ClusterFacts  # after the last step
    steps: list[PlannedStep] = field(default_factory=list)
    ordered: set[str] = field(default_factory=set)  # the feeds whose hops it settles
    broken: list[str] = field(default_factory=list)
    conflict: Conflict | None = None
    bundled: dict[str, str] = field(default_factory=dict)  # a feed, and the one whose steps move its provider
    without_feed: list[str] = field(default_factory=list)  # the components that run, and that no feed follows

    def applied_to(self, inputs: PlanInputs) -> PlanInputs:
        """A feed's inputs with this order's hops. Where there is no order, it keeps its own."""
        if inputs.name not in self.ordered:
            return replace(inputs, cluster=self.cluster)
        own = [step for step in self.steps if inputs.name in step.feeds]
        clusters = [step.cluster for step in own] or [self.cluster]
        return replace(
            inputs, cluster=clusters[0], hop_ends=[step.end for step in own], hop_clusters=clusters
        )


def find_order(feeds: Sequence[PlanInputs]) -> Order:
    """The feeds have one cluster, and names of their own. One that is at its target only constrains."""
    members = Members(feeds)
    order = Order(
        members.cluster,
        broken=members.broken(),
        bundled=members.bundled,
        without_feed=members.components_without_feed(),
    )
    if parted := members.parted():
        return replace(order, conflict=parted)
    core, providers = members.core, members.providers
    stages = Stages(state_of(order.cluster), core, providers)
    result = OrderSearch(stages, providers).run()
    # A requirement that was acknowledged is given up only where no order meets it.
    if result.dead_end and (relaxed := members.without_acknowledged()) != (core, providers):
        core, providers = relaxed
        stages = Stages(state_of(order.cluster), core, providers)
        result = OrderSearch(stages, providers).run()
    if result.dead_end:
        return replace(order, conflict=explain(stages, providers, result.dead_end))
    order.ordered = members.names
    _Replay(order, members, stages, providers).run(result.stages)
    return order


class _Replay:
    """Applies each step to the simulated cluster."""

    def __init__(self, order: Order, members: Members, stages: Stages, providers: Sequence[Member]) -> None:
        self._order, self._members, self._stages, self._providers = order, members, stages, providers

    def run(self, way: Sequence[tuple[Stage, list[ProviderHop]]]) -> None:
        stages, core = self._stages, self._stages.core
        for name, installed, landing in self._members.catching_up():
            self._hop([name], installed, landing)
        # The landings in the order in which they run.
        arrivals = [(member, member.landings[0]) for member in filter(None, [core, *self._providers])]
        for stage, hops in way:
            arrivals += [(core, core.landings[stage.core])] if core else []
            arrivals += [
                (self._providers[hop.provider], self._providers[hop.provider].landings[hop.end])
                for hop in hops
            ]
        previous = Stage()
        for stage, hops in way:
            if stage.kubernetes != previous.kubernetes:
                start, end = stages.kubernetes[previous.kubernetes], stages.kubernetes[stage.kubernetes]
                self._upgrade(StepAction.MANAGEMENT_KUBERNETES, start, end, arrivals)
            if stage.workloads != previous.workloads:
                start, end = stages.workloads[previous.workloads], stages.workloads[stage.workloads]
                self._upgrade(StepAction.WORKLOAD_KUBERNETES, start, end, arrivals)
            if core and stage.core != previous.core:
                origin, landing = core.landings[previous.core], core.landings[stage.core]
                self._hop([core.name, *self._members.moving_with(landing.version)], origin.version, landing)
            for hop in hops:
                member = self._providers[hop.provider]
                self._hop([member.name], member.landings[hop.start].version, member.landings[hop.end])
            previous = stage

    def _hop(self, names: list[str], start: Version, end: Landing) -> None:
        order = self._order
        order.steps.append(PlannedStep(StepAction.PROVIDER, start, end.version, order.cluster, tuple(names)))
        order.cluster = after_hop(order.cluster, self._members.components[names[0]], end)

    def _upgrade(
        self, action: StepAction, start: Version, end: Version, arrivals: Sequence[tuple[Member, Landing]]
    ) -> None:
        order, state = self._order, state_of(self._order.cluster)
        is_of_workloads = action == StepAction.WORKLOAD_KUBERNETES
        kind = RequirementKind.WORKLOAD_MIN if is_of_workloads else RequirementKind.KUBERNETES_MIN
        reasons = [
            (self._members.is_acknowledged(member, minimum), f"{member.describe(landing)} {minimum}")
            for member, landing in arrivals
            if (minimum := landing.needs.by_kind.get(kind)) and shortfall(minimum, state)
        ]
        is_acknowledged, why = min(reasons, key=lambda reason: reason[0], default=(False, None))
        order.steps.append(PlannedStep(action, start, end, order.cluster, (), why, is_acknowledged))
        if is_of_workloads:
            order.cluster = after_workloads(order.cluster, end)
        else:
            order.cluster = order.cluster.model_copy(update={"kubernetes": end.text})
