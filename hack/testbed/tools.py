"""The programs that the test bed runs, installed into .tools/ on first use.

They come from conda-forge through py-rattler, so a machine needs neither conda nor Docker. Each package has a
folder of its own, named by its version: changing a pin installs afresh, and nobody waits for a program that
they do not run.
"""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from hack.testbed import REPOSITORY

TOOLS = REPOSITORY / ".tools"
KUBERNETES_VERSION = "1.34.3"
CONDA_PACKAGES = {
    "actionlint": ("actionlint", "1.7.12"),
    "etcd": ("etcd", "3.4.16"),
    "gitea": ("gitea", "1.25.5"),
    "helm": ("kubernetes-helm", "4.2.0"),
    "kube-apiserver": ("kubernetes-server", KUBERNETES_VERSION),
    "kube-controller-manager": ("kubernetes-server", KUBERNETES_VERSION),
    "kubectl": ("kubernetes-client", KUBERNETES_VERSION),
    "kustomize": ("kustomize", "5.8.1"),
}


class ToolUnavailableError(Exception):
    """This machine has no way to get the program."""


def tool(name: str) -> Path:
    """The path of a program. One in the folder that KUBEBUILDER_ASSETS names wins over the pinned one."""
    assets = os.environ.get("KUBEBUILDER_ASSETS")
    if assets and (supplied := Path(assets, name)).is_file():
        return supplied.resolve()
    if name == "promtool":
        return _promtool()
    package, version = CONDA_PACKAGES[name]
    prefix = _once(f"{package}-{version}", lambda into: asyncio.run(_from_conda(package, version, into)))
    return prefix / "bin" / name


def _once(folder: str, install: Callable[[Path], None]) -> Path:
    """Install under a lock, since test workers ask at the same moment, and redo an interrupted install."""
    prefix = TOOLS / folder
    finished = prefix / ".installed"
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            print(f"Installing {folder} into {TOOLS}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            install(prefix)
            finished.touch()
    return prefix


async def _from_conda(package: str, version: str, prefix: Path) -> None:
    import rattler  # Only a first run pays for the import.

    records = await rattler.solve(
        ["conda-forge"], [f"{package}=={version}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    # A cache beside the prefix keeps the programs readable by the unprivileged user that gitea needs.
    await rattler.install(records, prefix, cache_dir=TOOLS / "cache", show_progress=False)


def _promtool() -> Path:
    # conda-forge's prometheus package leaves promtool out.
    if installed := shutil.which("promtool"):
        return Path(installed)
    if not shutil.which("apt-get"):
        raise ToolUnavailableError("promtool is not on PATH, and there is no apt-get to fetch it with")
    return _once("prometheus", _prometheus_from_debian) / "usr/bin/promtool"


def _prometheus_from_debian(prefix: Path) -> None:
    """Unpack the package without installing it, which would need root and start a service."""
    with tempfile.TemporaryDirectory() as downloads:
        fetch = subprocess.run(
            ["apt-get", "download", "prometheus"], cwd=downloads, capture_output=True, text=True
        )
        if fetch.returncode:
            raise ToolUnavailableError(f"cannot fetch promtool; try `apt-get update`: {fetch.stderr.strip()}")
        subprocess.run(["dpkg-deb", "-x", next(Path(downloads).glob("*.deb")), prefix], check=True)
