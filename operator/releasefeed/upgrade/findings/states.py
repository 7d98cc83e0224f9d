"""The state of one mention. Each way out needs evidence, and whatever none settles stays open."""

from typing import NamedTuple

from releasefeed.api.affected import Affected
from releasefeed.api.finding import Audience, Basis
from releasefeed.api.planned import FindingType, Ground, State
from releasefeed.api.presets import Preset, contracts_accepted_by
from releasefeed.api.reading import Effect
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.api.text import counted, shorten
from releasefeed.api.versions import Version, parse_version
from releasefeed.upgrade.findings.evidence import HopEvidence
from releasefeed.upgrade.findings.mentions import Mention
from releasefeed.upgrade.findings.resolution import Resolution, is_only_read

_IN_A_CONTROLLER = (SubjectType.FLAG, SubjectType.FEATURE_GATE, SubjectType.VARIABLE, SubjectType.ENVIRONMENT)
# What a lookup can settle. Of any other effect, it is not known whom it hits.
_PLAIN_EFFECTS = (Effect.REMOVES, Effect.RENAMES, Effect.DEFAULTS, Effect.REQUIRES, Effect.RESTRICTS)


class Ruling(NamedTuple):
    state: State
    reason: Ground | None = None
    why: str | None = None
    tentative: bool | None = None


def advisory(reason: Ground, why: str) -> Ruling:
    return Ruling(State.ADVISORY, reason, why)


def rule_on_exact(mention: Mention, affected: Affected | None) -> Ruling:
    """For a finding from the CRDs or the components."""
    finding = mention.finding
    if affected and affected.proved_none and not (finding.truncated or finding.informational):
        return Ruling(State.NOT_AFFECTED, Ground.NOT_HIT, "no object is hit")
    if finding.informational:
        return advisory(Ground.INFORMATIONAL, "it changes nothing that exists")
    return _as_the_notes_say(mention) or _open(affected)


class NoteRules:
    """For the entries of one hop's notes."""

    def __init__(self, hop: HopEvidence, preset: Preset | None, kubernetes: Version | None) -> None:
        self._hop, self._kubernetes = hop, kubernetes
        held = {part for container in hop.containers for part in container.workload.lower().split("-")}
        others = preset.other_components if preset and hop.containers else []
        self._other_components = {name.lower() for name in others} - held

    def subjects_to_look_up(self, mention: Mention, resolution: Resolution) -> list[Subject]:
        if mention.is_optional:
            return []
        if self._provisional(mention, resolution) is None:
            return resolution.subjects
        # Only what the cluster sets can overturn it, and only where there is a manifest to look by.
        return [
            each.model_copy(update={"affects": None})
            for each in _overturning(mention, resolution)
            if (self._hop.may_have_containers if each.type in _IN_A_CONTROLLER else self._hop.is_compared)
        ]

    def rule_on(self, mention: Mention, resolution: Resolution, affected: Affected | None) -> Ruling:
        """`affected` is None where nothing was looked up."""
        if affected and affected.count:
            return _hit(mention, resolution, affected)
        if provisional := self._provisional(mention, resolution):
            return _confirmed(provisional, mention, resolution, affected)
        if not (affected and affected.proved_none):
            return Ruling(State.OPEN)
        names = _listed(resolution.subjects)
        takes_default = any(each.affects == Affects.UNSET for each in resolution.subjects)
        why = f"nothing here leaves {names} unset" if takes_default else f"nothing here uses {names}"
        if cause := _why_unsettled(mention, resolution):
            return Ruling(State.OPEN, why=f"{why}, but {cause}")
        return Ruling(State.NOT_AFFECTED, Ground.NOT_HIT, why)

    def _provisional(self, mention: Mention, resolution: Resolution) -> Ruling | None:
        """Why it is advisory, unless the cluster sets one of its subjects."""
        reading = mention.reading
        if stated := _as_the_notes_say(mention):
            return stated
        if reading.scopes and reading.scopes[0].lower() in self._other_components:
            why = f"about {reading.scopes[0]}, which this manifest does not hold"
            return advisory(Ground.OTHER_COMPONENT, why)
        if reading.effect == Effect.ANNOUNCES and reading.complete and resolution.is_whole:
            return advisory(Ground.ANNOUNCEMENT, "it only announces a later removal")
        names_only_code = resolution.absent and resolution.names_only_places and not resolution.uncertain
        if reading.about_code and names_only_code:
            why = f"{shorten(resolution.absent[0], 80)} is Go code: neither release's manifest has it"
            return advisory(Ground.DEVELOPERS, why)
        return self._as_met(mention)

    def _as_met(self, mention: Mention) -> Ruling | None:
        reading, start, end = mention.reading, self._hop.start.series, self._hop.end.series
        minimum = parse_version(reading.kubernetes_minimum or "")
        # A flagged minimum may well be one for workload clusters.
        is_met = minimum and self._kubernetes and minimum <= self._kubernetes
        if is_met and mention.finding.basis == Basis.INFERRED:
            return advisory(Ground.ALREADY_MET, "this cluster meets it")
        if reading.one_minor_at_a_time and start[0] == end[0] and end[1] - start[1] <= 1:
            return advisory(Ground.ALREADY_MET, "this hop skips no minor version")
        if core := parse_version(reading.core_version or ""):
            before = parse_version(f"{core.series[0]}.{max(core.series[1] - 1, 0)}") or core
            if contracts_accepted_by(before) == contracts_accepted_by(core):
                why = "a Go dependency; the Cluster API that it needs is a requirement of its own"
                return advisory(Ground.DEVELOPERS, why)
        return None


