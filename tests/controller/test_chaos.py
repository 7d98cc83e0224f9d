"""A seeded run of faults ends in the state of an undisturbed run, and nobody ever sees a false Clear.

Every kind of fault comes once. RELEASEFEED_FAULTS=100 makes the run longer.
"""

import json
import os
import random
import secrets
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress

import pytest
import requests

from hack.testbed.apiproxy import ApiProxy
from hack.testbed.controlplane import wait_until
from hack.testbed.feeds import Feed, condition
from hack.testbed.forges import faults
from hack.testbed.operator import NAMESPACE, SERVICE_ACCOUNT, Operator, install
from hack.testbed.widget import FIX, as_asset, breaking, crd_with_roles, install_crds, instance

OLD_CRD, NEW_CRD = crd_with_roles("Widget", "node", "all"), crd_with_roles("Widget", "node")
NEVER_CLEAR = ("crds", "notes")
PATIENCE = 90

FORGE_FAULTS = {
    "an error on the second page": (faults.status(500), "page=2"),
    "a cut body": (faults.cut_body, ""),
    "an endless body": (faults.endless_body, ""),
    "a slow answer": (faults.delay(3), ""),
    "a compression bomb": (faults.compression_bomb, ""),
    "a login page": (faults.login_page, ""),
    "an empty list": (faults.empty_list, "releases"),
    "an empty second page": (faults.empty_list, "page=2"),
    "a hang-up": (faults.hang_up, ""),
    "a primary rate limit": (faults.primary_rate_limit(2), ""),
    "a secondary rate limit": (faults.secondary_rate_limit(2), ""),
}
API_FAULTS = {
    "a 429": (429, lambda method, path: "providerreleases" in path and "watch" not in path),
    "a 500 on a write": (500, lambda method, path: method == "POST" and "providerreleases" in path),
    "a conflict on a release": (409, lambda method, path: method != "GET" and "providerreleases?" in path),
    "a conflict on a status": (409, lambda method, path: "/status" in path),
    "an expired continue token": (410, lambda method, path: "continue=" in path),
    "an expired watch on feeds": (410, lambda method, path: "releasefeeds?" in path and "watch=true" in path),
    "an expired watch on releases": (410, lambda method, path: "providerreleases?watch=true" in path),
}


