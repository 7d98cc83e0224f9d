"""A control plane, a forge and an operator, watched cheaply enough not to disturb them."""

import json
import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

from hack.bench.measuring import Command
from hack.testbed.controlplane import ControlPlane, wait_until
from hack.testbed.feeds import API_VERSION, condition, feed_manifest
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import RELEASEFEED, Operator, install
from hack.testbed.tools import tool

WRITES = 'verb="(POST|PUT|PATCH|APPLY|DELETE)"'


class Rig:
    def __init__(self, plane: ControlPlane, github: GitHubServer) -> None:
        self.plane, self.github = plane, github
        self._kubeconfig = install(plane)
        token = json.loads(plane.kubeconfig.read_text())["users"][0]["user"]["token"]
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._tls = ssl.create_default_context(cafile=plane.ca_file)

    def new_operator(self) -> Operator:
        return Operator(self._kubeconfig, "--allow-network=127.0.0.1/32", refresh_seconds=None)

    def start_operator(self) -> None:
        self.operator = self.new_operator()
        wait_until(lambda: "leading" in self.operator.log)

    @property
    def peak_megabytes(self) -> float:
        return (
            int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.operator.pid}/status").read_text())[1]) / 1024
        )

    def kubectl(self, *args: str | Path) -> Command:
        return [tool("kubectl"), f"--kubeconfig={self.plane.kubeconfig}", *args]

    def releasefeed(self, *args: str | Path) -> Command:
        return [RELEASEFEED, *args, f"--kubeconfig={self.plane.kubeconfig}"]

    def connect(self) -> closing[HTTPSConnection]:
        return closing(HTTPSConnection(urlsplit(self.plane.url).netloc, context=self._tls, timeout=900))

    def publish(self, namespace: str, histories: list[dict[str, str]], **spec) -> list[dict]:
        """Puts each history on the forge, and gives their feeds, not yet applied."""
        self.plane.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
        feeds = []
        for number, history in enumerate(histories):
            repository = self.github.repository(f"{namespace}/feed-{number}")
            for version, body in history.items():
                repository.release(version, body)
            feeds.append(
                feed_manifest(
                    f"feed-{number}", {"source": self.github.source(repository.name), **spec}, namespace
                )
            )
        return feeds

    def apply(self, feeds: list[dict]) -> None:
        self.plane.kubectl(
            "apply", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": feeds})
        )

    def seconds_until_ready(self, feeds: list[dict]) -> float:
        start = time.perf_counter()
        self.apply(feeds)
        self.wait(feeds, lambda status: condition(status).get("status") == "True")
        return time.perf_counter() - start

    def wait(self, feeds: list[dict], holds: Callable[[dict], object]) -> None:
        waiting = {feed["metadata"]["name"] for feed in feeds}
        path = f"/apis/{API_VERSION}/namespaces/{feeds[0]['metadata']['namespace']}/releasefeeds"
        with self.connect() as connection:
            # From the cache: with an old etcd, a watch that insists on the latest state can time out.
            connection.request("GET", f"{path}?watch=true&resourceVersion=0", headers=self.headers)
            for line in connection.getresponse():
                feed = json.loads(line)["object"]
                assert condition(feed["status"]).get("status") != "False", feed["status"]
                if holds(feed["status"]):
                    waiting.discard(feed["metadata"]["name"])
                if not waiting:
                    return
        raise TimeoutError(f"the watch ended before {sorted(waiting)} were done")

    def request_round(self, feeds: list[dict]) -> float:
        request, start = str(time.time()), time.perf_counter()
        annotation = f"releasefeed.dev/requested-at={request}"
        names = [feed["metadata"]["name"] for feed in feeds]
        self.plane.kubectl(
            "-n", feeds[0]["metadata"]["namespace"], "annotate", "feeds", *names, "--overwrite", annotation
        )
        self.wait(feeds, lambda status: status.get("lastHandledRequest") == request)
        return time.perf_counter() - start

    def release_writes(self) -> float:
        return self.counted("apiserver_request_total", 'resource="providerreleases"', 'verb="(POST|PUT)"')

    def counted(self, metric: str, *patterns: str) -> float:
        """The sum of the API server's own samples of a metric whose labels match."""
        lines = self.plane.kubectl("get", "--raw", "/metrics").splitlines()
        samples = (line for line in lines if re.match(rf"{metric}\b", line))
        return sum(
            float(line.split()[-1]) for line in samples if all(re.search(each, line) for each in patterns)
        )


@contextmanager
def running_rig() -> Iterator[Rig]:
    with ControlPlane() as plane, GitHubServer() as github:
        rig = Rig(plane, github)
        rig.start_operator()
        time.sleep(5)  # For that long after a CRD is made, the API server holds each create for 2 s.
        try:
            yield rig
        finally:
            rig.operator.stop()
