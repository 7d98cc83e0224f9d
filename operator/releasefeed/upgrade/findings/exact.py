"""Finds the finding from the CRDs or the components that a note only repeats."""

from collections.abc import Iterable, Iterator

from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.api.reading import Effect
from releasefeed.api.subjects import Subject, SubjectType
from releasefeed.upgrade.findings.mentions import Mention
from releasefeed.upgrade.findings.resolution import Resolution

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
_LIMITS = (ManifestChange.LIMIT_TIGHTENED, ManifestChange.PATTERN_CHANGED, ManifestChange.RULE_ADDED)


class ExactFindings:
    def __init__(self, mentions: Iterable[Mention]) -> None:
        self._by_key: dict[tuple[Effect, str], Mention] = {}
        self._limits: list[Mention] = []
        for mention in mentions:
            finding = mention.finding
            if finding.change in _LIMITS:
                self._limits.append(mention)
            elif (effect := _EFFECTS.get(finding.change)) and not finding.informational:
                self._by_key.update({(effect, place): mention for place in _places(mention)})

    def repeated_by(self, note: Mention, resolution: Resolution) -> list[Mention]:
        """Those that, between them, say all that `note` says."""
        reading = note.reading
        if (
            reading.effect == Effect.RESTRICTS
            and reading.about_shape
            and reading.complete
            and not resolution.subjects
        ):
            return self._limits
        effect = Effect.REMOVES if reading.effect == Effect.RENAMES else reading.effect
        found = [self._by_key.get((effect, _place_of(each))) for each in resolution.subjects]
        is_covered = reading.complete and resolution.is_whole and all(found)
        return list(dict.fromkeys(filter(None, found))) if is_covered else []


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
