"""Hiding evidence never rules out a finding that was open."""

import copy
import random

import pytest

from tests.relevance.widgets import (
    ARGS,
    Upgrade,
    breaking,
    controller,
    crd,
    running,
    section,
    version,
    widget,
)

ENTRIES = [
    "The `--old-auth` flag has been removed",
    "util: Remove the `--zone` flag",
    "widgetctl: Remove the `--wide` flag",
    "The `Zones` feature gate has been removed",
    "ScaleGuard is now enabled by default",
    "Widget's `spec.legacy` is now ignored",
    "Remove Gear's `spec.diskType`",
    "Deprecate `spec.diskType`",
    "`spec.legacy` is now required",
    "API: Rename `spec.size` to `spec.capacity`",
    "Pools own their machines",
]
ADDED = ["--old-auth", "--zone=a", "--wide", "--feature-gates=Zones=true", "--feature-gates=ScaleGuard=true"]


def an_upgrade(folder, chance):
    notes = breaking(*chance.sample(ENTRIES, 6)) + section("Deprecations", "Deprecate the `--zone` flag")
    fields = chance.sample(["size", "legacy", "diskType"], 2)
    versions = chance.choice(
        [[version()], [version(fields=fields)], [version(storage=False), version("v2", fields)]]
    )
    gate = ARGS[1].replace("false", chance.choice(["true", "false"]))
    old = [crd(), crd(kind="Gear"), controller(*ARGS)]
    return Upgrade(folder, notes, old=old, new=[crd(*versions), crd(kind="Gear"), controller(ARGS[0], gate)])


def a_cluster(chance):
    def spec():
        return dict.fromkeys(chance.sample(["legacy", "diskType"], chance.randrange(3)), "x")

    objects = [widget(name, kind, **spec()) for name in "ab" for kind in ("Widget", "Gear")]
    return [running(*chance.sample(ADDED, chance.randrange(4))), *objects]


def with_less_to_see(objects):
    deployment, *rest = objects
    yield rest
    yield [deployment]
    yield []
    unrendered = copy.deepcopy(deployment)
    unrendered["spec"]["template"]["spec"]["containers"][0]["args"] = "{{ .Values.args }}"
    yield [unrendered, *rest]
    for kind in ("Widget", "Gear"):
        yield [each | {"spec": "{{ .Values.spec }}"} if each["kind"] == kind else each for each in objects]


def ids(findings, *, is_open):
    chosen = [each for each in findings if (each.state == "Open") == is_open]
    return {telling.id for each in chosen for telling in (each, *each.also)}


@pytest.mark.parametrize("seed", range(25))
def test_hiding_evidence_never_rules_out_an_open_finding(tmp_path, seed):
    chance = random.Random(seed)
    upgrade, objects = an_upgrade(tmp_path, chance), a_cluster(chance)
    was_open = ids(upgrade.findings(objects), is_open=True)
    assert was_open
    for fewer in with_less_to_see(objects):
        assert was_open <= ids(upgrade.findings(fewer), is_open=True), fewer
    upgrade.release.hop.names = upgrade.release.hop.containers = None
    assert was_open <= ids(upgrade.findings(objects), is_open=True)
