"""`releasefeed plan` and `check`. Like a command, each form imports only what it reads from."""

import os
from functools import partial

import click

from releasefeed.api.order import JointPlan
from releasefeed.api.plan import Plan, Verdict
from releasefeed.bumps.git import diff_against
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import as_json, emit
from releasefeed.cli.render.order import write_order, write_pull_request
from releasefeed.cli.render.runbook import write_runbook
from releasefeed.cli.render.sarif import as_sarif
from releasefeed.cli.request import PlanRequest
from releasefeed.cli.workspace import Workspace
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import make_plan


def print_plan(scope: Scope, request: PlanRequest) -> Verdict:
    plan: Plan | JointPlan
    diff = diff_against(request.git_diff) if request.git_diff else None
    with Workspace(scope, request) as workspace:
        if diff:
            from releasefeed.cli.commands.pull_request import plan_pull_request

            plan = plan_pull_request(workspace, diff)
            write = partial(write_pull_request, plan=plan)
        elif request.every_feed:
            plan = _order(workspace)
            write = partial(write_order, plan=plan)
        else:
            inputs = _inputs(workspace)
            plan = make_plan(inputs)
            write = partial(write_runbook, name=inputs.name, plan=plan)
    if plan.open and not workspace.examines_objects:
        plan.warnings.append("no objects were examined; pass --manifests or --context to rule findings out")
    if scope.output == "sarif":
        click.echo(as_json(as_sarif(plan, diff.from_root if diff else os.path.relpath)), nl=False)
    else:
        emit(scope.output, plan, partial(write, verbose=request.verbose))
    return plan.verdict


def _order(workspace: Workspace) -> JointPlan:
    if workspace.request.filename:
        from releasefeed.cli.commands.plan_sources import order_files

        return order_files(workspace, workspace.request.filename)
    from releasefeed.cli.commands.plan_stored import order_feeds

    return order_feeds(workspace)


def _inputs(workspace: Workspace) -> PlanInputs:
    if workspace.request.needs_no_operator:
        from releasefeed.cli.commands.plan_sources import inputs_from_source

        return inputs_from_source(workspace)
    from releasefeed.cli.commands.plan_stored import inputs_from_feed

    return inputs_from_feed(workspace)
