"""A plan as SARIF 2.1.0, which code review tools show on the lines concerned."""

import re
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from urllib.parse import quote

from releasefeed.api.bumps import Bump, PullRequestPlan
from releasefeed.api.model import Json
from releasefeed.api.order import JointPlan, OrderStep
from releasefeed.api.plan import Plan, Unchecked
from releasefeed.api.planned import FullFinding, State
from releasefeed.api.text import printable, shorten
from releasefeed.cli.render.findings import evidence_of, name_of
from releasefeed.cli.render.open_findings import in_full
from releasefeed.cli.render.order import steps_of, subject_of

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub shows no more than 5,000 results of a run.
_OBJECTS_A_FINDING = 100


def as_sarif(plan: Plan | JointPlan, from_root: Callable[[str], str]) -> Json:
    """`from_root` gives a file's path from the root of its repository."""
    log = _Log(plan.bumps if isinstance(plan, PullRequestPlan) else [], from_root)
    if isinstance(plan, Plan):
        log.add_findings(in_full(each for hop in plan.hops for each in hop.findings), log.bumps)
    else:
        for step in steps_of(plan):
            log.add_step(step)
        for demand in plan.conflict.demands if plan.conflict else []:
            log.add("NoOrder", "No order of these upgrades exists", demand, log.on(log.bumps))
    log.add_unchecked(plan.unchecked, log.bumps)
    driver = {"name": "releasefeed", "version": version("releasefeed"), "rules": list(log.rules.values())}
    run = {"tool": {"driver": driver}, "results": log.results, "properties": {"verdict": plan.verdict}}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


class _Log:
    def __init__(self, bumps: Sequence[Bump], from_root: Callable[[str], str]) -> None:
        self.bumps, self._from_root = bumps, from_root
        self.rules: dict[str, Json] = {}
        self.results: list[Json] = []

    def add_step(self, step: OrderStep) -> None:
        own = [each for each in self.bumps if each.feed == step.feed] or self.bumps
        self.add_findings(in_full(step.findings), own)
        self.add_unchecked(step.unchecked, own)
        if not step.feed:
            text = f"Upgrade {subject_of(step)} from {step.from_} to {step.to} first. {step.why or ''}"
            self.add(step.action, "Kubernetes must be upgraded first", text, self.on(own))

    def add_findings(self, findings: Sequence[FullFinding], bumps: Sequence[Bump]) -> None:
        for finding in (each for each in findings if each.state == State.OPEN):
            for where, locations in self._places(finding, bumps):
                parts = [f"{finding.title} ({finding.id}, {finding.release})", where, finding.why]
                text = "\n".join(filter(None, [*parts, shorten(evidence_of(finding), 1000)]))
                self.add(finding.id, finding.title, text, locations, finding.url)

    def add_unchecked(self, unchecked: Sequence[Unchecked], bumps: Sequence[Bump]) -> None:
        for each in unchecked:
            own = [bump for bump in bumps if each.id and bump.id == each.id] or bumps
            self.add(each.reason, f"Not checked: {each.reason}", each.message, self.on(own))

    def add(self, rule: str, title: str, text: str, locations: list[Json], url: str = "") -> None:
        link = {"helpUri": quote(url, safe=":/?#&=%+,;~")} if url.startswith(("https://", "http://")) else {}
        self.rules.setdefault(rule, {"id": rule, "shortDescription": {"text": printable(title)}} | link)
        # In a message, brackets make a link and braces a placeholder.
        plain = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")
        self.results.append(
            {"ruleId": rule, "level": "error", "message": {"text": plain}, "locations": locations}
        )

    def on(self, bumps: Sequence[Bump]) -> list[Json]:
        return [_location(each.file, each.line) for each in bumps[:1]]

    def _places(self, finding: FullFinding, bumps: Sequence[Bump]) -> Iterator[tuple[str, list[Json]]]:
        hits = [each for each in (finding.affected.objects if finding.affected else []) if each.file != "-"]
        in_files = [(each, each.file, each.line) for each in hits if each.file and each.line]
        for hit, file, line in in_files[:_OBJECTS_A_FINDING]:
            fields = f": {', '.join(hit.fields)}" if hit.fields else ""
            yield f"It hits {name_of(hit)}{fields}", [_location(self._from_root(file), line)]
        if not in_files:
            yield f"It hits {', '.join(map(name_of, hits))}" if hits else "", self.on(bumps)


def _location(file: str, line: int) -> Json:
    artifact = {"uri": quote(file, errors="surrogateescape")}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}