def _as_the_notes_say(mention: Mention) -> Ruling | None:
    if mention.is_optional:
        return advisory(Ground.OPTIONAL, "optional")
    if mention.type == FindingType.DEPRECATION:
        return advisory(Ground.ANNOUNCEMENT, "deprecated, and still works")
    if mention.finding.audience == Audience.DEVELOPERS:
        return advisory(Ground.DEVELOPERS, "for developers who import the code")
    if mention.finding.audience == Audience.COMMAND_LINE:
        return advisory(Ground.COMMAND_LINE, "only for the provider's command-line tool")
    return None


def _overturning(mention: Mention, resolution: Resolution) -> list[Subject]:
    """The subjects that keep an entry from being advisory, if the cluster sets them."""
    if mention.finding.audience == Audience.DEVELOPERS and mention.reading.about_go_type:
        return []  # What that does to its schema is a finding of its own.
    is_about_kinds = mention.reading.complete and resolution.is_whole
    kinds = [each for each in resolution.subjects if each.type == SubjectType.KIND and is_about_kinds]
    return resolution.settable or kinds


def _confirmed(
    provisional: Ruling, mention: Mention, resolution: Resolution, affected: Affected | None
) -> Ruling:
    subjects = _overturning(mention, resolution)
    # Where nothing is looked at, the notes are taken at their word, and they flag this one as breaking.
    is_flagged = provisional.reason == Ground.ANNOUNCEMENT and mention.is_demanding and bool(subjects)
    if affected.unproved if affected else is_flagged:
        return Ruling(State.OPEN, why=f"{provisional.why}, but you may use {_listed(subjects)}")
    return provisional


def _why_unsettled(mention: Mention, resolution: Resolution) -> str | None:
    """Why finding nothing does not settle it."""
    if resolution.unexplained or not (mention.reading.complete and mention.reading.effect in _PLAIN_EFFECTS):
        return "the change may reach further"
    types = {each.type for each in resolution.subjects}
    if mention.reading.effect == Effect.RESTRICTS and types != {SubjectType.FIELD}:
        return "it may hold for what you leave at its default"
    if mention.reading.effect in (Effect.DEFAULTS, Effect.REQUIRES) and resolution.names_only_places:
        return "it concerns those who have none"
    if unresolved := resolution.absent or resolution.uncertain:
        return f"it is not known what {shorten(unresolved[0], 80)} stands for"
    if any(map(is_only_read, resolution.subjects)):
        return "nothing shows who reads it"
    return None


def _hit(mention: Mention, resolution: Resolution, affected: Affected) -> Ruling:
    """Nearly every object has some field that an entry names. A controller's setting is somebody's choice."""
    is_chosen = all(
        each.type in _IN_A_CONTROLLER and each.affects != Affects.UNSET for each in affected.subjects
    )
    if is_chosen or (mention.reading.complete and resolution.is_whole):
        return _open(affected)
    names, objects = _listed(affected.subjects), counted(affected.count, "object")
    return Ruling(State.OPEN, why=f"it names {names}; read it to see if it hits {objects}", tentative=True)


def _open(affected: Affected | None) -> Ruling:
    if not (affected and affected.count and affected.subjects):
        return Ruling(State.OPEN)
    first, names = affected.subjects[0], _listed(affected.subjects)
    if first.affects == Affects.UNSET and first.value and first.to:
        why = f"you take the default, which goes from {shorten(first.value, 60)} to {shorten(first.to, 60)}"
    elif first.affects == Affects.UNSET:
        why = f"you leave {names} unset in {counted(affected.count, 'object')}"
    else:
        why = f"you use {names} in {counted(affected.count, 'object')}"
    return Ruling(State.OPEN, why=why)


def _listed(subjects: list[Subject]) -> str:
    names = list(dict.fromkeys(shorten(each.name, 80) for each in subjects))
    return ", ".join(names[:2]) + (f" and {len(names) - 2} more" if len(names) > 2 else "")
