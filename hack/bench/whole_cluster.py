"""Cluster API v1.6 to v1.14 with the Azure provider: their real notes and manifests, through the operator."""

import time
from pathlib import Path

import yaml

from hack.bench.inputs import Inputs
from hack.bench.measuring import Report, side_by_side
from hack.bench.rig import Rig, running_rig
from hack.testbed.feeds import Feed
from hack.testbed.operator import NAMESPACE
from hack.testbed.widget import install_crds
from releasefeed.api.presets import preset_named
from releasefeed.api.versions import version_of

# Each preset's folder in the corpus, and its installed and target versions.
_PROVIDERS = {
    "cluster-api": ("cluster-api", "v1.6.3", "v1.14.0"),
    "capz": ("cluster-api-provider-azure", "v1.13.2", "v1.26.0"),
}


def plan_all(inputs: Inputs, report: Report) -> None:
    report.heading("plan --all from the operator's feeds, beside kubectl get -o json of what it reads")
    if not inputs.is_real:
        report.fact("skipped", "it needs the corpus")
        return
    with running_rig() as rig:
        kinds = [kind for name in _PROVIDERS for kind in _install(rig, inputs.corpus, name)]
        start, feeds = time.perf_counter(), [_publish(rig, inputs.corpus, name) for name in _PROVIDERS]
        for feed in feeds:
            feed.verdict("ActionRequired", 600)
        report.fact("from apply to both verdicts", f"{time.perf_counter() - start:.1f} s")
        for feed in feeds:
            feed.compared(900)
        report.bound("the operator's memory", rig.peak_megabytes, 200, "MB")
        ours, theirs = side_by_side(
            rig.releasefeed("plan", "--all", "-n", NAMESPACE, "-o", "json"),
            rig.kubectl("get", ",".join(["providerreleases", "deployments", *kinds]), "-A", "-o", "json"),
        )
        assert {step.get("feed") for step in ours.json()["steps"]} >= set(_PROVIDERS)
        report.ratio(f"{len(ours.json()['steps'])} steps", ours, theirs, 1, 2)


def _manifest(corpus: Path, name: str, version: str) -> Path | None:
    """The corpus has one for each series."""
    major, minor = version_of(version).series
    file = corpus / "upgrades" / _PROVIDERS[name][0] / "components" / f"v{major}.{minor}.0.yaml"
    return file if file.exists() else None


def _install(rig: Rig, corpus: Path, name: str) -> list[str]:
    """The installed release's CRDs, without the conversion webhooks that no pod would serve."""
    documents = yaml.load_all(_manifest(corpus, name, _PROVIDERS[name][1]).read_text(), yaml.CSafeLoader)
    crds = [each for each in documents if each and each["kind"] == "CustomResourceDefinition"]
    for each in crds:
        each["spec"].pop("conversion", None)
    install_crds(rig.plane, *crds)
    return [each["metadata"]["name"] for each in crds]


def _publish(rig: Rig, corpus: Path, name: str) -> Feed:
    (folder, installed, target), preset = _PROVIDERS[name], preset_named(name)
    history, repository = corpus / "history" / folder, rig.github.repository(preset.repository)
    for notes in (history / "CHANGELOG").glob("v*.md"):
        assets = {"metadata.yaml": (history / "metadata.yaml").read_bytes()}
        if manifest := _manifest(corpus, name, notes.stem):
            assets |= dict.fromkeys(preset.assets, manifest.read_bytes())
        repository.release(notes.stem, notes.read_text(), assets=assets)
    spec = {
        "provider": name,
        "source": {"github": {"apiURL": rig.github.api_url}},
        "guides": [],
        "upgrade": {"installed": {"version": installed}, "target": target},
    }
    return Feed(rig.plane, NAMESPACE, name).apply(spec)
