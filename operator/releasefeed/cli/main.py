"""The command line. Each command imports what it needs when it runs, so that the others start quickly."""

import gc
import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from releasefeed.api.errors import FeedError
from releasefeed.api.text import printable
from releasefeed.cli.flags import ADDRESS, NETWORK, Scope, common_flags, plan_flags, scoped
from releasefeed.cli.request import PlanRequest

_BROKEN_PIPE, _INTERRUPTED = 141, 130


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="releasefeed", prog_name="releasefeed")
@common_flags
@click.pass_context
def releasefeed(click_context: click.Context, /, **flags: str | None) -> None:
    """What breaks between the provider version you run and the one you want."""
    # As with kubectl, these flags may also come before the command.
    given = {name: value for name, value in flags.items() if value}
    click_context.default_map = dict.fromkeys(releasefeed.commands, given)


@releasefeed.command()
@click.argument("path")
@click.option("--version", metavar="V", help="The one release that the notes are about.")
@scoped
def parse(scope: Scope, path: str, version: str | None) -> None:
    """Read release notes from a file, a folder or -."""
    from releasefeed.cli.commands.parse import parse_notes

    parse_notes(scope, path, version)


@releasefeed.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@scoped
def diff(scope: Scope, old: Path, new: Path) -> None:
    """Compare two install manifests: their CRDs and components."""
    from releasefeed.cli.commands.diff import diff_manifests

    diff_manifests(scope, old, new)


@releasefeed.command("list")
@click.argument("feed", required=False)
@click.option("-A", "--all-namespaces", is_flag=True, help="List the releases of every namespace.")
@scoped
def list_(scope: Scope, feed: str | None, all_namespaces: bool) -> None:
    """List stored releases, highest version first."""
    from releasefeed.cli.commands.browse import list_releases

    list_releases(scope, feed, all_namespaces)


@releasefeed.command()
@click.argument("feed")
@click.argument("version")
@scoped
def show(scope: Scope, feed: str, version: str) -> None:
    """Show one stored release."""
    from releasefeed.cli.commands.browse import show_release

    show_release(scope, feed, version)


@releasefeed.command()
@plan_flags
@scoped
def plan(scope: Scope, **flags: Any) -> None:
    """Print the runbook for an upgrade.

    Name a FEED in the cluster, or plan with no operator from -f, --provider or --notes.
    --all orders every feed's upgrades, and --git-diff plans those of a pull request.
    """
    from releasefeed.cli.commands.plan import print_plan

    print_plan(scope, PlanRequest(**flags))


@releasefeed.command()
@plan_flags
@scoped
def check(scope: Scope, **flags: Any) -> int:
    """Run plan as a gate.

    Exits 0 for Clear or UpToDate, 1 for ActionRequired, and 2 otherwise.
    """
    from releasefeed.api.plan import Verdict
    from releasefeed.cli.commands.plan import print_plan

    verdict = print_plan(scope, PlanRequest(**flags))
    return 0 if verdict.passes else 1 if verdict == Verdict.ACTION_REQUIRED else 2


@releasefeed.command()
@scoped
def providers(scope: Scope) -> None:
    """List the presets that spec.provider can name."""
    from releasefeed.cli.commands.providers import list_providers

    list_providers(scope)


@releasefeed.command()
@scoped
def discover(scope: Scope) -> None:
    """Print a feed for each provider that the cluster runs."""
    from releasefeed.cli.commands.discover import discover_feeds

    discover_feeds(scope)


@releasefeed.command()
@click.option("--kubeconfig", metavar="FILE", help="Default: the pod's ServiceAccount, or as kubectl.")
@click.option("--context", metavar="NAME", help="The kubeconfig context.")
@click.option(
    "--allow-network",
    "allowed_networks",
    type=NETWORK,
    multiple=True,
    help="A non-public range that sources may be in. Repeatable.",
)
@click.option(
    "--operator-namespace",
    default="releasefeed-system",
    show_default=True,
    help="Holds the Lease. Only feeds here examine objects in other namespaces.",
)
@click.option("-n", "--namespace", "namespaces", multiple=True, help="Sync only the feeds here. Repeatable.")
@click.option("-l", "--selector", default="", help="Sync only the feeds with these labels.")
@click.option("--metrics-address", type=ADDRESS, help="Serves /metrics. Default: :8080 in a pod, else none.")
@click.option("--health-address", type=ADDRESS, help="Serves the probes. Default: :8081 in a pod, else none.")
@click.option(
    "--refresh-seconds",
    type=click.FloatRange(0.1, 20),
    default=15,
    show_default=True,
    help="How often verdicts are held against the cluster.",
)
@click.option("--log-format", type=click.Choice(["json", "text"]), default="json", show_default=True)
def run(log_format: str, **flags: Any) -> None:
    """Run the operator."""
    from releasefeed.cluster.login import in_pod
    from releasefeed.controller.logs import configure_logging
    from releasefeed.controller.manager import run_operator
    from releasefeed.controller.options import Options

    if in_pod():
        flags["metrics_address"] = flags["metrics_address"] or ("", 8080)
        flags["health_address"] = flags["health_address"] or ("", 8081)
    configure_logging(log_format)
    gc.freeze()
    gc.set_threshold(50_000)  # A sync makes many objects and few cycles.
    gc.enable()
    run_operator(Options(**flags))
    os._exit(0)  # A normal exit would wait for threads that a slow source is holding.


def run_command(arguments: list[str]) -> int:
    """Gives the exit code."""
    try:
        code: int = releasefeed.main(_split_short_flags(arguments), standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = 2
    except (click.ClickException, FeedError) as error:
        code = _fail(error.format_message() if isinstance(error, click.ClickException) else str(error))
    except click.Abort:
        code = _INTERRUPTED
    except SystemExit as error:  # click's answer to a closed pipe is 1, which check has a meaning for
        code = _BROKEN_PIPE if error.code == 1 else int(error.code or 0)
    except Exception:
        sys.excepthook(*sys.exc_info())
        code = _fail("releasefeed itself failed; please report the lines above")
    return code


def _split_short_flags(arguments: list[str]) -> list[str]:
    """kubectl takes `-n=prod`, which click would read as the namespace "=prod"."""
    return [
        part for each in arguments for part in (each.split("=", 1) if re.match(r"-[a-z]=", each) else [each])
    ]


def _fail(message: str) -> int:
    click.echo(f"error: {printable(' '.join(message.split()))}", err=True)
    return 2
