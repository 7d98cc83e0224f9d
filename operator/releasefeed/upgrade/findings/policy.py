"""Makes one finding of a change's mentions, and applies what the feed says: acknowledgements and failOn."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from releasefeed.api.affected import Affected
from releasefeed.api.feed import FeedSpec, UpgradeSpec
from releasefeed.api.finding import Basis, Migration
from releasefeed.api.planned import FullFinding, Ground, State
from releasefeed.api.subjects import Subject
from releasefeed.api.versions import Version
from releasefeed.upgrade.findings.acknowledgements import Acknowledgements
from releasefeed.upgrade.findings.mentions import Mention
from releasefeed.upgrade.findings.states import Ruling, advisory

_URGENCY = {state: rank for rank, state in enumerate(State)}


class Judged(NamedTuple):
    mention: Mention
    ruling: Ruling
    affected: Affected | None = None
    subjects: Sequence[Subject] = ()

    @property
    def is_unhit(self) -> bool:
        return self.affected is not None and self.affected.proved_none

    @property
    def rank(self) -> tuple[int, bool, bool, bool]:
        """The least is the most pressing, and then the best to show."""
        mention, hits = self.mention, self.affected and self.affected.count
        return (
            _URGENCY[self.ruling.state],
            not mention.is_demanding,
            not hits,
            bool(mention.release.prerelease),
        )


class Policy:
    def __init__(self, spec: FeedSpec, acknowledged: Acknowledgements, host: Version | None = None) -> None:
        """`host` is the release that brings the findings, if they are a bundled provider's."""
        self._acknowledged, self._host = acknowledged, host
        self._fail_on = set((spec.upgrade or UpgradeSpec()).fail_on)
        if Basis.SCHEMA in self._fail_on:
            self._fail_on.add(Basis.COMPONENTS)

    def planned(
        self,
        own: Sequence[Judged],
        repeats: Sequence[Sequence[Mention]] = (),
        also_in: Collection[Version] = (),
    ) -> FullFinding:
        """The most pressing of `own` decides, and an acknowledgement of any of them covers all.

        `repeats` are the notes' changes that an exact finding stands for. Their ids are accepted, and do
        not cover it. `also_in` are further releases that an acknowledgement may name.
        """
        shown = min(own, key=lambda each: each.rank)
        mentions, ruling = [each.mention for each in own], shown.ruling
        pending = [change for change in repeats if not self._acknowledgement(change)]
        bases = {each.mention.finding.basis for each in own if each.ruling.state == State.OPEN}
        bases.update(each.finding.basis for change in pending for each in change if each.is_demanding)
        if acknowledged := self._acknowledgement(mentions, also_in):
            ruling = acknowledged
        elif ruling.state == State.OPEN and bases.isdisjoint(self._fail_on):
            ruling = advisory(Ground.NOT_IN_FAIL_ON, f"{shown.mention.finding.basis} is not in failOn")
        finding, release = shown.mention.finding, shown.mention.release
        others = {(each.finding.id, each.release): each for change in (mentions, *repeats) for each in change}
        del others[finding.id, release]
        # Where one entry is both a breaking change and a migration, its steps come along.
        steps = next((each.finding for each in mentions if isinstance(each.finding, Migration)), finding)
        resolved = {"subjects": list(shown.subjects) or finding.subjects, "reading": None}
        return FullFinding(
            **(vars(steps) | vars(finding) | resolved | ruling._asdict()),
            release=(self._host or release).text,
            type=shown.mention.type,
            # Beside an entry that says more, finding nothing would read as a proof.
            affected=None if shown.ruling.state == State.OPEN and shown.is_unhit else shown.affected,
            also=[each.telling for each in others.values()],
        )

    def _acknowledgement(
        self, mentions: Sequence[Mention], also_in: Collection[Version] = ()
    ) -> Ruling | None:
        also_in = [*also_in, self._host] if self._host else also_in
        # Every id is asked for, so that none is reported as unused.
        matches = [self._acknowledged.of_id(each.finding.id, [each.release, *also_in]) for each in mentions]
        match = next(filter(None, matches), None)
        return Ruling(State.ACKNOWLEDGED, why=match.reason or None) if match else None
