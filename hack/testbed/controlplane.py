"""A real Kubernetes control plane on loopback: etcd, the API server and the controller manager.

It has RBAC, admission, garbage collection, namespace deletion and role aggregation. There is no kubelet, so
no pod ever runs: hack.testbed.operator starts the operator as a process beside it.
"""

import json
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, Self

import requests
import trustme

from hack.testbed.processes import CommandError, Process, free_port, run, wait_until
from hack.testbed.tools import tool

__all__ = ["CommandError", "ControlPlane", "wait_until"]

CONTROLLERS = ("garbage-collector-controller", "namespace-controller", "clusterrole-aggregation-controller")


class ControlPlane:
    """Use as a context manager. `kubeconfig` is an administrator's."""

    def __enter__(self) -> Self:
        with ExitStack() as self._cleanup:
            self._folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="cluster-")))
            self._start()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def kubectl(self, *args: str | Path, stdin: str | None = None) -> str:
        """Run kubectl as the administrator and return its stdout, or raise CommandError with its stderr."""
        cache = self._folder / "kubectl-cache"
        return run(
            tool("kubectl"), f"--kubeconfig={self.kubeconfig}", f"--cache-dir={cache}", *args, stdin=stdin
        )

    def apply(self, *objects: Mapping[str, Any]) -> None:
        """Server-side, since the annotation that a client-side apply writes cannot hold a large object."""
        manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        self.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=manifest)

    def get(self, *args: str) -> Any:
        """What `kubectl get ARGS -o json` prints, parsed."""
        return json.loads(self.kubectl("get", *args, "-o", "json"))

    def wait_until_established(self, *names: str) -> None:
        """Those named, or all. `kubectl wait` fails on a CRD that has no conditions yet."""

        def are_established() -> bool:
            found = self.get("crd", *names)
            listed = (each["status"].get("conditions") or [] for each in found.get("items", [found]))
            return all(
                any(c["type"] == "Established" and c["status"] == "True" for c in each) for each in listed
            )

        wait_until(are_established)

    def allows(self, user: str, verb: str, resource: str, namespace: str = "", name: str = "") -> bool:
        """Whether RBAC lets a user do this. `resource` is plural[.group][/subresource], served or not."""
        qualified, _, subresource = resource.partition("/")
        plural, _, group = qualified.partition(".")
        request = {"verb": verb, "group": group, "resource": plural, "subresource": subresource}
        review = {
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SubjectAccessReview",
            "spec": {
                "user": user,
                "groups": ["system:authenticated"],
                "resourceAttributes": request | {"namespace": namespace, "name": name},
            },
        }
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        answer = self.kubectl("create", "--raw", path, "-f", "-", stdin=json.dumps(review))
        return bool(json.loads(answer)["status"]["allowed"])

    def kubeconfig_for(self, namespace: str, service_account: str) -> Path:
        """A kubeconfig with only the rights of an existing ServiceAccount."""
        token = self.kubectl("create", "token", service_account, "-n", namespace, "--duration=24h")
        return self._write_kubeconfig(token.strip(), namespace)

    def restart_api_server(self) -> None:
        """Kill the API server and wait until a new one answers at the same address."""
        self._api_server.kill()
        self._start_api_server()

    def frozen(self) -> AbstractContextManager[None]:
        """While inside, the API server accepts connections and answers nothing."""
        return self._api_server.frozen()

    def _start(self) -> None:
        for name in ("etcd", "kube-apiserver"):
            tool(name)  # Install first, so that a chosen port is not left unclaimed meanwhile.
        self._port = free_port()
        self.url = f"https://127.0.0.1:{self._port}"
        self._write_credentials()
        self.kubeconfig = self._write_kubeconfig(self._admin_token, "default")
        self._start_etcd()
        self._start_api_server()
        self._spawn(
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig}",
            "--secure-port=0",
            "--leader-elect=false",
            f"--controllers={','.join(CONTROLLERS)}",
        )
        wait_until(lambda: self._answers("/api/v1/namespaces/default"))

    def _write_credentials(self) -> None:
        authority = trustme.CA()
        self.ca_file = self._folder / "ca.crt"
        authority.cert_pem.write_to_path(self.ca_file)
        serving = authority.issue_cert("127.0.0.1", "localhost")
        serving.cert_chain_pems[0].write_to_path(self._folder / "tls.crt")
        serving.private_key_pem.write_to_path(self._folder / "tls.key")
        self._admin_token = secrets.token_hex(16)
        (self._folder / "tokens.csv").write_text(f"{self._admin_token},admin,admin,system:masters\n")

    def _write_kubeconfig(self, token: str, namespace: str) -> Path:
        cluster = {"server": self.url, "certificate-authority": str(self.ca_file)}
        context = {"cluster": "testbed", "user": "testbed", "namespace": namespace}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "testbed", "cluster": cluster}],
            "users": [{"name": "testbed", "user": {"token": token}}],
            "contexts": [{"name": "testbed", "context": context}],
            "current-context": "testbed",
        }
        path = self._folder / f"kubeconfig-{secrets.token_hex(4)}"
        path.touch(mode=0o600)
        path.write_text(json.dumps(config))
        return path

    def _start_etcd(self) -> None:
        self._etcd_url = f"http://127.0.0.1:{free_port()}"
        self._spawn(
            "etcd",
            f"--data-dir={self._folder / 'etcd'}",
            f"--listen-client-urls={self._etcd_url}",
            f"--advertise-client-urls={self._etcd_url}",
            "--listen-peer-urls=http://127.0.0.1:0",
        )

    def _start_api_server(self) -> None:
        key = self._folder / "tls.key"
        self._api_server = self._spawn(
            "kube-apiserver",
            f"--etcd-servers={self._etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self._port}",
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={self._folder / 'tls.crt'}",
            f"--tls-private-key-file={key}",
            f"--token-auth-file={self._folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/16",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            f"--service-account-issuer={self.url}",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
        )
        wait_until(lambda: self._answers("/readyz"), timeout=120)

    def _spawn(self, name: str, *flags: str) -> Process:
        process = Process(tool(name), *flags, log_file=self._folder / f"{name}.log")
        self._cleanup.callback(process.kill)
        return process

    def _answers(self, path: str) -> bool:
        if self._api_server.returncode is not None:
            raise CommandError(f"kube-apiserver exited:\n{self._api_server.log[-2000:]}")
        with requests.Session() as session:
            session.trust_env = False  # Neither a proxy nor REQUESTS_CA_BUNDLE applies to loopback.
            headers = {"Authorization": f"Bearer {self._admin_token}"}
            try:
                return session.get(self.url + path, headers=headers, verify=str(self.ca_file), timeout=5).ok
            except requests.RequestException:
                return False
