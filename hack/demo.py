"""`make demo`: one upgrade of an invented provider, on a real control plane.

With `--notes DIR`, each file or folder in DIR becomes a feed instead.
"""

import argparse
import re
import shlex
import sys
from pathlib import Path

import yaml

from hack.testbed import REPOSITORY
from hack.testbed.controlplane import ControlPlane
from hack.testbed.feeds import Feed, condition
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import NAMESPACE, Operator, install, wait_for_crds
from releasefeed.api.objects import valid_name
from releasefeed.api.versions import parse_version, version_in_file_name
from releasefeed.components.variables import with_defaults

EXAMPLE = REPOSITORY / "examples" / "demo"


class Demo:
    def __init__(self, plane: ControlPlane, github: GitHubServer) -> None:
        self.plane, self.github = plane, github

    def kubectl(self, *args: str) -> None:
        print(f"$ kubectl {shlex.join(args)}\n{self.plane.kubectl('-n', NAMESPACE, *args)}")

    def plan(self, feed: Feed, *args: str) -> None:
        result = feed.command("plan", *args)
        print(f"$ releasefeed plan {shlex.join([feed.name, *args])}\n{result.stdout}{result.stderr}")

    def show_releases(self) -> None:
        self.kubectl("get", "providerreleases", "--sort-by=.status.sortKey")
        self.kubectl("get", "releasefeeds")

    def orchard(self) -> None:
        say("Orchard v1.0.1 runs here, with two OrchardClusters. A local server stands in for GitHub.")
        self.plane.kubectl("create", "namespace", "orchard-system")
        self.plane.apply(*yaml.safe_load_all(with_defaults((EXAMPLE / "crds" / "v1.0.1.yaml").read_text())))
        self.plane.wait_until_established()
        wait_for_crds(self.plane)
        self.plane.kubectl("create", "namespace", "prod")
        self.plane.kubectl("apply", "-f", EXAMPLE / "clusters.yaml")
        repository = self.github.repository("example/orchard")
        for notes in sorted((EXAMPLE / "notes").glob("v*.md")):
            assets = {
                "crds.yaml": (EXAMPLE / "crds" / f"{notes.stem}.yaml").read_bytes(),
                "metadata.yaml": (EXAMPLE / "notes" / "metadata.yaml").read_bytes(),
            }
            text = notes.read_text()
            date = re.search(r"\d{4}-\d\d-\d\d", text)[0]
            repository.release(notes.stem, text, assets=assets, published_at=f"{date}T12:00:00Z")
        spec = {
            "source": self.github.source("example/orchard"),
            "crds": [{"asset": "crds.yaml"}],
            "upgrade": {"installed": {"version": "v1.0.1"}, "maxMinorStep": 1},
        }
        print(f"The feed's spec:\n\n{yaml.safe_dump(spec, sort_keys=False)}")
        feed = Feed(self.plane, NAMESPACE, "orchard").apply(spec)
        feed.ready()
        feed.compared()
        feed.sync()
        self.show_releases()
        say("The notes of v1.1.0 flag no break. Its CRDs show one, and it hits the cluster west.")
        say("Those of v1.2.0 only call ScaleGuard beta. Its manifest turns that gate on in the controller.")
        self.plan(feed)
        say("Fix west. The verdict follows by itself, and the first hop can be applied.")
        fix = '[{"op": "replace", "path": "/spec/subnets/0/role", "value": "node"}]'
        self.kubectl("-n", "prod", "patch", "orchardcluster", "west", "--type=json", "-p", fix)
        feed.until(lambda status: status["upgrade"]["hops"][0]["verdict"] == "Clear")
        self.kubectl("get", "releasefeeds")
        self.plan(feed, "--next")

    def own_notes(self, folder: Path) -> None:
        feeds = []
        for name, path in sources_in(folder).items():
            repository = self.github.repository(f"local/{name}")
            if path.is_dir():
                repository.copy(path, "notes")
            else:
                repository.write(path.name, path.read_bytes())
            source = self.github.source(f"local/{name}", path="notes" if path.is_dir() else path.name)
            feeds.append(
                Feed(self.plane, NAMESPACE, name).apply({"source": source, "versions": {"limit": 1000}})
            )
        for feed in feeds:
            if (ready := condition(feed.until()))["status"] != "True":
                print(f"{feed.name}: {ready['reason']}: {ready['message']}\n")
        self.show_releases()
        releases = {feed.name: feed.releases() for feed in feeds}
        say(f"{sum(map(len, releases.values()))} ProviderReleases.")
        for feed in feeds:
            if len(releases[feed.name]) > 1:
                previous, target = sorted(releases[feed.name], key=parse_version)[-2:]
                feed.patch({"upgrade": {"installed": {"version": previous}, "target": target}}).ready()
                self.plan(feed)
                return


def sources_in(folder: Path) -> dict[str, Path]:
    """By feed name. A folder whose notes are all named by version is one provider's history."""
    paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    notes = [path for path in paths if path.suffix not in (".yaml", ".yml") and path.stem.upper() != "README"]
    if all(parse_version(path.stem) and version_in_file_name(path.name) for path in notes):
        notes = [folder.resolve()]
    names = [valid_name((path.name if path.is_dir() else path.stem).lower(), 63) for path in notes]
    return {
        name if names.count(name) == 1 else f"{name}-{index}": notes[index]
        for index, name in enumerate(names)
    }


def say(text: str) -> None:
    print(f"# {text}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=Path, metavar="DIR")
    notes = parser.parse_args().notes
    if notes and not notes.is_dir():
        sys.exit(f"{notes} is not a folder")
    say("Starting etcd, kube-apiserver and the operator.")
    with (
        ControlPlane() as plane,
        GitHubServer() as github,
        Operator(install(plane), "--allow-network=127.0.0.1/32", "--refresh-seconds=2"),
    ):
        demo = Demo(plane, github)
        demo.own_notes(notes) if notes else demo.orchard()


if __name__ == "__main__":
    main()
