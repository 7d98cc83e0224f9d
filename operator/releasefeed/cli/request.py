"""What `plan` and `check` were asked for, and the flags that do not go together."""

from dataclasses import dataclass
from pathlib import Path

import click

from releasefeed.api.versions import Version


@dataclass(frozen=True)
class PlanRequest:
    feed: str | None
    filename: str | None
    every_feed: bool
    git_diff: str | None
    next_only: bool
    provider: str | None
    notes: str | None
    crds: Path | None
    start: Version | None
    target: Version | None
    base: str | None
    manifests: str | None
    max_minor_step: int | None
    notes_only: bool
    kubernetes_version: Version | None
    verbose: bool

    def __post_init__(self) -> None:
        if problem := self._contradiction():
            raise click.UsageError(problem)

    @property
    def is_joint(self) -> bool:
        return self.every_feed or self.git_diff is not None

    @property
    def needs_no_operator(self) -> bool:
        return bool(self.filename or self.provider or self.notes) or self.git_diff is not None

    def _contradiction(self) -> str | None:
        for_one_feed = self.feed or self.provider or self.start or self.target or self.base or self.next_only
        contradictions = {
            "name a FEED, or give --all, --git-diff BASE, -f FILE, --provider NAME or --notes PATH": not (
                self.feed or self.is_joint or self.needs_no_operator
            ),
            "--git-diff needs a git ref, such as origin/main": self.git_diff == "",
            "--all and --git-diff take no FEED, --provider, --from, --to, --base or --next": (
                self.is_joint and for_one_feed
            ),
            "--all with --notes needs -f": self.every_feed
            and self.notes
            and not (self.filename or self.git_diff),
            "give -f or --provider, not both": self.filename and self.provider,
            "a FEED in the cluster does not go with --provider or --notes": (
                self.feed and self.needs_no_operator and not self.filename
            ),
            "--crds goes with -f, --git-diff, --provider or --notes": self.crds
            and not self.needs_no_operator,
            "only one input can be standard input": (
                [self.filename, self.notes, self.base, self.manifests].count("-") > 1
            ),
        }
        return next((message for message, holds in contradictions.items() if holds), None)
