"""`plan --git-diff`: a pull request's bumps, judged together, with what else the repository says runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.bumps import Bump, PullRequestPlan
from releasefeed.api.changes import ManifestChange
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.finding import Finding
from releasefeed.api.ids import finding_id
from releasefeed.api.installation import CORE_COMPONENT
from releasefeed.api.order import JointPlan
from releasefeed.api.plan import Unchecked, UncheckedReason, Verdict
from releasefeed.api.planned import State
from releasefeed.api.presets import all_presets, preset_named, preset_with
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.text import printable, shorten
from releasefeed.api.versions import version_of
from releasefeed.bumps.changes import nearest
from releasefeed.bumps.clusters import Move, clusters_of, left_behind
from releasefeed.bumps.find import PullRequest, RepositoryFeed, read_pull_request
from releasefeed.bumps.git import GitDiff
from releasefeed.bumps.pins import Pin, PinChange
from releasefeed.cli.sources import Sources
from releasefeed.cli.workspace import Workspace
from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests
from releasefeed.pipeline.feedfiles import read_feeds
from releasefeed.pipeline.inputs import ClusterView, with_target
from releasefeed.pipeline.joint import plan_together, with_more_unchecked
from releasefeed.pipeline.oneshot import SourceReading, complete_among
from releasefeed.upgrade.findings.acknowledgements import Acknowledgements
from releasefeed.upgrade.findings.collect import planned_requirement
from releasefeed.upgrade.inputs import PlanInputs

_CORE = preset_named(CORE_COMPONENT)
_NEW_DEFAULTS = (
    ManifestChange.FLAG_DEFAULT_CHANGED,
    ManifestChange.GATE_DEFAULT_CHANGED,
)


def plan_pull_request(workspace: Workspace, diff: GitDiff) -> PullRequestPlan:
    request, tree = workspace.request, Manifests(diff.root)
    more_feeds = read_feeds(Manifests(request.filename)) if request.filename else []
    pull_request = read_pull_request(diff, tree, more_feeds, local_notes=request.notes is not None)
    plan = PullRequestPlan(verdict=Verdict.UP_TO_DATE)
    for moves in clusters_of(pull_request):
        _add(plan, _plan_cluster(workspace, pull_request, tree, moves))
    unplanned = []
    for change in pull_request.changes:
        bump, feed = _bump(change, diff), _feed_of(pull_request, change.new)
        plan.bumps.append(bump)
        if not (problem := change.problem or _without_source(pull_request, change.new)):
            bump.feed = _name_of(pull_request, change.new)
            continue
        bump.id = finding_id(f"bump {bump.provider} {bump.from_} {bump.to}{change.elsewhere}")
        acknowledged = feed.spec.upgrade.acknowledged if feed and feed.spec.upgrade else []
        if all(each.id != bump.id for each in acknowledged):
            message = shorten(printable(f"{bump.file}:{bump.line}: {bump.provider} {problem}"), 500)
            unplanned.append(Unchecked(reason=UncheckedReason.BUMP_UNPLANNED, message=message, id=bump.id))
    return with_more_unchecked(plan, unplanned)


def _bump(change: PinChange, diff: GitDiff) -> Bump:
    old, new = change.old.text if change.old else "", change.new
    file = printable(diff.from_root(new.file))
    return Bump(
        provider=printable(new.provider),
        from_=printable(old),
        to=printable(new.text),
        file=file,
        line=new.line,
    )


def _feed_of(pull_request: PullRequest, pin: Pin) -> RepositoryFeed | None:
    own = [each for each in pull_request.feeds if each.provider == pin.provider]
    return next(iter(nearest(own, pin.file, lambda each: each.file.manifest.file)), None)


def _name_of(pull_request: PullRequest, pin: Pin) -> str:
    feed = _feed_of(pull_request, pin)
    return feed.file.name if feed else pin.provider


def _without_source(pull_request: PullRequest, pin: Pin) -> str | None:
    if _feed_of(pull_request, pin) or any(each.name == pin.provider for each in all_presets()):
        return None
    return "has no preset; add a ReleaseFeed of its name that gives spec.source"


def _plan_cluster(
    workspace: Workspace, pull_request: PullRequest, tree: Manifests, moves: list[Move]
) -> JointPlan:
    by_provider: dict[str, list[Move]] = defaultdict(list)
    for move in sorted(moves, key=lambda each: each.start == each.end):
        by_provider[move.pin.provider].append(move)
    core = next((each for each in moves if each.pin.provider == _CORE.name and each.start != each.end), None)
    sources = Sources(workspace)
    readings = [
        _reading(sources, pull_request, move, is_local=workspace.request.notes is not None)
        for move, *_ in by_provider.values()
        if not _without_source(pull_request, move.pin) and _is_read(move, core)
    ]
    feeds = [each.inputs_or_failure() for each in readings]
    view = _view(workspace, pull_request, tree, feeds, moves)
    beside = sources.specs_beside([each.file for each in pull_request.feeds])
    plan = plan_together(feeds, view, partial(complete_among, readings, beside), at_once=True)
    for moved, finding in left_behind(moves):
        for feed in (each for each in feeds if each.name == _name_of(pull_request, moved.pin)):
            _require(plan, feed, finding)
    return plan


def _is_read(move: Move, core: Move | None) -> bool:
    """What a provider that stays needs of Cluster API matters only when that moves."""
    preset = preset_with(move.pin.component)
    if core and preset and preset is not _CORE and preset.core:
        is_covered = move.start == core.start and set(preset.assets) <= set(_CORE.assets)  # as kubeadm is
        return move.start != move.end and not is_covered
    return move.start != move.end or core is not None


def _require(plan: JointPlan, feed: PlanInputs, finding: Finding) -> None:
    for step in [each for each in (*plan.steps, *plan.unordered) if each.feed == feed.name][-1:]:
        planned = planned_requirement(finding, version_of(step.to), Acknowledgements(feed.spec), None)
        step.findings.insert(0, planned)
        if planned.state == State.OPEN:
            step.open += 1
            step.verdict = plan.verdict = Verdict.ACTION_REQUIRED


def _reading(sources: Sources, pull_request: PullRequest, move: Move, *, is_local: bool) -> SourceReading:
    feed = _feed_of(pull_request, move.pin)
    spec = feed.spec if feed else resolve_spec({"provider": move.pin.provider}, local_notes=is_local)
    return sources.reading(
        _name_of(pull_request, move.pin), with_target(spec, move.end), move.start, feed.file if feed else None
    )


def _view(
    workspace: Workspace,
    pull_request: PullRequest,
    tree: Manifests,
    feeds: Sequence[PlanInputs],
    moves: list[Move],
) -> ClusterView:
    """The repository stands in for the cluster, unless one is named."""
    if workspace.uses_cluster:
        return workspace.view(feeds, None)
    facts = ClusterFacts(installations=[move.pin.installation(move.start) for move in moves])
    view = workspace.with_local_evidence(ClusterView(facts))
    view = view if workspace.request.manifests else view.with_manifests(tree, repository=True)
    now, before = view.examine, ManifestExaminer(pull_request.before, repository=True).examine

    def examine(findings: Sequence[Finding], stock: Stock) -> dict[str, Affected]:
        # A pull request that copies in the new manifest already shows the new defaults, which do not run yet.
        earlier = before([each for each in findings if each.change in _NEW_DEFAULTS], stock)
        return {
            **(now(findings, stock) if now else {}),
            **{key: each for key, each in earlier.items() if each.count},
        }

    return replace(view, examine=examine)


def _add(plan: PullRequestPlan, part: JointPlan) -> None:
    """Clusters that take the same bump share its steps."""
    plan.verdict, plan.conflict = Verdict.worst([plan.verdict, part.verdict]), plan.conflict or part.conflict
    for name in ("feeds", "broken", "steps", "unordered", "unchecked", "warnings"):
        listed = getattr(plan, name)
        listed += [each for each in getattr(part, name) if each not in listed]
    plan.open = sum(step.open for step in (*plan.steps, *plan.unordered))
