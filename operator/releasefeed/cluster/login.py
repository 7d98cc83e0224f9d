"""Credentials, chosen as kubectl chooses them.

The `kubernetes` client alone takes the current context from the last file of KUBECONFIG, where kubectl
takes the first. `check` would then judge another cluster than the one that gets upgraded.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path

import urllib3
import yaml
from kubernetes import client, config
from kubernetes.client.rest import should_bypass_proxies

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.model import Json

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


def in_pod() -> bool:
    return "KUBERNETES_SERVICE_HOST" in os.environ and _POD_NAMESPACE.exists()


@dataclass
class Login:
    configuration: client.Configuration
    namespace: str
    impersonation: list[tuple[str, str]] = field(default_factory=list)

    @property
    def authorization(self) -> str:
        """Asked for each time, since the client renews a token that has expired."""
        return str(self.configuration.auth_settings().get("BearerToken", {}).get("value", "")).strip()

    @property
    def proxy(self) -> str | None:
        """The one that leads to the API server, unless NO_PROXY names that."""
        configuration = self.configuration
        is_direct = should_bypass_proxies(configuration.host, configuration.no_proxy or "")
        return None if is_direct else configuration.proxy


def log_in(kubeconfig: str | None, context: str | None) -> Login:
    paths = kubeconfig or os.environ.get("KUBECONFIG")
    try:
        if in_pod() and not paths:
            login = Login(client.Configuration(), _POD_NAMESPACE.read_text().strip())
            config.load_incluster_config(login.configuration)
        else:
            login = _from_files(paths or "~/.kube/config", context)
    except yaml.YAMLError as error:  # Its message would quote the file, credentials and all.
        raise FeedError(Reason.CLUSTER_ERROR, "cannot load the kubeconfig: it is not valid YAML") from error
    except (config.ConfigException, OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise FeedError(Reason.CLUSTER_ERROR, f"cannot load the kubeconfig: {error}") from error
    # Once it is set, the client no longer searches the environment for it before each request.
    login.configuration.proxy = login.configuration.proxy
    if not login.configuration.verify_ssl:  # The kubeconfig asks for it, and kubectl says nothing either.
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    return login


def _from_files(paths: str, context: str | None) -> Login:
    candidates = (Path(path).expanduser() for path in paths.split(os.pathsep) if path)
    loaded = {
        str(path): yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in candidates if path.exists()
    }
    files = {path: content for path, content in loaded.items() if content}
    if not files:
        raise ValueError(f"{paths} is missing or empty")
    context = context or next(filter(None, (each.get("current-context") for each in files.values())), None)
    chosen = _first_named(files, "context", context)
    if not chosen:
        raise ValueError(
            f"it has no context {context}" if context else "it has no current context; pass --context"
        )
    user = _first_named(files, "user", chosen.get("user"))
    impersonation = [("Impersonate-User", user["as"])] if user.get("as") else []
    impersonation += [("Impersonate-Group", group) for group in user.get("as-groups") or []]
    login = Login(client.Configuration(), chosen.get("namespace") or "default", impersonation)
    config.load_kube_config(os.pathsep.join(files), context, login.configuration, persist_config=False)
    if "exec" in user and not (login.authorization or login.configuration.cert_file):
        raise ValueError("its exec plugin gave no credentials")
    return login


def _first_named(files: dict[str, Json], kind: str, name: str | None) -> Json:
    entries = (entry for content in files.values() for entry in content.get(f"{kind}s") or [])
    return next((entry.get(kind) or {} for entry in entries if entry["name"] == name), {})
