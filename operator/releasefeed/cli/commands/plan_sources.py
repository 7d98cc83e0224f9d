"""`plan` with no operator: straight from the feeds' sources."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.order import JointPlan
from releasefeed.api.resolve import resolve_spec
from releasefeed.cli.sources import Sources
from releasefeed.cli.workspace import Workspace
from releasefeed.manifests.reading import Manifests
from releasefeed.pipeline.facts import with_stated_core
from releasefeed.pipeline.feedfiles import FeedFile, read_feed, read_feeds
from releasefeed.pipeline.joint import plan_together
from releasefeed.pipeline.oneshot import complete_among
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.route import first_hop


def inputs_from_source(workspace: Workspace) -> PlanInputs:
    request, sources = workspace.request, Sources(workspace)
    file = read_feed(Manifests(request.filename), request.feed) if request.filename else None
    is_local = request.notes is not None
    spec = (
        file.spec(local_notes=is_local)
        if file
        else resolve_spec({"provider": request.provider}, local_notes=is_local)
    )
    name = file.name if file else request.provider or ""
    spec, start = workspace.from_base(name if file else None, spec)
    reading = sources.reading(name, spec, start, file)
    inputs = reading.inputs()
    beside = sources.specs_beside(read_feeds(file.beside) if file else [])
    view = workspace.view([inputs], file)
    view = replace(view, facts=with_stated_core(view.facts, beside))
    inputs = view.applied_to(first_hop(inputs) if request.next_only else inputs)
    reading.complete(inputs, beside)
    return inputs


def order_files(workspace: Workspace, path: str) -> JointPlan:
    files = read_feeds(Manifests(path))
    _refuse_repeats(files)
    sources, is_local = Sources(workspace), workspace.request.notes is not None
    readings = [sources.reading(each.name, each.spec(local_notes=is_local), None, each) for each in files]
    feeds = [reading.inputs_or_failure() for reading in readings]
    return plan_together(feeds, workspace.view(feeds, files[0]), partial(complete_among, readings, ()))


def _refuse_repeats(files: Sequence[FeedFile]) -> None:
    first: dict[str, FeedFile] = {}
    for file in files:
        if (other := first.setdefault(file.name, file)) is not file:
            places = " and ".join(f"{each.manifest.file}:{each.manifest.line}" for each in (other, file))
            message = (
                f"the feed {file.name} is in both {places}; name one cluster's feeds, or render them first"
            )
            raise FeedError(Reason.INVALID_SPEC, message)
