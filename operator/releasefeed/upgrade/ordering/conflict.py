"""Where no order exists: the two demands that stop the order which gets furthest."""

from collections.abc import Sequence
from dataclasses import replace

from releasefeed.api.order import Conflict
from releasefeed.upgrade.landings import Landing
from releasefeed.upgrade.ordering.search import Visit
from releasefeed.upgrade.ordering.stages import Member, Stage, Stages
from releasefeed.upgrade.requirements import ClusterState, Requirement, RequirementKind, minor_of, shortfall


def conflict_between(first: str, second: str, feeds: Sequence[str]) -> Conflict:
    return Conflict(
        message=f"no order exists: {first}, but {second}",
        demands=[first, second],
        feeds=[*dict.fromkeys(feeds)],
    )


def explain(stages: Stages, providers: Sequence[Member], dead_end: Visit) -> Conflict:
    return _DeadEnd(stages, providers, dead_end).conflict()


class _DeadEnd:
    def __init__(self, stages: Stages, providers: Sequence[Member], visit: Visit) -> None:
        self._stages, self._stage, self._core = stages, visit.stage, stages.core
        self._standing = list(zip(providers, visit.furthest, strict=True))
        if self._core:
            self._standing.append((self._core, visit.stage.core))

    def conflict(self) -> Conflict:
        state = self._stages.state(self._stage)
        stuck = [
            (member, landing, requirement)
            for member, at in self._standing
            for landing in [_following(member, at)]
            for requirement in landing.needs.requirements
            if shortfall(requirement, state)
        ]
        # A provider that waits for the core is not the cause, if the core waits for Kubernetes.
        stuck.sort(key=lambda each: each[2].kind.is_on_core)
        if stuck and not (stuck[0][2].kind.is_on_core and self._core_could_move()):
            member, landing, requirement = stuck[0]
            other, demand = self._against(requirement)
            return conflict_between(_demand(member, landing, requirement), demand, [member.name, *other])
        assert self._core
        stage = self._stage._replace(core=self._stage.core + 1)
        member, landing, requirement = self._broken_by(self._stages.state(stage))[0]
        offer = self._offer(requirement, stage)
        return conflict_between(offer, _demand(member, landing, requirement), [self._core.name, member.name])

    def _core_could_move(self) -> bool:
        return self._core is not None and self._stage.core < len(self._core.landings) - 1

    def _broken_by(self, after: ClusterState) -> list[tuple[Member, Landing, Requirement]]:
        before = self._stages.state(self._stage)
        return [
            (member, member.landings[at], requirement)
            for member, at in self._standing
            for requirement in member.landings[at].needs.requirements
            if (shortfall(requirement, after) or 0) > (shortfall(requirement, before) or 0)
        ]

    def _against(self, requirement: Requirement) -> tuple[list[str], str]:
        """The feed that keeps the requirement from being met, if it is one, and its demand."""
        kind, start = requirement.kind, self._stages.start
        if kind.is_on_core:
            return [self._core.name] if self._core else [], self._offer(requirement, self._stage)
        opposed: list[tuple[Member, Landing, Requirement]] = []
        if kind.is_minimum:
            state, bound = self._stages.state(self._stage), requirement.version
            met = (
                replace(state, workloads=(bound,))
                if kind.is_on_workloads
                else replace(state, kubernetes=bound)
            )
            opposed = [each for each in self._broken_by(met) if not each[2].kind.is_minimum]
        elif not shortfall(requirement, start):
            limit = ClusterState(requirement.version, (requirement.version,))
            opposed = [
                (member, landing, other)
                for member, _ in self._standing
                for landing in member.landings
                for other in landing.needs.requirements
                if other.kind.is_minimum and other.kind.is_on_workloads == kind.is_on_workloads
                if shortfall(other, limit)
            ]
        if opposed:
            return [opposed[0][0].name], _demand(*opposed[0])
        running = max(start.workloads or ()) if kind.is_on_workloads else start.kubernetes
        assert running
        who = "a workload cluster" if kind.is_on_workloads else "the management cluster"
        return [], f"{who} runs Kubernetes {minor_of(running)}" + (
            "" if kind.is_minimum else ", and cannot go back"
        )

    def _offer(self, requirement: Requirement, stage: Stage) -> str:
        state = self._stages.state(stage)
        core = "the Cluster API that runs"
        if self._core:
            core = f"{self._core.name} {self._core.landings[stage.core].version}"
        if requirement.kind == RequirementKind.CONTRACT:
            return f"{core} accepts only contract {' and '.join(state.contracts or ())}"
        return f"{core} serves only {' and '.join(state.served or ())}"


def _following(member: Member, at: int) -> Landing:
    """The landing that it has to reach next, or its target if it is there."""
    return member.landings[min(at + 1, len(member.landings) - 1)]


def _demand(member: Member, landing: Landing, requirement: Requirement) -> str:
    return f"{member.describe(landing)} {requirement}"
