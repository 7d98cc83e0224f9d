"""The Flux expressions and the Argo CD script, evaluated by real CEL and Lua libraries."""

import itertools
from functools import cache

import celpy
import yaml
from lupa.lua51 import LuaRuntime

from hack.testbed import REPOSITORY
from hack.testbed.configmap_feed import widget_feed, widget_notes
from hack.testbed.feeds import Feed, releasefeed
from hack.testbed.operator import NAMESPACE, Operator, install

EXAMPLES = REPOSITORY / "examples/gitops"
GENERATION = 5


@cache
def flux_programs():
    gate, _ = yaml.safe_load_all((EXAMPLES / "flux.yaml").read_text())
    (check,) = gate["spec"]["healthCheckExprs"]
    cel = celpy.Environment()
    return {
        outcome: cel.program(cel.compile(check[outcome])) for outcome in ("inProgress", "failed", "current")
    }


def flux(feed):
    """Flux takes the first that holds, with the object's top-level fields as variables."""
    fields = {name: celpy.json_to_cel(value) for name, value in feed.items()}
    return next((outcome for outcome, test in flux_programs().items() if test.evaluate(fields)), "inProgress")


@cache
def argo_script():
    data = yaml.safe_load((EXAMPLES / "argocd-cm.yaml").read_text())["data"]
    return data["resource.customizations.health.releasefeed.dev_ReleaseFeed"]


def argo(feed):
    """Argo CD runs Lua 5.1, by default without the standard libraries."""
    lua = LuaRuntime()
    lua.execute("string, table, math, os, io = nil")
    lua.globals().obj = lua.table_from(feed, recursive=True)
    health = lua.execute(argo_script())
    assert health["message"]
    return health["status"]


def feed_with(observed=GENERATION, **conditions):
    """Each condition is (status, the generation that it is about), or None."""
    feed = widget_feed("team", "widget", "v1.1.0")
    feed["metadata"]["generation"] = GENERATION
    listed = [
        {"type": kind, "status": state[0], "observedGeneration": state[1], "message": "Because"}
        for kind, state in conditions.items()
        if state
    ]
    return feed | {"status": {"observedGeneration": observed} | ({"conditions": listed} if listed else {})}


def test_of_all_statuses_only_a_current_ready_and_clear_one_is_green():
    holds = ("True", GENERATION)
    states = [None, ("True", GENERATION - 1), holds, ("False", GENERATION), ("Unknown", GENERATION)]
    for case in itertools.product([-1, GENERATION - 1, GENERATION], states, states, [None, holds]):
        observed, ready, clear, reconciling = case
        feed = feed_with(observed, Ready=ready, UpgradeClear=clear, Reconciling=reconciling)
        green = case == (GENERATION, holds, holds, None)
        assert (flux(feed) == "current", argo(feed) == "Healthy") == (green, green), case


def test_a_feed_with_no_status_at_all_is_not_green():
    feed = feed_with()
    del feed["status"]
    assert (flux(feed), argo(feed)) == ("inProgress", "Progressing")


def test_a_preset_is_not_green_before_it_has_a_verdict():
    assert argo(feed_with(Ready=("True", GENERATION)) | {"spec": {"provider": "capz"}}) == "Progressing"


def test_the_statuses_that_the_operator_really_writes(control_plane, namespace):
    def health(name):
        feed = control_plane.get("releasefeed", name, "-n", namespace)
        return flux(feed), argo(feed)

    feeds = {
        "clear": ({"target": "v1.1.0"}, "current", "Healthy"),
        "up-to-date": ({"target": "v1.0.0"}, "current", "Healthy"),
        "action-required": ({"target": "v1.2.0"}, "failed", "Degraded"),
        "unknown": ({"target": "v9.0.0"}, "inProgress", "Degraded"),
        "no-upgrade": ({}, "inProgress", "Healthy"),
        "invalid": ({"target": "v1.1.0", "versions": {"range": "soon"}}, "failed", "Degraded"),
        "suspended": ({"target": "v1.1.0", "suspend": True}, "inProgress", "Suspended"),
    }
    install(control_plane)
    control_plane.apply(widget_notes(namespace))
    control_plane.apply(*(widget_feed(namespace, name, **spec) for name, (spec, *_) in feeds.items()))
    assert health("clear") == ("inProgress", "Progressing")

    with Operator(control_plane.kubeconfig, f"--namespace={namespace}"):
        for name, (_, *expected) in feeds.items():
            Feed(control_plane, namespace, name).until()
            assert list(health(name)) == expected, name

    control_plane.apply(widget_feed(namespace, "clear", "v1.2.0"))
    assert health("clear") == ("inProgress", "Progressing")


def test_the_argo_cd_hook_runs_after_the_feed_and_fails_until_it_is_clear(control_plane):
    path = EXAMPLES / "argocd-gate.yaml"
    feed, job = yaml.safe_load_all(path.read_text())
    waves = [int(each["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"]) for each in (feed, job)]
    assert waves[0] < waves[1] < 0
    assert job["metadata"]["annotations"]["argocd.argoproj.io/hook"] == "Sync"
    kubeconfig = install(control_plane)
    control_plane.kubectl("create", "--dry-run=server", "--validate=strict", "-f", path)
    (container,) = job["spec"]["template"]["spec"]["containers"]
    control_plane.apply(widget_notes(NAMESPACE))
    with Operator(kubeconfig):
        for target, code in (("v1.2.0", 1), ("v1.1.0", 0)):
            control_plane.apply(widget_feed(NAMESPACE, "capz", target))
            Feed(control_plane, NAMESPACE, "capz").ready()
            assert releasefeed(*container["args"], "--kubeconfig", kubeconfig).returncode == code
    control_plane.kubectl("delete", "releasefeed", "capz", "-n", NAMESPACE)
