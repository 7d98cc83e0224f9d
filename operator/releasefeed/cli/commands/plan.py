"""`releasefeed plan` and `check`: from the flags to a plan."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import click

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.objects import DEFAULT_OPERATOR_NAMESPACE
from releasefeed.api.order import JointPlan
from releasefeed.api.plan import Plan, Verdict
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import Version
from releasefeed.bumps.git import diff_against
from releasefeed.cli.commands.pull_request import plan_pull_request
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import as_json, emit
from releasefeed.cli.render.order import write_order, write_pull_request
from releasefeed.cli.render.runbook import write_runbook
from releasefeed.cli.render.sarif import as_sarif
from releasefeed.cli.request import PlanRequest
from releasefeed.cli.workspace import Workspace
from releasefeed.manifests.reading import Manifests
from releasefeed.pipeline.facts import with_stated_core
from releasefeed.pipeline.feedfiles import FeedFile, read_feed, read_feeds, span_between
from releasefeed.pipeline.inputs import with_target
from releasefeed.pipeline.oneshot import plan_together, with_more_unchecked
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import make_plan
from releasefeed.upgrade.route import first_hop


def print_plan(scope: Scope, request: PlanRequest) -> Verdict:
    plan: Plan | JointPlan
    diff = diff_against(request.git_diff) if request.git_diff else None
    with Workspace(scope, request) as workspace:
        if diff:
            plan = plan_pull_request(workspace, diff)
            write = partial(write_pull_request, plan=plan)
        elif request.every_feed:
            plan = _order_files(workspace, request.filename) if request.filename else _order_stored(workspace)
            write = partial(write_order, plan=plan)
        else:
            inputs = _from_source(workspace) if request.needs_no_operator else _from_stored(workspace)
            plan = make_plan(inputs)
            write = partial(write_runbook, name=inputs.name, plan=plan)
    if scope.output == "sarif":
        click.echo(as_json(as_sarif(plan, diff.from_root if diff else os.path.relpath)), nl=False)
    else:
        emit(scope.output, plan, partial(write, verbose=request.verbose))
    return plan.verdict


def _from_source(workspace: Workspace) -> PlanInputs:
    request = workspace.request
    file = read_feed(Manifests(request.filename), request.feed) if request.filename else None
    is_local = request.notes is not None
    spec = (
        file.spec(local_notes=is_local)
        if file
        else resolve_spec({"provider": request.provider}, local_notes=is_local)
    )
    name = file.name if file else request.provider or ""
    spec, start = _from_base(request, name if file else None, spec)
    reading = workspace.reading(name, spec, start, file)
    inputs = reading.inputs()
    view, beside = (
        workspace.view([inputs], file),
        workspace.specs_beside(read_feeds(file.beside) if file else []),
    )
    view = replace(view, facts=with_stated_core(view.facts, beside))
    inputs = view.applied_to(first_hop(inputs) if request.next_only else inputs)
    reading.complete(inputs, beside)
    return inputs


def _from_stored(workspace: Workspace) -> PlanInputs:
    from releasefeed.cluster.feeds import require_feed
    from releasefeed.pipeline.stored import read_stored, view_of

    request = workspace.request
    feed = require_feed(workspace.cluster, workspace.namespace_of(None), request.feed or "")
    spec, start = _from_base(request, feed.name, resolve_spec(feed.manifest["spec"]))
    inputs = read_stored(feed, workspace.with_flags(spec), start)
    view = workspace.with_local_evidence(view_of([feed], [inputs]))
    return view.applied_to(first_hop(inputs) if request.next_only else inputs)


def _from_base(request: PlanRequest, name: str | None, spec: FeedSpec) -> tuple[FeedSpec, Version | None]:
    """The feed with the target that --base gives it, and the version to start from."""
    if request.start or not request.base:
        return spec, request.start
    old = read_feed(Manifests(request.base), name).spec(local_notes=request.notes is not None)
    start, end = span_between(old, spec)
    if start is None:
        message = f"the feed in {request.base} has neither installed.version nor target; pass --from"
        raise FeedError(Reason.INVALID_SPEC, message)
    return with_target(spec, end), start


def _order_files(workspace: Workspace, path: str) -> JointPlan:
    files = read_feeds(Manifests(path))
    _refuse_repeats(files)
    is_local = workspace.request.notes is not None
    readings = [workspace.reading(each.name, each.spec(local_notes=is_local), None, each) for each in files]
    feeds = [reading.inputs_or_failure() for reading in readings]
    return plan_together(feeds, readings, workspace.view(feeds, files[0]))


def _refuse_repeats(files: Sequence[FeedFile]) -> None:
    first: dict[str, FeedFile] = {}
    for file in files:
        if (other := first.setdefault(file.name, file)) is not file:
            places = " and ".join(f"{each.manifest.file}:{each.manifest.line}" for each in (other, file))
            message = (
                f"the feed {file.name} is in both {places}; name one cluster's feeds, or render them first"
            )
            raise FeedError(Reason.INVALID_SPEC, message)


def _order_stored(workspace: Workspace) -> JointPlan:
    from releasefeed.pipeline.stored import read_all_stored, settled_feeds, view_of

    # `discover` puts feeds beside the operator, whichever namespace is current.
    for namespace in (workspace.namespace_of(None), workspace.scope.namespace or DEFAULT_OPERATOR_NAMESPACE):
        if found := settled_feeds(workspace.cluster, namespace, workspace.progress.show):
            break
    stored, feeds, invalid = read_all_stored(found, namespace, workspace.with_flags)
    # The order may take other hops than a feed's own, whose manifests the operator has not compared.
    readings = [workspace.reading(each.name, each.spec, each.installed, None) for each in feeds]
    plan = plan_together(feeds, readings, workspace.with_local_evidence(view_of(stored, feeds)))
    return with_more_unchecked(plan, invalid)