class Run:
    def __init__(self, plane, github, proxy, folder, cleanup):
        self.plane, self.github, self.proxy, self.cleanup = plane, github, proxy, cleanup
        self.rng, self.kubeconfig, self.patches = random.Random(7), folder / "kubeconfig", 0
        github.largest_page = 4
        self.feeds = {name: Feed(plane, NAMESPACE, name) for name in ("crds", "notes", "private")}
        self.specs = {name: {"source": github.source(f"acme/{name}")} for name in self.feeds}
        installed = {"installed": {"version": "v1.0.0"}}
        self.specs["crds"] |= {"crds": [{"asset": "crds.yaml"}], "upgrade": installed | {"target": "v1.1.0"}}
        self.specs["notes"] |= {"upgrade": installed | {"notesOnly": True}, "versions": {"limit": 3}}
        self.specs["private"] |= {"upgrade": installed | {"notesOnly": True}}
        self.specs["private"]["source"]["secretRef"] = {"name": "forge"}
        for name in self.feeds:
            repository = github.repository(f"acme/{name}", private=name == "private")
            repository.release("v1.0.0", FIX, assets=as_asset(OLD_CRD))
            repository.release(
                "v1.0.1", breaking("TLS is required.") if name == "notes" else FIX, assets=as_asset(OLD_CRD)
            )
            repository.release("v1.1.0", FIX, assets=as_asset(NEW_CRD))
        for _ in range(3):
            self.publish()
        self.replace_forge_token()
        self.binding = None
        self.rotate_service_account_token()

    def start_operator(self):
        self.operator = self.cleanup.enter_context(Operator(self.kubeconfig, "--allow-network=127.0.0.1/32"))

    def publish(self):
        self.patches += 1
        # Its content is its own, or it would not be downloaded.
        assets = {name: f"{text}\n# {self.patches}\n" for name, text in as_asset(NEW_CRD).items()}
        for repository in self.github.repositories.values():
            repository.release(f"v1.1.{self.patches}", FIX, assets=assets)

    def stir(self):
        """Gives the operator something to fetch and to write."""
        self.publish()
        self.plane.kubectl(
            "-n",
            NAMESPACE,
            "annotate",
            "feeds",
            "--all",
            "--overwrite",
            f"releasefeed.dev/requested-at={self.patches}",
        )

    def stir_until(self, fired):
        deadline = time.monotonic() + PATIENCE
        self.stir()
        while not fired.wait(5):
            assert time.monotonic() < deadline, "the operator never came to the fault"
            self.stir()

    def spoil_forge(self, fault, where, server=None):
        fired = threading.Event()
        (server or self.github).inject(
            lambda *exchange: fired.set() or fault(*exchange), match=where, times=1
        )
        self.stir_until(fired)

    def spoil_api(self, status, applies):
        fired = self.proxy.refuse_once(status, applies)
        self.proxy.end_watches()
        self.stir_until(fired)

    def fail_a_download(self):
        self.spoil_forge(faults.status(503), "", self.github.downloads)

    def loop_redirects(self):
        self.github.inject(faults.redirect_loop)
        self.stir()
        self.feeds["notes"].reason("Unreachable")
        self.github.heal()

    def replace_forge_token(self):
        token = secrets.token_hex(8)
        self.github.tokens = {token}
        if self.patches > 3:
            self.stir()
        metadata = {"name": "forge", "namespace": NAMESPACE}
        self.plane.apply(
            {
                "apiVersion": "v1",
                "kind": "Secret",
                "metadata": metadata,
                "stringData": {"token": token, "host": self.github.host},
            }
        )

    def rotate_service_account_token(self):
        """Each token is bound to a Secret, and deleting that revokes it."""
        old, self.binding = self.binding, f"binding-{secrets.token_hex(4)}"
        self.plane.kubectl("-n", NAMESPACE, "create", "secret", "generic", self.binding)
        bound = ("--bound-object-kind=Secret", f"--bound-object-name={self.binding}", "--duration=2h")
        token = self.plane.kubectl("-n", NAMESPACE, "create", "token", SERVICE_ACCOUNT, *bound).strip()
        direct = self.plane.kubeconfig_for(NAMESPACE, SERVICE_ACCOUNT)
        config = json.loads(direct.read_text())
        config["users"][0]["user"]["token"] = token
        direct.write_text(json.dumps(config))
        self.proxy.route(direct, self.kubeconfig)
        if old:
            self.plane.kubectl("-n", NAMESPACE, "delete", "secret", old)

    def kill_in_a_sync(self):
        writing = self.proxy.refuse_once(
            429, lambda method, path: method != "GET" and "providerreleases" in path
        )
        self.stir_until(writing)
        self.operator.kill()
        self.start_operator()

    def restart_api_server(self):
        self.stir()
        self.plane.restart_api_server()

    def freeze_api_server(self):
        self.stir()
        with self.plane.frozen():
            time.sleep(self.rng.choice([3, 10]))

    def recreate_a_feed(self):
        name = self.rng.choice(list(self.feeds))
        self.stir()
        self.feeds[name].kubectl("delete", "releasefeed", name)
        self.feeds[name].apply(self.specs[name])

    def delete_the_evidence(self):
        self.plane.kubectl(
            "-n",
            NAMESPACE,
            "delete",
            "prel",
            "notes-v1.0.1",
            "crds-v1.1.0",
            "--ignore-not-found",
            "--wait=false",
        )

    def edit_the_evidence(self):
        wait_until(lambda: "v1.0.1" in self.feeds["notes"].releases(), PATIENCE)
        self.plane.kubectl(
            "-n",
            NAMESPACE,
            "patch",
            "prel",
            "notes-v1.0.1",
            "--type=merge",
            "-p",
            '{"status": {"breakingChanges": []}}',
        )

    def faults(self):
        others = [
            self.fail_a_download,
            self.loop_redirects,
            self.replace_forge_token,
            self.rotate_service_account_token,
            self.kill_in_a_sync,
            self.restart_api_server,
            self.freeze_api_server,
            self.recreate_a_feed,
            self.delete_the_evidence,
            self.edit_the_evidence,
        ]
        return (
            {name: lambda how=how: self.spoil_forge(*how) for name, how in FORGE_FAULTS.items()}
            | {name: lambda how=how: self.spoil_api(*how) for name, how in API_FAULTS.items()}
            | {fault.__name__.replace("_", " "): fault for fault in others}
        )

    def settled_state(self):
        """Reached with no request for a sync: the operator has to recover by itself."""
        state = {}
        for name, feed in self.feeds.items():
            feed.until(
                lambda status: (
                    condition(status)["status"] == "True"
                    and status["latestVersion"] == f"v1.1.{self.patches}"
                ),
                300,
            )
            wait_until(
                lambda feed=feed: (
                    {each["status"]["crds"] for each in feed.releases().values()}
                    <= {"Compared", "NotConfigured"}
                ),
                300,
            )
            status = feed.until(
                lambda status: condition(status)["status"] == "True" and not status["upgrade"]["unchecked"],
                300,
            )
            for each in status["conditions"]:
                del each["lastTransitionTime"]
            status.pop("lastHandledRequest", None)
            del status["checkpoint"]["inventory"], status["checkpoint"]["validators"]
            state[name] = status, {version: each["status"] for version, each in feed.releases().items()}
        return state


