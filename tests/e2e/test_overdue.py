"""An operator that lives and cannot write leaves a verdict behind. `check` must not pass on it.

The test takes the operator's rights away, so it has this file's control plane to itself.
"""

import time

from hack.testbed.controlplane import wait_until
from hack.testbed.feeds import config_map
from hack.testbed.operator import NAMESPACE, SERVICE_ACCOUNT
from hack.testbed.widget import FIX, breaking


def test_check_refuses_a_clear_verdict_that_is_overdue(plane, feed):
    plane.apply(config_map("notes", feed.namespace, {"v1.0.0.md": FIX, "v1.1.0.md": FIX}))
    upgrade = {"installed": {"version": "v1.0.0"}, "notesOnly": True}
    feed.apply({"source": {"configMap": {"name": "notes"}}, "upgrade": upgrade}).verdict("Clear")
    assert feed.command("check").returncode == 0

    role = plane.get("clusterrole", "releasefeed-operator")
    read_only = [rule | {"verbs": ["get", "list", "watch"]} for rule in role["rules"]]
    plane.apply(role | {"metadata": {"name": "releasefeed-operator"}, "rules": read_only})
    operator = f"system:serviceaccount:{NAMESPACE}:{SERVICE_ACCOUNT}"
    wait_until(lambda: not plane.allows(operator, "create", "providerreleases.releasefeed.dev"))
    plane.apply(
        config_map("notes", feed.namespace, {"v1.0.0.md": FIX, "v1.1.0.md": breaking("TLS is required.")})
    )

    uid = feed.get()["metadata"]["uid"]

    def is_noted_on_the_lease():
        time.sleep(2)  # It takes 45 seconds, and each look starts a kubectl.
        return uid in str(plane.get("leases", "-n", NAMESPACE))

    wait_until(is_noted_on_the_lease, timeout=90)
    result = feed.command("check")
    assert feed.get()["status"]["upgrade"]["verdict"] == "Clear"
    assert (result.returncode, "overdue" in result.stdout) == (2, True)
