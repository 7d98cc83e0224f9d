"""`check --git-diff` in a large repository, with its downloads already in the cache."""

import os
import sys
from contextlib import chdir
from unittest import mock

import yaml

from hack.bench.inputs import Inputs
from hack.bench.measuring import Report, side_by_side, time_once
from hack.testbed.checkout import Checkout
from hack.testbed.feeds import feed_manifest
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import RELEASEFEED
from hack.testbed.widget import FIX, as_asset, crd_with_roles, instance

_LOAD = """
import pathlib, yaml
files = pathlib.Path().rglob("*.yaml")
print(sum(len(list(yaml.load_all(file.read_bytes(), yaml.CSafeLoader))) for file in files))
"""
_PROVIDER = """\
apiVersion: operator.cluster.x-k8s.io/v1alpha2
kind: InfrastructureProvider
metadata: {name: aws}
spec: {version: %s}
"""
_OLD, _NEW = crd_with_roles("Subnet", "all", "node"), crd_with_roles("Subnet", "node")


def git_diff(inputs: Inputs, report: Report) -> None:
    report.heading("check --git-diff with a warm cache, beside PyYAML's C loader only loading")
    with GitHubServer() as github, mock.patch.dict(os.environ, XDG_CACHE_HOME=str(inputs.scratch / "cache")):
        for version, definition in (("v1.0.0", _OLD), ("v1.1.0", _NEW)):
            github.repository("acme/aws").release(
                version, f"{FIX}- Fix {version}.", assets=as_asset(definition)
            )
        spec = {"provider": "capa", "source": github.source("acme/aws"), "crds": [{"asset": "crds.yaml"}]}
        for count, share, targets in ((100, 10, ()), (10_000, 10, (1, 2)), (10_000, 1, (1, 2))):
            files = {
                f"teams/{n // 100}/{n}.yaml": _manifest(n, is_providers=n % share == 0) for n in range(count)
            }
            files |= {"feed.yaml": feed_manifest("capa", spec), "aws.yaml": _PROVIDER % "v1.0.0"}
            checkout = Checkout(inputs.scratch / f"repository-{count}-{share}", files)
            checkout.commit({"aws.yaml": _PROVIDER % "v1.1.0"})
            plan = [RELEASEFEED, "plan", "--git-diff", "main", "-o", "json"]
            with chdir(checkout.root):
                time_once(plan)
                ours, theirs = side_by_side(plan, [sys.executable, "-c", _LOAD])
            assert ours.json()["steps"][0]["findings"][0]["affected"]["count"] == count // 100
            report.ratio(f"{count} manifests, {100 // share}% the provider's", ours, theirs, *targets)


def _manifest(number: int, *, is_providers: bool) -> str:
    """About 1 KB, as a typical object in Git is."""
    labels = {"app.kubernetes.io/name": f"service-{number}", "team": f"team-{number // 100}"}
    settings = [{"name": f"SETTING_{each}", "value": f"value-{number}-{each}"} for each in range(12)]
    if is_providers:
        spec = {"role": "node" if number % 100 else "all", "tags": labels, "routes": settings}
        manifest = instance(_OLD, "prod", f"subnet-{number}", spec=spec)
    else:
        container = {"name": "main", "image": f"registry.example/service:1.{number}.0", "env": settings}
        template = {"metadata": {"labels": dict(labels)}, "spec": {"containers": [container]}}
        manifest = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": f"service-{number}"}}
        manifest["spec"] = {"selector": {"matchLabels": labels}, "template": template}
    return yaml.dump(manifest, Dumper=yaml.CSafeDumper)
