"""An entry's subjects, from what its names stand for in the hop's two install manifests."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from releasefeed.api.reading import Effect
from releasefeed.api.subjects import Affects, Fate, Referent, ResolvedName, Subject, SubjectType
from releasefeed.upgrade.findings.mentions import Mention

_GONE = (Fate.REMOVED, Fate.OLD_VERSION_ONLY)
_NEW = (Fate.ADDED, Fate.NEW_VERSION_ONLY)
# These only say where, once an entry names something inside them.
_PLACES = (SubjectType.KIND, SubjectType.API_VERSION)
# A manifest need not list these, so their wording is all the resolving that they get.
_KNOWN_BY_WORDING = (SubjectType.FLAG, SubjectType.FEATURE_GATE, SubjectType.ANNOTATION, SubjectType.LABEL)
_HITS_THE_UNSET = (Effect.DEFAULTS, Effect.REQUIRES)


@dataclass
class Resolution:
    # What to look up.
    subjects: list[Subject] = field(default_factory=list)
    # All that the names stand for, with what is new and what only says where.
    referents: list[Referent] = field(default_factory=list)
    # The kinds that it names, or is filed under.
    kinds: set[str] = field(default_factory=set)
    # The names that are in neither manifest, and those of which not every meaning is known.
    absent: list[str] = field(default_factory=list)
    uncertain: list[str] = field(default_factory=list)
    # The proper nouns that are no kinds, and so say something more.
    unexplained: list[str] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return not (self.absent or self.uncertain or self.unexplained)

    @property
    def names_only_places(self) -> bool:
        return all(each.type in _PLACES for each in self.subjects)

    @property
    def settable(self) -> list[Subject]:
        """The subjects that users set, as opposed to those that they read or that say where."""
        return [each for each in self.subjects if each.type not in _PLACES and not is_only_read(each)]


def is_only_read(subject: Subject) -> bool:
    """Nothing shows who reads it, so it can be hit and never ruled out."""
    if subject.type == SubjectType.FIELD:
        return subject.name.partition(".")[0] == "status"
    return subject.type in (SubjectType.METRIC, SubjectType.CONDITION)


def resolve(mention: Mention, known: Mapping[str, ResolvedName]) -> Resolution:
    reading, result = mention.reading, Resolution()
    if mention.finding.truncated:
        result.uncertain.append("what was cut for size")
    worded = {subject.name: subject for subject in mention.finding.subjects}
    kinds = {kind for name in (*reading.names, *reading.proper_nouns) for kind in _kinds(known.get(name))}
    result.kinds = kinds.union(*(_kinds(known.get(scope)) for scope in reading.scopes))
    result.unexplained = [name for name in reading.proper_nouns if not _kinds(known.get(name))]
    for name in reading.names or _gates_in_scope(mention, known) or _kinds_acted_on(mention, known):
        resolved, as_worded = known.get(name), worded.get(name)
        referents = _meant(resolved.referents, as_worded, kinds, reading.effect) if resolved else []
        result.referents += referents
        if resolved is None or resolved.truncated:
            result.uncertain.append(name)
        elif not (referents or (as_worded and as_worded.type in _KNOWN_BY_WORDING)):
            result.absent.append(name)
        if referents:
            to = as_worded.to if as_worded else None
            # A new requirement or default also hits those who could not have set the thing yet.
            old = [each for each in referents if each.fate not in _NEW or reading.effect in _HITS_THE_UNSET]
            result.subjects += [Subject(**each.model_dump(exclude={"fate", "to"}), to=to) for each in old]
            if not old and referents[0].type not in _PLACES:
                result.uncertain.append(name)
        elif as_worded and as_worded.type not in (*_PLACES, SubjectType.FIELD):
            result.subjects.append(as_worded.model_copy())
    result.subjects = _innermost(result.subjects)
    if reading.effect in _HITS_THE_UNSET:
        for subject in result.settable:
            # Of a value, the wording does not tell whether it is the old default or the new one.
            is_value = subject.type == SubjectType.FIELD and subject.value is not None
            subject.affects = Affects.EITHER if is_value else Affects.UNSET
    return result


def _kinds(resolved: ResolvedName | None) -> list[str]:
    return [each.name for each in (resolved.referents if resolved else []) if each.type == SubjectType.KIND]


def _gates_in_scope(mention: Mention, known: Mapping[str, ResolvedName]) -> list[str]:
    """As in "Pools: enabled by default", where the label is the subject."""
    scopes = mention.reading.scopes if mention.reading.effect == Effect.DEFAULTS else []
    gate = SubjectType.FEATURE_GATE
    return [
        name for name in scopes if name in known and any(each.type == gate for each in known[name].referents)
    ]


def _kinds_acted_on(mention: Mention, known: Mapping[str, ResolvedName]) -> list[str]:
    """A kind of one word reads as any other word, until the CRDs have it."""
    reading, title = mention.reading, mention.finding.title
    nouns = [noun for noun in reading.proper_nouns if reading.complete or title.startswith(noun)]
    return [noun for noun in nouns if _kinds(known.get(noun))]


def _meant(
    referents: list[Referent], as_worded: Subject | None, kinds: set[str], effect: Effect
) -> list[Referent]:
    """Of the things that have one name, those that the entry can mean."""
    if as_worded:
        types = {
            as_worded.type,
            *([SubjectType.VARIABLE] if as_worded.type == SubjectType.ENVIRONMENT else []),
        }
        referents = [each for each in referents if each.type in types]
    elif effect not in (Effect.REMOVES, Effect.DEFAULTS) and any(each.type in _PLACES for each in referents):
        referents = [each for each in referents if each.type in _PLACES]  # and not its feature gate
    fields = [each for each in referents if each.type == SubjectType.FIELD]
    # A kind's fields come again in its templates, its pools and whatever embeds it.
    in_kinds = [
        each for each in fields if any(kind.lower() in f"{each.kind} {each.name}".lower() for kind in kinds)
    ]
    gone = [each for each in fields if each.fate in _GONE and effect in (Effect.REMOVES, Effect.RENAMES)]
    if not any(each.fate in _GONE for each in in_kinds):
        in_kinds += gone
    return [*(each for each in referents if each.type != SubjectType.FIELD), *(in_kinds or fields)]


def _innermost(subjects: list[Subject]) -> list[Subject]:
    inner = [each for each in subjects if each.type not in _PLACES]
    versions = [each for each in subjects if each.type == SubjectType.API_VERSION]
    return inner or versions or subjects