def watch_verdicts(plane, seen, stop):
    """Adds every (feed, verdict) that the API server ever showed."""
    token = json.loads(plane.kubeconfig.read_text())["users"][0]["user"]["token"]
    session, version = requests.Session(), ""
    session.trust_env, session.verify, session.headers["Authorization"] = (
        False,
        str(plane.ca_file),
        f"Bearer {token}",
    )
    while not stop.wait(0.1):
        with suppress(requests.RequestException):
            query = {"watch": "true", "timeoutSeconds": 5, "resourceVersion": version}
            answer = session.get(
                f"{plane.url}/apis/releasefeed.dev/v1alpha1/releasefeeds",
                params=query,
                stream=True,
                timeout=15,
            )
            for line in answer.iter_lines() if answer.ok else []:
                metadata, status = (json.loads(line)["object"].get(key) for key in ("metadata", "status"))
                version = metadata.get("resourceVersion", "")
                if "name" in metadata and "upgrade" in status:
                    seen.add((metadata["name"], status["upgrade"]["verdict"]))


@pytest.mark.timeout(3600)
def test_faults_leave_no_trace(plane, github, tmp_path):
    install(plane)
    install_crds(plane, OLD_CRD)
    plane.apply(*(instance(OLD_CRD, "default", name, spec={"role": "all"}) for name in ("a", "b", "c")))
    seen, stop = set(), threading.Event()
    threading.Thread(target=watch_verdicts, args=(plane, seen, stop), daemon=True).start()
    with ExitStack() as cleanup:
        cleanup.callback(stop.set)
        run = Run(plane, github, cleanup.enter_context(ApiProxy(plane, page_size=2)), tmp_path, cleanup)
        run.start_operator()
        for name, feed in run.feeds.items():
            feed.apply(run.specs[name])
        kinds = run.faults()
        count = max(int(os.environ.get("RELEASEFEED_FAULTS", 0)), len(kinds))
        schedule = run.rng.sample(list(kinds), len(kinds)) + run.rng.choices(
            list(kinds), k=count - len(kinds)
        )
        for name in schedule:
            print(name)
            kinds[name]()
            assert run.feeds[run.rng.choice(NEVER_CLEAR)].command("check").returncode in (1, 2)
        disturbed = run.settled_state()
        assert (run.operator.returncode, "Traceback" in run.operator.log) == (None, False)

        run.operator.stop()
        plane.kubectl("-n", NAMESPACE, "delete", "feeds,prels", "--all", "--wait=false")
        run.start_operator()
        for name, feed in run.feeds.items():
            feed.apply(run.specs[name])
        assert disturbed == run.settled_state()

    assert {(name, "ActionRequired") for name in NEVER_CLEAR} | {("private", "Clear")} <= seen
    assert not {(name, verdict) for name in NEVER_CLEAR for verdict in ("Clear", "UpToDate")} & seen
    print(f"survived {len(schedule)} faults: {dict(Counter(schedule))}")
