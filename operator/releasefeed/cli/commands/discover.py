"""`releasefeed discover`."""

import click

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.objects import API_VERSION, DEFAULT_OPERATOR_NAMESPACE, FEED_KIND
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import as_yaml, emit, warn
from releasefeed.cluster.discovery import discover


def discover_feeds(scope: Scope) -> None:
    cluster = scope.connect()
    discovery = discover(cluster, scope.namespace or cluster.namespace)
    if discovery.forbidden:
        refusal = f"listing {', '.join(dict.fromkeys(discovery.forbidden))} in every namespace is forbidden"
        if not discovery.found:
            raise FeedError(Reason.UNAUTHORIZED, f"no provider was found, and {refusal}")
        warn(f"{refusal}, so providers may be missing")
    for record in discovery.without_preset:
        warn(f"{record} has no preset; write its feed with spec.source")
    if not discovery.found:
        warn("this cluster runs no provider that has a preset")
    feeds = [
        {
            "apiVersion": API_VERSION,
            "kind": FEED_KIND,
            # Only feeds in the operator's namespace may examine the objects in all the others.
            "metadata": {"name": preset.name, "namespace": scope.namespace or DEFAULT_OPERATOR_NAMESPACE},
            "spec": {
                "provider": preset.name,
                "upgrade": {"installed": {"from": record.model_dump(exclude_defaults=True)}},
            },
        }
        for preset, record in discovery.found
    ]
    if scope.output in ("table", "yaml"):
        click.echo(as_yaml(*feeds), nl=False)
    else:
        listed = {"apiVersion": "v1", "kind": "List", "items": feeds}
        emit(scope.output, listed, lambda page: page.code(as_yaml(*feeds), "yaml"))
