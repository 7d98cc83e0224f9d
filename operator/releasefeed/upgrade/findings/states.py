"""Whether a change blocks the upgrade: acknowledged, harmless here, advisory or open."""

import difflib
from collections.abc import Collection, Sequence

from releasefeed.api.affected import Affected
from releasefeed.api.feed import Acknowledgement, UpgradeSpec
from releasefeed.api.finding import Migration
from releasefeed.api.planned import FindingType, FullFinding, State
from releasefeed.api.versions import Version, parse_version
from releasefeed.upgrade.findings.mentions import Mention

_URGENCY = {state: rank for rank, state in enumerate(State)}


class StateRules:
    def __init__(self, upgrade: UpgradeSpec) -> None:
        self._upgrade = upgrade
        self._acknowledged = {
            (each.id, parse_version(each.release or "")): each for each in upgrade.acknowledged
        }
        self._used: set[tuple[str | None, Version | None]] = set()
        self._seen_ids: set[str] = set()

    def waiver(self, release: Version) -> Acknowledgement | None:
        """The acknowledgement of a release's notes as a whole."""
        return self._use(None, release)

    def judge(
        self,
        mentions: Sequence[Mention],
        *,
        affected: Affected | None = None,
        advisory: str | None = None,
        also_in: Collection[Version] = (),
    ) -> FullFinding:
        """One change takes the most pressing state among its mentions.

        `also_in` are further releases that an acknowledgement of it may name.
        """
        self._seen_ids.update(mention.finding.id for mention in mentions)
        matches = [
            self._use(mention.finding.id, release)
            for mention in mentions
            for release in (None, mention.release, *also_in)
        ]
        by_id = next(filter(None, matches), None)
        outcomes = [(*self._state(mention, by_id, affected, advisory), mention) for mention in mentions]
        state, why, shown = min(
            outcomes, key=lambda each: (_URGENCY[each[0]], bool(each[2].release.prerelease))
        )
        # Where one entry is both a breaking change and a migration, its steps come along.
        steps = next((each.finding for each in mentions if isinstance(each.finding, Migration)), None)
        return FullFinding(
            **(vars(steps or shown.finding) | vars(shown.finding)),
            release=shown.release.text,
            type=shown.type,
            state=state,
            why=why,
            affected=affected,
        )

    def unused(self, installed: Version, target: Version) -> list[str]:
        """A message for each acknowledgement that matched nothing, and so may be mistyped."""
        messages = []
        for finding_id, release in self._acknowledged:
            if (finding_id, release) in self._used or (release and not installed < release <= target):
                continue
            if finding_id is None:
                messages.append(f"the acknowledged release {release} is not a release of this feed")
            elif finding_id in self._seen_ids:
                messages.append(f"the acknowledged id {finding_id} is not a finding of release {release}")
            else:
                similar = difflib.get_close_matches(finding_id, sorted(self._seen_ids)[:2000], 1, 0.7)
                hint = f"did you mean {similar[0]}?" if similar else "it is mistyped, or no longer needed"
                messages.append(f"the acknowledged id {finding_id} matches no finding of this plan; {hint}")
        return messages

    def _use(self, finding_id: str | None, release: Version | None) -> Acknowledgement | None:
        self._used.add((finding_id, release))
        return self._acknowledged.get((finding_id, release))

    def _state(
        self, mention: Mention, by_id: Acknowledgement | None, affected: Affected | None, advisory: str | None
    ) -> tuple[State, str | None]:
        finding = mention.finding
        from_notes = finding.basis.from_notes and mention.type != FindingType.REQUIREMENT
        if acknowledgement := by_id or (from_notes and self.waiver(mention.release)):
            return State.ACKNOWLEDGED, acknowledgement.reason or None
        if affected and affected.proved_none and not (finding.truncated or finding.informational):
            return State.NOT_AFFECTED, "no object is hit"
        if why := advisory or mention.why_harmless:
            return State.ADVISORY, why
        if finding.basis not in self._upgrade.fail_on:
            return State.ADVISORY, f"{finding.basis} is not in failOn"
        return State.OPEN, None
