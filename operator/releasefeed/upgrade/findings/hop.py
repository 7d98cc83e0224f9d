"""One hop's findings: what to look up for them, and then what they come to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from releasefeed.api.affected import Affected
from releasefeed.api.finding import Finding
from releasefeed.api.ids import digest
from releasefeed.api.planned import FullFinding, Ground, State
from releasefeed.api.presets import Preset
from releasefeed.api.reading import Effect
from releasefeed.api.subjects import Fate, ResolvedName, SubjectType
from releasefeed.api.text import shorten
from releasefeed.upgrade.findings.evidence import HopEvidence
from releasefeed.upgrade.findings.exact import ExactFindings
from releasefeed.upgrade.findings.mentions import Mention
from releasefeed.upgrade.findings.merge import ToldChange
from releasefeed.upgrade.findings.move import VersionMove, is_about_new_version, to_look_up
from releasefeed.upgrade.findings.policy import Judged, Policy
from releasefeed.upgrade.findings.resolution import resolve
from releasefeed.upgrade.findings.states import NoteRules, Ruling, advisory, rule_on_exact

_RULES = (Effect.DEFAULTS, Effect.REQUIRES, Effect.RESTRICTS)
_FOR_OTHERS = (Ground.DEVELOPERS, Ground.COMMAND_LINE, Ground.OTHER_COMPONENT)


class HopFindings:
    def __init__(
        self,
        hop: HopEvidence,
        changes: Sequence[ToldChange],
        names: Mapping[str, ResolvedName],
        rules: NoteRules,
    ) -> None:
        self._hop, self._changes, self._rules = hop, changes, rules
        self._resolutions = {each: resolve(each, names) for change in changes for each in change.coming}
        self._exact = ExactFindings(hop)
        # Entries with the same subjects share one id, and so one lookup.
        self._questions = {
            mention: Finding(id=digest([each.to_json() for each in subjects]), title="", subjects=subjects)
            for mention, resolution in self._resolutions.items()
            if (subjects := rules.subjects_to_look_up(mention, resolution))
        }

    def to_look_up(self) -> Iterator[Finding]:
        yield from (each.finding for each in self._hop.exact)
        yield from (to_look_up(each.finding) for each in self._hop.moves)
        yield from self._questions.values()

    def planned(
        self, affected: Mapping[str, Affected], policy: Policy, preset: Preset | None
    ) -> list[FullFinding]:
        hop, findings = self._hop, []
        exact = {
            each: Judged(each, rule_on_exact(each, hit := affected.get(each.finding.id)), hit)
            for each in hop.exact
        }
        repeats: dict[Mention, list[list[Mention]]] = defaultdict(list)
        for change in self._changes:
            if settled := self._settled(change):
                findings.append(policy.planned([Judged(each, settled) for each in change.coming]))
                continue
            judged = [self._judged(each, affected) for each in change.coming]
            if host := self._repeated(judged, exact) or self._move_of(judged):
                repeats[host].append(change.coming)
            else:
                findings.append(policy.planned(judged))
        findings += [policy.planned([judged], repeats[each], hop.versions) for each, judged in exact.items()]
        for mention in hop.moves:
            notes = [note for change in repeats[mention] for note in change]
            move = VersionMove(mention, hop, notes, affected.get(mention.finding.id))
            whole = Judged(replace(mention, finding=move.finding(preset)), move.ruling(), move.affected())
            findings.append(policy.planned([whole], repeats[mention], hop.versions))
        return findings

    def _settled(self, change: ToldChange) -> Ruling | None:
        """For a change that this hop does not make after all."""
        if change.installed:
            why = f"already installed, with {change.installed[0].release}"
            return advisory(Ground.ALREADY_INSTALLED, why)
        if reverted := self._hop.revert_of(change.coming):
            return advisory(Ground.REVERTED, f"reverted in {reverted[0]}: {shorten(reverted[1].text, 160)}")
        return None

    def _judged(self, mention: Mention, answers: Mapping[str, Affected]) -> Judged:
        resolution, question = self._resolutions[mention], self._questions.get(mention)
        affected = answers.get(question.id) if question else None
        ruling = self._rules.rule_on(mention, resolution, affected)
        return Judged(mention, ruling, affected, resolution.subjects)

    def _repeated(self, judged: Sequence[Judged], exact: Mapping[Mention, Judged]) -> Mention | None:
        """The most pressing of the exact findings that say all that the change's mentions say."""
        hosts: list[Judged] = []
        for each in judged:
            found = self._exact.repeated_by(each.mention, self._resolutions[each.mention])
            host = min((exact[one] for one in found), key=lambda one: one.rank, default=None)
            # A note may reach further than the manifest shows, as to a flag that the user added elsewhere.
            reaches_further = each.affected and not each.affected.proved_none
            if host and (host.ruling.state == State.OPEN or not reaches_further):
                hosts.append(host)
            elif each.ruling.state == State.OPEN:
                return None
        return min(hosts, key=lambda one: one.rank).mention if hosts else None

    def _move_of(self, judged: Sequence[Judged]) -> Mention | None:
        is_about = [
            is_about_new_version(each.mention, self._resolutions[each.mention], self._hop) for each in judged
        ]
        for each, about in zip(judged, is_about, strict=True):
            if each.ruling.state == State.OPEN and (not about or self._stands_alone(each)):
                return None
        is_ruled_out = all(each.ruling.reason in _FOR_OTHERS for each in judged)
        return self._hop.moves[-1] if any(is_about) and not is_ruled_out else None

    def _stands_alone(self, judged: Judged) -> bool:
        """The cluster may be hit by a rule for a field of both versions, or by something that goes."""
        reading, resolution = judged.mention.reading, self._resolutions[judged.mention]
        fates = {each.fate for each in resolution.referents if each.type == SubjectType.FIELD}
        is_a_rule = reading.effect in _RULES or not reading.about_shape
        if is_a_rule and fates == {Fate.KEPT} and resolution.settable and not judged.is_unhit:
            return True
        goes = not judged.mention.is_demanding or reading.effect == Effect.ANNOUNCES
        return (
            bool(resolution.settable)
            and not judged.is_unhit
            and (goes or bool(reading.complete and reading.effect == Effect.REMOVES))
        )
