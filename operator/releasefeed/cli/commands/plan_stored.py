"""`plan` from what the operator stored."""

from collections.abc import Sequence
from functools import partial

from releasefeed.api.objects import DEFAULT_OPERATOR_NAMESPACE
from releasefeed.api.order import JointPlan
from releasefeed.api.resolve import resolve_spec
from releasefeed.cli.workspace import Workspace
from releasefeed.pipeline.inputs import unattended_hops
from releasefeed.pipeline.joint import plan_together, with_more_unchecked
from releasefeed.pipeline.stored import read_all_stored, read_stored, settled_feed, settled_feeds, view_of
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.route import first_hop


def inputs_from_feed(workspace: Workspace) -> PlanInputs:
    request = workspace.request
    feed = settled_feed(
        workspace.cluster, workspace.namespace_of(None), request.feed or "", workspace.progress.show
    )
    spec, start = workspace.from_base(feed.name, resolve_spec(feed.manifest["spec"]))
    inputs = read_stored(feed, workspace.with_flags(spec), start)
    view = workspace.with_local_evidence(view_of([feed], [inputs]))
    inputs = view.applied_to(first_hop(inputs) if request.next_only else inputs)
    if unattended_hops(inputs) and not inputs.unchecked:
        _complete(workspace, [inputs], inputs)
    return inputs


def order_feeds(workspace: Workspace) -> JointPlan:
    # `discover` puts feeds beside the operator, whichever namespace is current.
    for namespace in (workspace.namespace_of(None), workspace.scope.namespace or DEFAULT_OPERATOR_NAMESPACE):
        if found := settled_feeds(workspace.cluster, namespace, workspace.progress.show):
            break
    stored, feeds, invalid = read_all_stored(found, namespace, workspace.with_flags)
    view = workspace.with_local_evidence(view_of(stored, feeds))
    return with_more_unchecked(plan_together(feeds, view, partial(_complete, workspace, feeds)), invalid)


def _complete(workspace: Workspace, feeds: Sequence[PlanInputs], inputs: PlanInputs) -> None:
    """The order, --from or --to may take other hops than a feed's own. Only then is a source opened."""
    from releasefeed.cli.sources import Sources
    from releasefeed.pipeline.oneshot import complete_among

    sources = Sources(workspace)
    complete_among(
        [sources.reading(each.name, each.spec, each.installed, None) for each in feeds], (), inputs
    )
