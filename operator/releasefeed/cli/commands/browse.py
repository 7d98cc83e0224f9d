"""`releasefeed list` and `releasefeed show`."""

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.model import Json
from releasefeed.api.objects import API_VERSION, RELEASES, release_name
from releasefeed.api.status import ConditionType
from releasefeed.api.versions import parse_version
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import warn
from releasefeed.cli.render.releases import emit_releases
from releasefeed.cluster.client import Cluster, path_of
from releasefeed.cluster.feeds import require_feed
from releasefeed.cluster.releases import stored_manifests


def list_releases(scope: Scope, feed: str | None, all_namespaces: bool) -> None:
    cluster = scope.connect()
    namespace = None if all_namespaces else scope.namespace or cluster.namespace
    manifests = _in_order(cluster, namespace, feed)
    if feed and namespace:
        _warn_if_failing(cluster, namespace, feed)
    elif not manifests:
        warn(f"there are no ProviderReleases in {f'namespace {namespace}' if namespace else 'any namespace'}")
    emit_releases(scope.output, manifests, in_full=False, with_namespace=all_namespaces)


def show_release(scope: Scope, feed: str, version: str) -> None:
    cluster = scope.connect()
    namespace = scope.namespace or cluster.namespace
    manifest = cluster.get(path_of(API_VERSION, RELEASES, namespace, release_name(feed, version)))
    if manifest is None or manifest["spec"]["feed"] != feed:  # It may be spelt otherwise, as without its v.
        require_feed(cluster, namespace, feed)
        wanted, listed = parse_version(version), _in_order(cluster, namespace, feed)
        manifest = next((each for each in listed if parse_version(each["spec"]["version"]) == wanted), None)
    if manifest is None:
        raise FeedError(
            Reason.NOT_FOUND,
            f"feed {feed} has no release {version}; `releasefeed list {feed}` shows its releases",
        )
    emit_releases(scope.output, [_tidied(manifest)], in_full=True)


def _in_order(cluster: Cluster, namespace: str | None, feed: str | None) -> list[Json]:
    manifests = [_tidied(each) for each in stored_manifests(cluster, namespace, feed) if "status" in each]
    manifests.sort(key=lambda each: each["status"].get("sortKey", ""), reverse=True)
    manifests.sort(key=lambda each: (each["metadata"]["namespace"], each["spec"]["feed"]))
    return manifests


def _tidied(manifest: Json) -> Json:
    manifest["metadata"].pop("managedFields", None)
    return manifest


def _warn_if_failing(cluster: Cluster, namespace: str, feed: str) -> None:
    ready = require_feed(cluster, namespace, feed).status.condition(ConditionType.READY)
    if ready is None or ready.status != "True":
        cause = ready.message if ready else "it has not synced yet"
        warn(f"feed {feed} is not Ready, so releases may be missing: {cause}")
