"""Finds the finding from the CRDs or the components that a note only repeats."""

import re
from collections.abc import Iterator

from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.api.reading import Effect, Reading
from releasefeed.api.subjects import Subject, SubjectType
from releasefeed.upgrade.findings.evidence import HopEvidence
from releasefeed.upgrade.findings.mentions import Mention
from releasefeed.upgrade.findings.resolution import Resolution
from releasefeed.upgrade.findings.spelling import near_spellings

_EFFECTS = {
    ManifestChange.CRD_REMOVED: Effect.REMOVES,
    ManifestChange.VERSION_REMOVED: Effect.REMOVES,
    ManifestChange.VERSION_UNSERVED: Effect.REMOVES,
    ManifestChange.FIELD_REMOVED: Effect.REMOVES,
    ManifestChange.FLAG_REMOVED: Effect.REMOVES,
    ManifestChange.GATE_REMOVED: Effect.REMOVES,
    ManifestChange.VARIABLE_REMOVED: Effect.REMOVES,
    ManifestChange.ENVIRONMENT_REMOVED: Effect.REMOVES,
    ManifestChange.DEFAULT_CHANGED: Effect.DEFAULTS,
    ManifestChange.FLAG_DEFAULT_CHANGED: Effect.DEFAULTS,
    ManifestChange.GATE_DEFAULT_CHANGED: Effect.DEFAULTS,
    ManifestChange.FIELD_REQUIRED: Effect.REQUIRES,
    ManifestChange.VARIABLE_REQUIRED: Effect.REQUIRES,
}
_LIMITS = (
    ManifestChange.LIMIT_TIGHTENED,
    ManifestChange.PATTERN_CHANGED,
    ManifestChange.RULE_ADDED,
    ManifestChange.ENUM_NARROWED,
    ManifestChange.FIELD_REQUIRED,
)
_SETTINGS = (SubjectType.FLAG, SubjectType.FEATURE_GATE)
_MOST_SETTINGS = 50
# Room for a verb, a noun and a value.
_MOST_OTHER_WORDS = 3


class ExactFindings:
    def __init__(self, hop: HopEvidence) -> None:
        self._by_place: dict[tuple[Effect, str], Mention] = {}
        self._by_spelling: dict[tuple[Effect, str], Mention] = {}
        self._settings: dict[Effect, list[tuple[str, Mention]]] = {}
        # Where a version is added, new limits may well be that version's.
        self._limits = [each for each in hop.exact if each.finding.change in _LIMITS and not hop.moves]
        for mention in hop.exact:
            if (effect := _EFFECTS.get(mention.finding.change)) and not mention.finding.informational:
                self._by_place.update({(effect, place): mention for place in _places(mention)})
                names = {each.name.lower() for each in mention.finding.subjects if each.type in _SETTINGS}
                for name in sorted(names):
                    self._settings.setdefault(effect, []).append((re.sub(r"\W", "", name), mention))
                    self._by_spelling.update({(effect, each): mention for each in near_spellings(name)})

    def repeated_by(self, note: Mention, resolution: Resolution) -> list[Mention]:
        """Those that, between them, say all that `note` says."""
        reading = note.reading
        if not reading.names and (described := self._described(reading)):
            return [described]
        if not reading.complete or resolution.uncertain or resolution.unexplained:
            return []
        if reading.effect == Effect.RESTRICTS:
            return self._limits if reading.about_shape and not reading.names else []
        effect = Effect.REMOVES if reading.effect == Effect.RENAMES else reading.effect
        found = [self._by_place.get((effect, _place_of(each))) for each in resolution.subjects]
        found += [self._misspelt(effect, name) for name in resolution.absent]
        return list(dict.fromkeys(filter(None, found))) if all(found) else []

    def _described(self, reading: Reading) -> Mention | None:
        """An entry may spell out a flag or a gate, as "the flag for old machine naming" does."""
        stems = set(reading.words.split())
        for name, mention in self._settings.get(reading.effect, [])[:_MOST_SETTINGS]:
            covered = [stem for stem in stems if len(stem) > 2 and stem in name]
            # Fewer words could be those of a feature, which may go with more than its flag.
            is_removal = len(covered) > 2 and reading.about_shape is not False
            is_spelt = is_removal or (reading.effect == Effect.DEFAULTS and name in covered)
            if is_spelt and len(stems) - len(covered) <= _MOST_OTHER_WORDS:
                return mention
        return None

    def _misspelt(self, effect: Effect, name: str) -> Mention | None:
        return next(
            filter(None, (self._by_spelling.get((effect, each)) for each in near_spellings(name))), None
        )


def _places(mention: Mention) -> Iterator[str]:
    yield from map(_place_of, mention.finding.subjects)
    yield from map(_place_in_crd, mention.finding.resources)


def _place_of(subject: Subject) -> str:
    if subject.kind is None:
        return f"{subject.type} {subject.name.lower()}"
    path = subject.name if subject.type == SubjectType.FIELD else ""
    return _place_in_crd(
        Resource(group=subject.group or "", version=subject.version or "", kind=subject.kind, field=path)
    )


def _place_in_crd(resource: Resource) -> str:
    return f"{resource.group}/{resource.version} {resource.kind} {resource.field}"
