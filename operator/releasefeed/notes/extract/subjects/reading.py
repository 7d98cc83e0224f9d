"""Reads one entry into the data that a plan decides from."""

import re
from itertools import pairwise

from releasefeed.api.finding import Finding
from releasefeed.api.reading import Effect, Reading
from releasefeed.notes.classify.clauses import Clause, Link, Tense, clauses_in
from releasefeed.notes.classify.lexicon import Action, Mark, Thing, Word
from releasefeed.notes.classify.words import words_of
from releasefeed.notes.document.headings import Role, role_of
from releasefeed.notes.document.labels import label_of
from releasefeed.notes.extract.audience import narrow_audience
from releasefeed.notes.extract.subjects import completeness
from releasefeed.notes.extract.subjects.names import MOST_NAMES, subjects_of

# Of a longer entry only the start is read, and it is never ruled out or merged by its words.
REACH = 1200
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
# Those of a clause that only advises what to use, or promotes a feature.
_NO_EFFECT = (Action.OTHER, Action.CHOOSE, Action.ADJUST)
_MANY_SCOPES = re.compile(r"\[?(\w{1,40}(?:/[\w -]{1,40}){1,12}): ")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")


def add_reading(finding: Finding, text: str) -> None:
    """Sets `reading` and `subjects`, and narrows `audience`. `text` is all the entry's prose."""
    scopes, body = split_label(text[:REACH])
    body = completeness.MOTIVE.sub("", body)
    label_says_more = any(scope.count(" ") > 1 for scope in scopes)
    clauses = clauses_in(body)
    if " " in finding.component and not (scopes or any(clause.parse.verb for clause in clauses)):
        # An item of a list, as under "These flags were removed".
        clauses = clauses_in(body := f"{finding.component}: {body}")
    elif finding.component and not scopes:
        scopes = [finding.component]
    words = words_of(body)
    telling = completeness.without_asides(clauses)
    effects = _effects(telling)
    effect = Effect.REVERTS if "revert" in text[:80].lower() else next(iter(effects), Effect.OTHER)
    subjects = subjects_of(telling, effect, finding.renames)
    # A default or a requirement hits those who do not set a thing, so advice to those who do is no aside.
    says_more = effect in (Effect.DEFAULTS, Effect.REQUIRES) and re.search(r"(?i)if you|users", body)
    has_asides = len(telling) < len(clauses) and not says_more
    said = words_of(" ".join(completeness.sentences_of(telling))) if has_asides else words
    is_plain = len(effects) == 1 and completeness.says_no_more(said, telling, effect)
    nouns = [noun for noun in completeness.proper_nouns(said) if noun not in scopes]
    # In "the EKS feature gate", it is a name after all.
    gates = {word.text for word, after in pairwise(said) if after.thing is Thing.GATE}.intersection(nouns)
    subjects, nouns = subjects | dict.fromkeys(sorted(gates)), [noun for noun in nouns if noun not in gates]
    if not is_plain and (condition := completeness.name_that_limits(telling)) in subjects:
        effect, subjects, nouns, is_plain = Effect.RESTRICTS, {condition: subjects[condition]}, [], True
    is_whole = len(text) <= REACH and len(subjects) < MOST_NAMES and "```" not in finding.description
    is_of_another_program = any(map(completeness.OTHER_PROGRAM.search, scopes))
    complete = is_plain and is_whole and not (label_says_more or is_of_another_program)
    finding.subjects = list(filter(None, subjects.values()))
    finding.reading = Reading(
        effect=effect,
        names=list(dict.fromkeys(subject.name if subject else name for name, subject in subjects.items())),
        proper_nouns=nouns[:MOST_NAMES],
        scopes=scopes[:8],
        words=_stems(words, effect, in_any_order=complete) if is_whole else "",
        complete=complete or None,
    )
    narrow_audience(finding, finding.reading, body, words, clauses)


def split_label(text: str) -> tuple[list[str], str]:
    """The parts of the product that an entry is filed under, and the rest of it."""
    label = label_of(text)
    subject, body = label.subject, text[label.length :]
    if more := _MANY_SCOPES.match(body):
        subject, body = subject + more[1], body[more.end() :]
    scopes = dict.fromkeys(scope.strip("` ") for scope in re.split(r"[:/,&]", subject))
    sorting = (Role.FEATURE, Role.FIX, Role.DOCUMENTATION)
    return [scope for scope in scopes if scope and role_of(scope) not in sorting], body


def _effects(clauses: list[Clause]) -> list[Effect]:
    """Each once, in order."""
    acting = [each for each in clauses if each.action not in _NO_EFFECT and Mark.INSTEAD not in each.marks]
    main = [each for each in acting if each.link is Link.MAIN]
    # As in "Promote it to beta (on by default)".
    found = [_effect(each) for each in main or (other for other in acting if other.action is Action.DEFAULT)]
    return [each for each in dict.fromkeys(found) if each != Effect.ANNOUNCES or Effect.REMOVES not in found]


def _effect(clause: Clause) -> Effect:
    if any(word.text == "immutable" for word in clause.words):
        return Effect.RESTRICTS
    effect = _EFFECTS.get(clause.action, Effect.OTHER)
    if clause.negated and effect != Effect.RESTRICTS:
        return Effect.OTHER
    return Effect.ANNOUNCES if effect == Effect.REMOVES and clause.tense is Tense.LATER else effect


def _stems(words: list[Word], effect: Effect, *, in_any_order: bool) -> str:
    """Order counts, as in "from true to false", unless all that is said is that things go."""
    # Beside a name, a noun such as "field" adds nothing.
    idle = completeness.PLAIN_NOUNS if any(word.is_name for word in words) else ()
    going = (Action.REMOVE, Action.DEPRECATE) if effect == Effect.ANNOUNCES else (Action.REMOVE,)
    stems = []
    for word in words:
        text = word.text.lower()
        if word.is_name:
            stems += [step for step in text.replace(".", " ").split() if step != "spec"]
        elif word.verb in going:
            stems.append(str(word.verb))
        elif not (word.thing in idle or text == "fix" or completeness.is_glue(word)):
            stems.append(_ENDING.sub("", text.removesuffix("'s")).replace(" ", "-"))
    is_unordered = in_any_order and effect in (Effect.REMOVES, Effect.ANNOUNCES)
    return " ".join(sorted(set(stems)) if is_unordered else stems)
