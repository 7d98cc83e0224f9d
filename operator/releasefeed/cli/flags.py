"""The flags that several commands share."""

import functools
import ipaddress
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from releasefeed.api.versions import version_of

if TYPE_CHECKING:
    from releasefeed.cluster.client import Cluster

Command = Callable[..., Any]


class Scope(NamedTuple):
    output: str
    kubeconfig: str | None
    context: str | None
    namespace: str | None

    def connect(self) -> "Cluster":
        from releasefeed.cluster.client import Cluster

        return Cluster(self.kubeconfig, self.context)


class _Parsed(click.ParamType[Any]):
    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self._parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and int(port) < 2**16):
        raise ValueError(f"{text!r} is not an address such as :8080 or 127.0.0.1:8080")
    return host.strip("[]"), int(port)


ADDRESS = _Parsed("host:port", _address)
NETWORK = _Parsed("cidr", lambda text: ipaddress.ip_network(text, strict=False))
VERSION = _Parsed("version", lambda text: version_of(text.strip()))


def _all_of(*flags: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, flag: flag(inner), reversed(flags), command)


common_flags = _all_of(
    click.option(
        "-o",
        "--output",
        type=click.Choice(["table", "json", "yaml", "markdown", "sarif"]),
        help="Default: table. sarif goes with plan and check.",
    ),
    click.option("--kubeconfig", metavar="FILE", help="As for kubectl."),
    click.option("--context", metavar="NAME", help="As for kubectl."),
    click.option("-n", "--namespace", metavar="NAME", help="As for kubectl."),
)

plan_flags = _all_of(
    click.argument("feed", required=False),
    click.option(
        "-f", "--filename", metavar="PATH", help="A file or folder of feeds. FEED picks one of several."
    ),
    click.option(
        "--all", "every_feed", is_flag=True, help="One order for every feed of the namespace, or of -f."
    ),
    click.option(
        "--git-diff", metavar="BASE", help="The providers whose version differs from the git ref BASE."
    ),
    click.option("--next", "next_only", is_flag=True, help="Only the first hop."),
    click.option("--provider", metavar="NAME", help="A preset; see `releasefeed providers`."),
    click.option(
        "--notes", metavar="PATH", help="Local notes in place of the source: a file, a folder or -."
    ),
    click.option(
        "--crds",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Local CRDs: a file or a folder for each version.",
    ),
    click.option("--from", "start", type=VERSION, help="The version that runs."),
    click.option("--to", "target", type=VERSION, help="The version you want. v1.9 is its highest patch."),
    click.option("--base", metavar="FILE", help="The feed before a pull request, which gives --from."),
    click.option("--manifests", metavar="PATH", help="Rendered YAML to examine in place of live objects."),
    click.option("--max-minor-step", type=click.IntRange(1), help="How many minor versions a hop may move."),
    click.option(
        "--notes-only", is_flag=True, help="The provider has no CRDs, so notes alone may give Clear."
    ),
    click.option("--kubernetes-version", type=VERSION, help="The management cluster's Kubernetes version."),
    click.option("-v", "--verbose", is_flag=True, help="List what was ruled out, and every object."),
)


def scoped(command: Command) -> Command:
    """Adds the common flags, and hands them to the command as one `Scope`."""

    @functools.wraps(command)
    def with_scope(**flags: Any) -> Any:
        values = {name: flags.pop(name) for name in Scope._fields}
        return command(Scope(**values | {"output": values["output"] or "table"}), **flags)

    return common_flags(with_scope)
