"""The operator on the test bed: its manifests applied as shipped, and `releasefeed run` as a process."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Self

from hack.testbed import REPOSITORY
from hack.testbed.controlplane import CommandError, ControlPlane
from hack.testbed.processes import Process, wait_until

NAMESPACE = "releasefeed-system"
SERVICE_ACCOUNT = "releasefeed"
RELEASEFEED = Path(sys.executable).with_name("releasefeed")


def install(control_plane: ControlPlane) -> Path:
    """Apply deploy/, and return a kubeconfig with only the operator's rights, once those are in force."""
    control_plane.kubectl("apply", "-k", REPOSITORY / "deploy")
    wait_for_crds(control_plane)
    operator = f"system:serviceaccount:{NAMESPACE}:{SERVICE_ACCOUNT}"
    wait_until(
        lambda: control_plane.allows(operator, "list", "customresourcedefinitions.apiextensions.k8s.io")
    )
    return control_plane.kubeconfig_for(NAMESPACE, SERVICE_ACCOUNT)


def wait_for_crds(control_plane: ControlPlane) -> None:
    def served() -> bool:
        try:
            control_plane.kubectl("get", "releasefeeds,providerreleases")
        except CommandError:
            return False
        return True

    wait_until(served)


class Operator(Process):
    """`releasefeed run`, started at once. Use as a context manager: leaving it sends SIGTERM."""

    def __init__(
        self,
        kubeconfig: Path,
        *flags: str,
        program: Path = RELEASEFEED,
        env: dict[str, str] | None = None,
        refresh_seconds: float | None = 1,
    ) -> None:
        """It looks at the cluster more often than it would by itself, so that no test waits for that."""
        # It outlives the `with` block, so that the log can still be read, and goes with this object.
        self._folder = tempfile.TemporaryDirectory(prefix="operator-")
        folder = Path(self._folder.name)
        super().__init__(
            program,
            "run",
            f"--kubeconfig={kubeconfig}",
            *([f"--refresh-seconds={refresh_seconds}"] if refresh_seconds else []),
            *flags,
            log_file=folder / "operator.log",
            # A killed operator cannot remove its own cache.
            env=os.environ | {"TMPDIR": str(folder)} | (env or {}),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            self.stop()
        else:
            self.kill()
            print(f"The operator's log ends:\n{self.log[-8000:]}", file=sys.stderr)
