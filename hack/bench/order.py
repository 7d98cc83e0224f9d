"""The joint order, in this process: it starts from releases that are already read."""

import time
from collections.abc import Callable

from hack.bench.inputs import Inputs
from hack.bench.measuring import Report, Timing, median
from releasefeed.api.affected import AffectedObject
from releasefeed.api.compatibility import Compatibility
from releasefeed.api.facts import ClusterFacts, Workloads
from releasefeed.api.release import Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.joint import plan_order
from releasefeed.upgrade.order import find_order

_HOPS = 20
_CLUSTER = ClusterFacts(
    kubernetes="v1.20.4",
    workloads=[
        Workloads(
            kubernetes="1.19",
            count=50,
            objects=[AffectedObject(kind="Cluster", name=f"c{n}") for n in range(50)],
        )
    ],
)


def order(inputs: Inputs, report: Report) -> None:
    report.heading(f"the joint order, {_HOPS} hops for each provider, with every step judged")
    for providers, is_stuck in ((20, False), (20, True), (100, False)):
        feeds = [_feed("core", _core, provider="capi")]
        feeds += [_feed(f"p{n}", _provider(n, is_stuck and n == 1)) for n in range(1, providers)]
        timings = []
        for _ in range(3):
            start = time.perf_counter()
            plan = plan_order(feeds, find_order(feeds))
            timings.append(Timing(time.perf_counter() - start))
        hops = sum(step.action == "Provider" for step in plan.steps)
        assert (hops, bool(plan.conflict)) == (0 if is_stuck else providers * _HOPS, is_stuck)
        work = f"{providers} providers, {'no order exists' if is_stuck else f'{len(plan.steps)} steps'}"
        if providers == 20:
            report.bound(work, median(timings).seconds, 1, "s")
        else:
            report.fact(work, str(median(timings)))


def _core(minor: int) -> Compatibility:
    return Compatibility(
        kubernetes=f">=1.{19 + minor}",
        kubernetes_max=f"1.{22 + minor}",
        workload_min=f"1.{17 + minor}",
        workload_max=f"1.{22 + minor}",
        contract="v1beta1" if minor < 11 else "v1beta2",
    )


def _provider(number: int, is_stuck: bool) -> Callable[[int], Compatibility]:
    """Each has ranges of its own, and follows the core at its own distance. One that is stuck stops late."""

    def compatibility(minor: int) -> Compatibility:
        built = max(0, minor - number % 4)
        return Compatibility(
            kubernetes=f">=1.{17 + minor + number % 3}",
            kubernetes_max=f"1.{min(23 + minor + number % 2, 37 if is_stuck else 99)}",
            contract="v1beta1" if built < 11 + number % 3 else "v1beta2",
            built_against=f"v1.{built}.0",
        )

    return compatibility


def _feed(name: str, compatibility: Callable[[int], Compatibility], **fields: str) -> PlanInputs:
    upgrade = {"maxMinorStep": 1, "notesOnly": True}
    spec = resolve_spec({"source": {"configMap": {"name": name}}, "upgrade": upgrade, **fields})
    releases = [
        Release(version=f"v1.{minor}.{patch}", compatibility=compatibility(minor))
        for minor in range(_HOPS + 1)
        for patch in range(5)
    ]
    return PlanInputs(spec, releases, releases[0].semver, _CLUSTER, name=name)
