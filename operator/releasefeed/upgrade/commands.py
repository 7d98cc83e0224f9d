"""How to apply a hop, in the way that this cluster was installed, and how to see that it worked."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from releasefeed.api.affected import Stock
from releasefeed.api.finding import Basis, Finding, Step
from releasefeed.api.installation import (
    CORE_COMPONENT,
    OPERATOR_KINDS,
    Installation,
    Installer,
    split_component,
)
from releasefeed.api.plan import Hop
from releasefeed.api.presets import Preset, all_presets, preset_of
from releasefeed.api.subjects import Subject, SubjectType
from releasefeed.api.versions import Version, version_of
from releasefeed.upgrade.inputs import PlanInputs

_TIMEOUT = "--timeout=10m"
_DROPS = "clusterctl drops the arguments that were added to a controller by hand"
_ANY_FLAG = Subject(type=SubjectType.FLAG, name="*")
_CORE_AND_KUBEADM = ("cluster-api", "bootstrap-kubeadm", "control-plane-kubeadm")


@dataclass(frozen=True)
class _Upgrade:
    hop: Hop
    inputs: PlanInputs
    preset: Preset | None
    installations: list[Installation]  # those that one installer moves
    core: Version | None


def add_instructions(hop: Hop, inputs: PlanInputs, core: Version | None) -> None:
    """`core` is the Cluster API that runs after the hop."""
    if hop.from_ == hop.version:
        return
    preset = preset_of(inputs.spec)
    end = version_of(hop.version)
    # One that lags may be released with others that are already further.
    moved = [
        each
        for each in _moved_by(inputs, preset, core, end)
        if not each.version or version_of(each.version) < end
    ]
    for installer, instruct in _INSTRUCTIONS.items():
        if own := [each for each in moved if each.installer == installer and not each.file]:
            instruct(_Upgrade(hop, inputs, preset, own, core))
    if files := sorted({each.file for each in moved if each.file}):
        hop.preparations.append(Step(text=f"Set {hop.version} in {', '.join(files)}, and merge."))
    elif not moved:
        hop.preparations.append(Step(text=f"Apply {hop.version}, and wait until its controller is ready."))


def _moved_by(
    inputs: PlanInputs, preset: Preset | None, core: Version | None, end: Version
) -> list[Installation]:
    """With no cluster to look at, a Cluster API provider is taken to be as `clusterctl init` installs it."""
    together = [each for each in all_presets() if each.core] if preset and preset.core else [preset]
    names = {
        inputs.name,
        *(name for each in filter(None, together) for name in (each.name, *each.components)),
    }
    record = inputs.spec.upgrade and inputs.spec.upgrade.installed and inputs.spec.upgrade.installed.from_
    found = [
        each
        for each in inputs.cluster.installations
        if each.component in names or (record and record.name == each.name)
    ]
    if found or not preset or (record and record.kind != "Provider"):
        return found
    usual = [*_CORE_AND_KUBEADM, *preset.components] if preset.core else preset.components
    stays = (
        {CORE_COMPONENT: core.text} if core and CORE_COMPONENT not in preset.components and core > end else {}
    )
    return [
        Installation(component=name, version=stays.get(name), installer=Installer.CLUSTERCTL)
        for name in dict.fromkeys(usual)
    ]


def _clusterctl(upgrade: _Upgrade) -> None:
    hop, preset = upgrade.hop, upgrade.preset
    core = upgrade.core
    which = f"clusterctl {core}" if core else "the clusterctl of the Cluster API version that runs"
    text = f"Use {which}, with the variables of `clusterctl init` exported again."
    if preset and preset.core and (cert_manager := _cert_manager(upgrade)):
        text += f" It first moves a cert-manager that it installed to {cert_manager}."
    hop.preparations += [Step(text=text), *_added_by_hand(upgrade), *(preset.before if preset else [])]
    typed = sorted(
        (split_component(each.component) for each in upgrade.installations),
        key=lambda each: list(OPERATOR_KINDS).index(each[0]),
    )
    flags = [shlex.join([f"--{kind}", f"{name}:{hop.version}"]) for kind, name in typed]
    hop.commands.append(" \\\n  ".join(["clusterctl upgrade apply", *flags, "--wait-providers"]))
    command = "kubectl get providers.clusterctl.cluster.x-k8s.io -A"
    hop.verification.append(Step(text=f"See that the inventory shows {hop.version}:", command=command))


def _added_by_hand(upgrade: _Upgrade) -> list[Step]:
    """clusterctl makes each controller anew, from the manifest alone."""
    inputs, installed = upgrade.inputs, upgrade.inputs.installed
    compared = (each.comparison_from(installed) for each in inputs.releases if isinstance(installed, Version))
    stock = inputs.examine and next((each for each in compared if each and each.containers), None)
    if not (inputs.examine and stock):
        return [Step(text=f"{_DROPS}.")]
    # An examiner may remember its answers by id, and the feeds of a joint plan share one.
    asked = Finding(id=f"arguments of {inputs.name}", title="", basis=Basis.COMPONENTS, subjects=[_ANY_FLAG])
    affected = inputs.examine([asked], Stock(stock.groups, stock.containers or []))[asked.id]
    named = [
        f"{each.name} ({', '.join(f'`{name}`' for name in each.fields or [])})" for each in affected.objects
    ]
    return (
        []
        if affected.proved_none
        else [Step(text=f"{_DROPS}: {'; '.join(named)}." if named else f"{_DROPS}.")]
    )


def _cert_manager(upgrade: _Upgrade) -> str | None:
    """Patches of earlier series are on other branches."""
    end = version_of(upgrade.hop.version)
    stated = {
        release.semver: release.compatibility.cert_manager
        for release in upgrade.inputs.releases
        if release.compatibility.cert_manager
        and release.semver <= end
        and (release.semver.series == end.series or not release.semver.is_patch)
    }
    return stated[max(stated)] if stated else None


def _cluster_api_operator(upgrade: _Upgrade) -> None:
    hop, waits = upgrade.hop, []
    for each in upgrade.installations:
        kubectl = ["kubectl", "-n", each.namespace]
        name = f"{OPERATOR_KINDS[split_component(each.component)[0]].lower()}/{each.name}"
        patch = json.dumps({"spec": {"version": hop.version}})
        hop.commands.append(shlex.join([*kubectl, "patch", name, "--type=merge", "-p", patch]))
        installed = f"--for=jsonpath={{.status.installedVersion}}={hop.version}"
        waits.append(shlex.join([*kubectl, "wait", name, installed, _TIMEOUT]))
    hop.verification.append(Step(text="Wait until the operator has installed it:", command="\n".join(waits)))


def _helm(upgrade: _Upgrade) -> None:
    hop, preset = upgrade.hop, upgrade.preset
    if preset and preset.chart and preset.chart_repository:
        chart = shlex.join([preset.chart, "--repo", preset.chart_repository])
    else:
        chart = '"${CHART:?}"'
        hop.preparations.append(
            Step(text=f"Set CHART to the chart, and check that {hop.version} is its version.")
        )
    for each in upgrade.installations:
        flags = shlex.join(
            ["-n", each.namespace, "--version", hop.version, "--reset-then-reuse-values", "--wait"]
        )
        hop.commands.append(f"helm upgrade {shlex.quote(each.name)} {chart} \\\n  {flags}")
        status = shlex.join(["helm", "status", each.name, "-n", each.namespace])
        hop.verification.append(Step(text="See that the release is deployed:", command=status))


def _flux(upgrade: _Upgrade) -> None:
    hop = upgrade.hop
    for each in upgrade.installations:
        text = f"In Git, move HelmRelease {each.namespace}/{each.name} to {hop.version}, and merge."
        hop.preparations.append(Step(text=text))
        wait = ["kubectl", "-n", each.namespace, "wait", f"helmrelease/{each.name}", "--for=condition=Ready"]
        hop.verification.append(Step(text="Once Flux has the commit:", command=shlex.join([*wait, _TIMEOUT])))


def _argo_cd(upgrade: _Upgrade) -> None:
    hop = upgrade.hop
    for each in upgrade.installations:
        hop.preparations.append(
            Step(text=f"In Git, move Application {each.name} to {hop.version}, and merge.")
        )
        hop.commands.append(shlex.join(["argocd", "app", "sync", "--", each.name]))
        wait = shlex.join(["argocd", "app", "wait", "--health", "--", each.name])
        hop.verification.append(Step(text="Wait until it is healthy:", command=wait))


def _manifests(upgrade: _Upgrade) -> None:
    hop = upgrade.hop
    hop.preparations.append(Step(text=f"Apply the manifests of {hop.version}, as you did those that run."))
    for each in upgrade.installations:
        rollout = ["kubectl", "-n", each.namespace, "rollout", "status", f"deployment/{each.name}", _TIMEOUT]
        hop.verification.append(Step(text="Wait for the rollout:", command=shlex.join(rollout)))


_INSTRUCTIONS: dict[Installer, Callable[[_Upgrade], None]] = {
    Installer.CLUSTERCTL: _clusterctl,
    Installer.CLUSTER_API_OPERATOR: _cluster_api_operator,
    Installer.HELM: _helm,
    Installer.FLUX: _flux,
    Installer.ARGO_CD: _argo_cd,
    Installer.MANIFESTS: _manifests,
}
