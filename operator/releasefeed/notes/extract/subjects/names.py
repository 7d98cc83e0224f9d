"""The names that an entry acts on. Those that its wording does not type are left to the install manifests."""

import re

from releasefeed.api.finding import Rename
from releasefeed.api.reading import Effect
from releasefeed.api.subjects import Subject, SubjectType
from releasefeed.notes.classify.clauses import Clause, Slot
from releasefeed.notes.classify.lexicon import Action, Mark, Thing

MOST_NAMES = 40
_TYPES = {
    Thing.ANNOTATION: SubjectType.ANNOTATION,
    Thing.LABEL: SubjectType.LABEL,
    Thing.METRIC: SubjectType.METRIC,
    Thing.CONDITION: SubjectType.CONDITION,
}
_SPELLINGS = {
    SubjectType.ENVIRONMENT: re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"),
    SubjectType.API_VERSION: re.compile(r"(?:[a-z0-9.-]+/)?v\d+(?:alpha|beta)\d+"),
    SubjectType.FIELD: re.compile(r"(?:[A-Z]\w*+)?\.?(?i:spec|status)\.\S+"),
    SubjectType.METRIC: re.compile(r"[a-z]\w+_(?:total|seconds|bytes|count|info)"),
}
_FLAG = re.compile(r"(-{0,2})([a-z][\w.-]*)(?:[= ].*)?")
_GATE = re.compile(r"(?:--feature-gates[= ])?(\w[\w.-]*)(?:=\w+)?")


def subjects_of(clauses: list[Clause], effect: Effect, renames: list[Rename]) -> dict[str, Subject | None]:
    """By name, and without what only takes their place: new names, and a default's values."""
    successors = {each.from_: each.to for each in renames}
    new_names = set(successors.values()) - successors.keys()
    found: dict[str, Subject | None] = {}
    for clause in clauses:
        if Mark.INSTEAD in clause.marks and clause.action is Action.CHOOSE:
            continue
        leads_on = Mark.SUCCESSOR in clause.marks or effect == Effect.DEFAULTS
        for name in clause.names[:MOST_NAMES]:
            if name.text not in new_names and not (leads_on and name.slot is Slot.TARGET):
                text = name.text.removesuffix("'s")[:200]
                found[text] = found.get(text) or _subject(text, name.thing, clause, successors.get(text))
    return dict(list(found.items())[:MOST_NAMES])


def _subject(text: str, thing: Thing | None, clause: Clause, to: str | None) -> Subject | None:
    if (thing is Thing.GATE or text.startswith("--feature-gates=")) and (gate := _GATE.fullmatch(text)):
        return Subject(type=SubjectType.FEATURE_GATE, name=gate[1], to=to)
    # A "flag" with no dash in its name may as well be a field.
    is_flag = "-" in text and any(word.thing is Thing.FLAG for word in clause.words)
    if (flag := _FLAG.fullmatch(text)) and (flag[1] or (is_flag and "." not in flag[2])):
        return Subject(type=SubjectType.FLAG, name=f"--{flag[2]}", to=to)
    spelt = (type_ for type_, pattern in _SPELLINGS.items() if pattern.fullmatch(text))
    type_ = next(spelt, None) or (_TYPES.get(thing) if thing and " " not in text else None)
    return Subject(type=type_, name=text, to=to) if type_ else None
