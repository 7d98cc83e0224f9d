"""What an entry is about, and what it does to that.

A plan may rule an entry out only if it is `complete`. That is decided by listing what may be said, so a
word that is not understood keeps an entry open.
"""

import re
from collections.abc import Iterable, Iterator

from releasefeed.api.finding import Finding
from releasefeed.api.reading import Effect, Reading, Revert
from releasefeed.api.subjects import Subject, SubjectType
from releasefeed.api.text import shorten
from releasefeed.notes.classify.clauses import Clause, Link, Name, Slot, Tense, clauses_in
from releasefeed.notes.classify.lexicon import Action, Mark, Thing, Word
from releasefeed.notes.classify.words import words_of
from releasefeed.notes.document.headings import Role, role_of
from releasefeed.notes.document.labels import label_of
from releasefeed.notes.extract.audience import narrow_audience
from releasefeed.notes.extract.identity import pull_request_in

# Of a longer entry only the start is read, and it is never ruled out or merged by its words.
_REACH = 1200
_MOST_NAMES = 40
_EFFECTS = {
    Action.REMOVE: Effect.REMOVES,
    Action.IGNORE: Effect.REMOVES,
    Action.RENAME: Effect.RENAMES,
    Action.REPLACE: Effect.RENAMES,
    Action.MOVE: Effect.RENAMES,
    Action.DEFAULT: Effect.DEFAULTS,
    Action.REQUIRE: Effect.REQUIRES,
    Action.RESTRICT: Effect.RESTRICTS,
    Action.REFUSE: Effect.RESTRICTS,
    Action.ADD: Effect.ADDS,
    Action.DEPRECATE: Effect.ANNOUNCES,
}
_TYPES = {
    Thing.GATE: SubjectType.FEATURE_GATE,
    Thing.ANNOTATION: SubjectType.ANNOTATION,
    Thing.LABEL: SubjectType.LABEL,
    Thing.METRIC: SubjectType.METRIC,
    Thing.CONDITION: SubjectType.CONDITION,
}
_SPELLINGS = {
    SubjectType.ENVIRONMENT: re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"),
    SubjectType.API_VERSION: re.compile(r"(?:[a-z0-9.-]+/)?v\d+(?:alpha|beta)\d+"),
    SubjectType.FIELD: re.compile(r"(?:[A-Z]\w*)?\.?(?i:spec|status)\.\S+"),
    SubjectType.METRIC: re.compile(r"[a-z]\w+_(?:total|seconds|bytes|count|info)"),
}
_FLAG = re.compile(r"(-{0,2})([a-z][\w.-]*)(?:[= ].*)?")
_GATE_SETTING = re.compile(r"(?:--feature-gates[= ])?([\w.-]+)(?:=\w+)?")
_PROPER_NOUN = re.compile(r"[A-Z][A-Za-z0-9]+(?:'s)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_REVERT = re.compile(r"(?i)revert(?:s|ed)?\b:? *+(?!.*\b(?:revert|partial|part of))(?:(?:PR )?#(\d+)|(.*))")

# All that an entry may say besides its names, if it is to say no more than its effect on them.
_IMPLIED = {Thing.FLAG, Thing.GATE, Thing.FIELD, Thing.KIND, Thing.API, Thing.VERSION, Thing.SUPPORT}
_NOUNS = _IMPLIED | {Thing.ANNOTATION, Thing.LABEL, Thing.VARIABLE, Thing.METRIC, Thing.CONDITION}
_GLUE = {Mark.BE, Mark.WAS, Mark.HAVE, Mark.NOW, Mark.OLD, Mark.EARLIER, Mark.ARTICLE, Mark.PREPOSITION}
_GLUE |= {Mark.TO, Mark.WITH, Mark.FROM, Mark.AND, Mark.COMMA, Mark.STOP, Mark.ADVERB, Mark.PRONOUN, Mark.WE}
_GLUE |= {Mark.SUCCESSOR, Mark.INSTEAD, Mark.ARROW, Mark.PLEASE, Mark.NEEDLESS, Mark.WHICH, Mark.BECAUSE}
_FILLER = re.compile(r"(?i)[()\[\]+]|controllers?|manager|feature|cli|core|options?|settings?|use|resources?")
_VERBS = {
    Effect.REMOVES: {Action.REMOVE, Action.IGNORE, Action.DEPRECATE, Action.PROVIDE, Action.REPLACE},
    Effect.RENAMES: {Action.RENAME, Action.REPLACE, Action.MOVE},
    Effect.DEFAULTS: {Action.DEFAULT, Action.CHOOSE, Action.DISABLE, Action.ADJUST, Action.CHANGE},
    Effect.REQUIRES: {Action.REQUIRE, Action.CHOOSE},
    Effect.ANNOUNCES: {Action.DEPRECATE, Action.REMOVE, Action.CHOOSE},
}
_EXTRAS = {
    Effect.REMOVES: re.compile(r"(?i)no longer|any ?more|stop(?:s|ped)?"),
    Effect.DEFAULTS: re.compile(
        r"(?i)(?:by|per|as|the) .*default|true|false|off|beta|ga|stable|values?|\d\w*"
    ),
    Effect.ANNOUNCES: re.compile(r"(?i)will|future|next \w+|release|soon|.*removal"),
}
_OTHER_PROGRAM = re.compile(r"(?i)kube(?:let|adm|-\S+)|etcd|containerd|helm|chart|.*template|.* .* .*")


def add_reading(finding: Finding, text: str) -> None:
    """Sets `reading` and `subjects`, and narrows `audience`. `text` is all the entry's prose."""
    scopes, body = _split_label(text[:_REACH])
    if not scopes and finding.component and " " not in finding.component:
        scopes = [finding.component]
    words, clauses = words_of(body), clauses_in(body)
    effects = _effects(clauses)
    effect = Effect.REVERTS if "revert" in finding.title.lower() else next(iter(effects), Effect.OTHER)
    names = _names(clauses, effect, finding)
    subjects = {name: _subject(each, finding, words) for name, each in names.items()}
    nouns = [noun for noun in _proper_nouns(words) if noun not in scopes]
    is_plain = len(text) <= _REACH and len(effects) == 1 and not any(map(_OTHER_PROGRAM.fullmatch, scopes))
    complete = is_plain and len(names) < _MOST_NAMES and _says_no_more(words, clauses, effect)
    finding.subjects = list(filter(None, subjects.values()))
    finding.reading = reading = Reading(
        effect=effect,
        names=list(dict.fromkeys(subject.name if subject else name for name, subject in subjects.items())),
        proper_nouns=nouns[:_MOST_NAMES],
        scopes=scopes[:8],
        words=_stems(words, effect, in_any_order=complete) if len(text) <= _REACH else "",
        complete=complete or None,
    )
    narrow_audience(finding, reading, body, words, clauses)


def reverts_in(texts: Iterable[str]) -> list[Revert]:
    """`texts` are all the entries of one release."""
    entries = list(texts)
    matches = [(text, _REVERT.match(_split_label(text)[1])) for text in entries if "evert" in text[:80]]
    # A revert of a revert brings the change back, and nothing here tells which change.
    if any(text.lower().count("revert") > 1 or "reappl" in text.lower() for text, _ in matches):
        return []
    reverts = [_revert(text, match) for text, match in matches if match and len(text) <= _REACH]
    return [revert for revert in reverts[:50] if not _lands_again(revert, entries)]


def _revert(text: str, match: re.Match[str]) -> Revert:
    quoted = re.match(r"[\"“'](.+)[\"”']", match[2] or "")
    number = match[1] or (pull_request_in(quoted[1]) if quoted else None)
    reverted = Finding(id="", title="")
    add_reading(reverted, quoted[1] if quoted else match[2] or "")
    words = reverted.reading.words if reverted.reading else ""
    return Revert(words=words, pull_request=number, text=shorten(text, 300))


def _lands_again(revert: Revert, entries: list[str]) -> bool:
    """The same title under two numbers: one was reverted, and the other may stand."""
    title = re.search(r"[\"“'](?:\W*\w+: )*\W*(.{8,60}?)(?: \(|[\"”']|$)", revert.text)
    return title is not None and sum(title[1] in text for text in entries) > 2


def _split_label(text: str) -> tuple[list[str], str]:
    label = label_of(text)
    scopes = [scope.strip("` ") for scope in re.split(r"[:/,&]", label.subject)]
    return [scope for scope in dict.fromkeys(scopes) if scope and not _only_sorts(scope)], text[
        label.length :
    ]


def _only_sorts(scope: str) -> bool:
    return role_of(scope) in (Role.FEATURE, Role.FIX, Role.DOCUMENTATION)


def _effects(clauses: list[Clause]) -> list[Effect]:
    """Each once, in order. Advice on what to use instead, and a promotion, are none."""
    found: dict[Effect, None] = {}
    for clause in clauses:
        is_beside = (
            clause.action in (Action.OTHER, Action.CHOOSE, Action.ADJUST) or Mark.INSTEAD in clause.marks
        )
        if clause.link is Link.MAIN and not is_beside:
            effect = Effect.OTHER if clause.negated else _EFFECTS.get(clause.action, Effect.OTHER)
            found[
                Effect.ANNOUNCES if effect == Effect.REMOVES and clause.tense is Tense.LATER else effect
            ] = None
    return [each for each in found if each != Effect.ANNOUNCES or Effect.REMOVES not in found]


def _names(clauses: list[Clause], effect: Effect, finding: Finding) -> dict[str, Name]:
    """Without what only takes their place: new names, and a default's values."""
    successors = {each.to for each in finding.renames} - {each.from_ for each in finding.renames}
    names: dict[str, Name] = {}
    for clause in clauses:
        is_advice = Mark.INSTEAD in clause.marks and clause.action is Action.CHOOSE
        leads_on = Mark.SUCCESSOR in clause.marks or effect == Effect.DEFAULTS
        for name in clause.names:
            if not (is_advice or name.text in successors or (leads_on and name.slot is Slot.TARGET)):
                names.setdefault(name.text.removesuffix("'s")[:200], name)
    return dict(list(names.items())[:_MOST_NAMES])


def _subject(name: Name, finding: Finding, words: list[Word]) -> Subject | None:
    """Where the wording gives the type. Any other name is left to the CRDs and components."""
    text = name.text[:200]
    to = next((each.to for each in finding.renames if each.from_ == text), None)
    gate, flag = _GATE_SETTING.fullmatch(text), _FLAG.fullmatch(text)
    if gate and (name.thing is Thing.GATE or text.startswith("--feature-gates=")) and gate[1][0] != "-":
        return Subject(type=SubjectType.FEATURE_GATE, name=gate[1], to=to)
    is_flag = name.thing is Thing.FLAG or ("-" in text and any(word.thing is Thing.FLAG for word in words))
    if flag and (flag[1] or (is_flag and flag[2].islower() and "." not in flag[2])):
        return Subject(type=SubjectType.FLAG, name=f"--{flag[2]}", to=to)
    spelt = (type_ for type_, pattern in _SPELLINGS.items() if pattern.fullmatch(text))
    type_ = next(spelt, None) or (_TYPES.get(name.thing) if name.thing and " " not in text else None)
    return Subject(type=type_, name=text, to=to) if type_ else None


def _proper_nouns(words: list[Word]) -> list[str]:
    """Without those that only say which controller."""
    nouns = (
        word.text.removesuffix("'s")
        for word, after in zip(words, [*words[1:], *words[-1:]], strict=True)
        if not word.is_name and _is_proper_noun(word) and not after.text.startswith("controller")
    )
    return list(dict.fromkeys(nouns))


def _is_proper_noun(word: Word) -> bool:
    is_known = word.verb or word.mark or word.thing in _NOUNS or _FILLER.fullmatch(word.text)
    return not is_known and word.text not in ("GA", "Beta") and bool(_PROPER_NOUN.fullmatch(word.text))


def _says_no_more(words: list[Word], clauses: list[Clause], effect: Effect) -> bool:
    verbs, extras = _VERBS.get(effect), _EXTRAS.get(effect)
    if verbs is None:
        return False
    if effect == Effect.ANNOUNCES and not any(word.is_name for word in words):
        # With no name to look up, only the notes' word that it comes later can settle it.
        return any("remov" in word.text.lower() for word in words) and len(clauses) <= 2
    for word in words:
        is_said = word.is_name or word.verb in verbs or word.thing in _NOUNS or word.mark in _GLUE
        is_said = is_said or word.mark is Mark.VERSION_NUMBER or _is_proper_noun(word)
        if not (is_said or _FILLER.fullmatch(word.text) or (extras and extras.fullmatch(word.text))):
            return False
    # In "`a` and the legacy API", the second thing has no name.
    parts = list(_between_conjunctions(words))
    return len(parts) == 1 or all(
        any(word.is_name for word in part) or not any(word.thing in _NOUNS for word in part) for part in parts
    )


def _between_conjunctions(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    for at, word in enumerate(words):
        if word.mark is Mark.AND:
            yield words[start:at]
            start = at + 1
    yield words[start:]


def _stems(words: list[Word], effect: Effect, *, in_any_order: bool) -> str:
    """Order counts, as in "from true to false", unless all that is said is that things go."""
    stems, has_names = [], any(word.is_name for word in words)
    for word in words:
        if word.is_name:
            stems += [step for step in re.split(r"[.\s]+", word.text.lower()) if step not in ("", "spec")]
        elif word.verb is Action.REMOVE or (word.verb is Action.DEPRECATE and effect != Effect.REMOVES):
            stems.append(word.verb.value)
        elif not (word.mark in _GLUE or word.text in "()[]+" or (has_names and word.thing in _IMPLIED)):
            stems.append(_ENDING.sub("", word.text.lower().removesuffix("'s")).replace(" ", "-"))
    is_unordered = in_any_order and effect in (Effect.REMOVES, Effect.ANNOUNCES)
    return " ".join(sorted(set(stems)) if is_unordered else stems)
