"""The move to a new API version: one finding, with the notes' entries about the new shape as its `also`."""

from collections.abc import Sequence

from releasefeed.api.affected import Affected, FieldMove
from releasefeed.api.changes import ManifestChange
from releasefeed.api.finding import Finding, Rename
from releasefeed.api.planned import Ground, State
from releasefeed.api.presets import Preset
from releasefeed.api.reading import Effect
from releasefeed.api.subjects import Fate, Subject, SubjectType
from releasefeed.api.text import counted, shorten
from releasefeed.upgrade.findings.evidence import HopEvidence
from releasefeed.upgrade.findings.mentions import Mention
from releasefeed.upgrade.findings.resolution import Resolution, is_only_read
from releasefeed.upgrade.findings.states import Ruling, advisory

_ONE_VERSION = (Fate.OLD_VERSION_ONLY, Fate.NEW_VERSION_ONLY)
_IN_AN_API = (SubjectType.FIELD, SubjectType.KIND, SubjectType.API_VERSION, SubjectType.CONDITION)
_WITHDRAWN = (ManifestChange.VERSION_REMOVED, ManifestChange.VERSION_UNSERVED)


def is_about_new_version(mention: Mention, resolution: Resolution, hop: HopEvidence) -> bool:
    """Had it changed the old version's shape, the comparison of the CRDs would have a finding for that."""
    reading = mention.reading
    if not hop.moves or reading.about_shape is False or mention.release.is_patch:
        return False
    if reading.names and not hop.names:
        return False
    if any(each.type not in _IN_AN_API for each in resolution.subjects):
        return False
    if resolution.kinds and resolution.kinds.isdisjoint(hop.moved_kinds):
        return False
    fates = {each.fate for each in resolution.referents}
    if Fate.REMOVED in fates and fates.isdisjoint(_ONE_VERSION):
        return False
    if not fates.isdisjoint(_ONE_VERSION) or not hop.added_versions.isdisjoint(
        [*reading.names, *reading.words.split()]
    ):
        return True
    # A removal that names what no schema has, or what both keep, takes away more than a shape.
    removes_a_name = reading.effect == Effect.REMOVES and (
        (resolution.absent and not reading.about_code) or resolution.settable
    )
    # Wording alone will do where the entry names a kind that moves, or most kinds move.
    is_likely = resolution.kinds or 2 * len(hop.moved_kinds) >= len(hop.kinds)
    return bool(reading.about_shape and is_likely) and not removes_a_name


def to_look_up(move: Finding) -> Finding:
    return move.model_copy(update={"subjects": [each for each in move.subjects if not is_only_read(each)]})


class VersionMove:
    def __init__(
        self, mention: Mention, hop: HopEvidence, notes: Sequence[Mention], affected: Affected | None
    ):
        """`notes` are the entries about the new version."""
        self._finding, self._hop, self._notes, self._affected = mention.finding, hop, notes, affected
        self._versions = [each for each in mention.finding.subjects if each.type == SubjectType.API_VERSION]
        self._renames = {each.from_.lower(): each for note in notes for each in note.finding.renames}
        # Those that the objects are known to set, and those that they may set.
        self._set = self._with_new_paths(affected.subjects if affected else [])
        is_known = affected is not None and affected.unproved is None
        self._maybe_set = (
            self._set if is_known else self._with_new_paths(to_look_up(mention.finding).subjects)
        )

    def finding(self, preset: Preset | None) -> Finding:
        """With only the fields that concern this cluster."""
        unserved = preset.unserved if preset else {}
        ends = sorted({(old, unserved[old]) for each in self._versions if (old := each.version) in unserved})
        said = "".join(f" {release} stops serving {old}." for old, release in ends)
        update = {"subjects": [*self._versions, *self._set], "description": self._finding.description + said}
        return self._finding.model_copy(update=update)

    def affected(self) -> Affected | None:
        paths = dict.fromkeys((each.kind or "", each.name, each.to) for each in self._set)
        moves = [FieldMove(kind=kind, from_=old, to=new) for kind, old, new in paths]
        return self._affected and self._affected.model_copy(update={"moves": moves or None})

    def ruling(self) -> Ruling:
        if lost := list(dict.fromkeys(each.name for each in self._set if not each.to)):
            names = shorten(", ".join(lost), 200)
            why = f"you set {counted(len(lost), 'field')} with no known place in the new version: {names}"
            return Ruling(State.OPEN, why=why)
        if self._affected and self._affected.proved_none and not self._finding.truncated:
            why = "nothing here is written in the old version"
        elif self._finding.truncated or not all(each.to for each in self._maybe_set):
            return Ruling(
                State.OPEN, why="the new version lacks fields, and it is not known that you set none"
            )
        elif self._is_old_version_withdrawn():
            return Ruling(State.OPEN, why="the old version is no longer served")
        else:
            why = "the old version is still served, and nothing that you set loses its effect"
        if self._changes_what_is_read():
            return Ruling(
                State.OPEN, why="clients that name no version get the new one, whose status differs"
            )
        return advisory(Ground.NEW_VERSION, why)

    def _is_old_version_withdrawn(self) -> bool:
        old = {(each.group, each.version, each.kind) for each in self._versions}
        gone = (each.finding.resources for each in self._hop.exact if each.finding.change in _WITHDRAWN)
        return old <= {(each.group, each.version, each.kind) for resources in gone for each in resources}

    def _changes_what_is_read(self) -> bool:
        """No lookup shows who reads a status, so the notes' word that the version breaks them stands."""
        return any(note.is_demanding for note in self._notes) and any(
            map(is_only_read, self._finding.subjects)
        )

    def _with_new_paths(self, subjects: Sequence[Subject]) -> list[Subject]:
        fields = [each for each in subjects if each.type == SubjectType.FIELD]
        return [
            each if each.to else each.model_copy(update={"to": self._renamed(each.name)}) for each in fields
        ]

    def _renamed(self, path: str) -> str | None:
        """The notes may give a whole path, or only its last steps."""
        steps = path.split(".")
        for start in range(len(steps)):
            ending = ".".join(steps[start:]).replace("[*]", "[]")
            rename: Rename | None = self._renames.get(ending.lower())
            if rename:
                new = rename.to.replace("[]", "[*]")
                return new if new.startswith("spec.") and not start else ".".join([*steps[:start], new])
        return None
