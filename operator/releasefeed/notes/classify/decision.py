"""Judges one entry, from its place in the outline, its flags and its wording."""

from functools import lru_cache
from re import IGNORECASE
from typing import NamedTuple

from releasefeed.api.finding import Timing
from releasefeed.notes.classify import scoring, sentences
from releasefeed.notes.classify.flagging import FLAG_CUES, flag_of, has_sign, is_flagged, is_warning
from releasefeed.notes.classify.instructions import PROCEDURE, instructs
from releasefeed.notes.classify.procedures import instruction_in
from releasefeed.notes.classify.rules import Hit, Weight, Wording, words_in
from releasefeed.notes.classify.wording import (
    BREAKING,
    DEPRECATIONS,
    FLAGS,
    MIGRATIONS,
    behavior,
    migrations,
    removals,
)
from releasefeed.notes.classify.wording.vocabulary import FEW, INTERNAL, SOME, TOOLING
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import FLAGGING, Role, role_of
from releasefeed.notes.patterns import Pattern

__all__ = [
    "PROCEDURE",
    "Classification",
    "Position",
    "instructs",
    "is_flagged",
    "judge",
    "reads_as_one",
    "states_a_change",
]

# A rule for entries of their own, which the details below one are not.
_UPGRADE_NOTE = "upgrade-note"
# The least weight that a rule needs to make a breaking change of an entry.
_BAR = {
    Role.UPGRADE: Weight.HINT,
    Role.NOTICE: Weight.POSSIBLE,
    Role.CHANGED: Weight.POSSIBLE,
    Role.FIX: Weight.CERTAIN,
    Role.SECURITY: Weight.LIKELY,
    Role.DEPENDENCIES: Weight.CERTAIN,
    Role.HOUSEKEEPING: Weight.CERTAIN,
    Role.FURNITURE: Weight.CERTAIN,
    Role.DOCUMENTATION: Weight.NONE,
    Role.INTERNAL: Weight.NONE,
}
_OUTRANKS_LABELS = frozenset(_BAR) - {Role.CHANGED}
# For each section that flags nothing, the words without which no rule can hold for an entry in it.
_CUES = {
    role: FLAGS.cues(Weight.HINT)
    | FLAG_CUES
    | BREAKING.cues(_BAR.get(role, Weight.LIKELY))
    | DEPRECATIONS.cues(Weight.HINT)
    | MIGRATIONS.cues(Weight.LIKELY)
    | (scoring.CUES if role in scoring.BARS else frozenset())
    for role in set(Role) - FLAGGING - {Role.UPGRADE}
}
_LONGEST_REMEMBERED = 500
_UNSEEN = Pattern(
    rf"""^(?!.*\b(?:values?|flags?|fields?|options?)\b)(?:{SOME}{INTERNAL}\b | .*\b{TOOLING}\b)
    | ^(?:[^:]{{1,40}}: ){{0,2}}(?:add(?:s|ed)?|allow)\b
    (?!.*\b(?:default|required?|validat\w+|limit|prefix|label)\b)
    | (?:^|: )(?:bump|upgrade|update)\w* {FEW}(?:to|from) (?:(?!kubernetes|k8s)\S+ )?(?:VERSION|v\d)"""
)
_LOOKS_AHEAD = Pattern(r"\b(?:will(?! (?:need|have) to)|last|final|future|next)\b")
_STILL_WORKS = Pattern(
    r"""\b(?:(?<!not )(?<!non-)backwards?[ -]compatib\w+|(?:still|continues? to|remains?) (?:be )?
    (?:supported|works?|accepted|available|functional)|not a breaking|non-breaking|no (?:user[- ]facing
    |functional|behaviou?r(?:al)?) (?:changes?|effect|impact)|(?:as|is|an) alias)\b""",
    IGNORECASE,
)
_REASSURES = Pattern(
    r"""\b(?:no (?:\w+ )?(?:actions?|changes?|steps)|fix(?:e[sd]| for)|you can|optional\w*)\b
    | ^\W*+(?:(?:for|to) [^,]*+, |please )*(?:see|refer)\b""",
    IGNORECASE,
)
_ADDS = Pattern(
    r"""^(?:[^:]{1,40}: ){0,3}(?:add|introduc|new|support|implement|allow)
    | \b(?:a new|can now|now (?:supports|allows|possible|configurable))\b"""
)
_MAY_DESCRIBE_A_FEATURE = frozenset({"no-longer", "version-required", "from-this-release"})


class Position(NamedTuple):
    """What governs an entry."""

    role: Role = Role.GENERAL
    # In a dependency table: Added, Changed or Removed.
    sub_role: Role | None = None
    component: str = ""
    # The title that gave the role.
    section: str = ""
    developers: bool = False
    # The text of the entry that this one is a child of, and what was found in that already.
    parent: str = ""
    taken: frozenset[str] = frozenset()

    def below(self, block: Block, verdict: "Classification | None") -> "Position":
        role, taken = self.role, self.taken | {_UPGRADE_NOTE}
        if verdict:
            taken |= {kind for kind in ("breaking", "deprecation", "migration") if getattr(verdict, kind)}
            if verdict.breaking:
                taken |= {"migration"}
            elif verdict.deprecation:
                role, taken = Role.FIX, taken | {"migration"}
        label = block.label
        if role in FLAGGING:
            role = Role.GENERAL
        elif label.role in (Role.INTERNAL, Role.DOCUMENTATION, Role.FIX):
            role = label.role
        return self._replace(role=role, parent=block.text[:500], taken=taken)


class Classification(NamedTuple):
    """The name of the rule behind each finding, or nothing."""

    breaking: str = ""
    deprecation: str = ""
    migration: str = ""
    # Whether the notes flag the breaking change themselves.
    declared: bool = False
    # The sentence that a break was inferred from.
    evidence: str = ""
    # The sentence that tells users what to do.
    instruction: str = ""
    # False where the notes only offer or recommend what they tell users to do.
    required: bool = True
    timing: Timing = Timing.BEFORE


class _Break(NamedTuple):
    rule: str = ""
    declared: bool = False
    evidence: str = ""


def states_a_change(title: str) -> bool:
    wording = Wording(title)
    return bool(BREAKING.first(wording, Weight.LIKELY) or DEPRECATIONS.first(wording))


def reads_as_one(block: Block, place: Position) -> bool:
    """False for running prose, where the next paragraph may well be about something else."""
    if block.shape is Shape.ITEM or block.alert or place.role in FLAGGING or block.text.endswith(":"):
        return True
    return block.shape is Shape.HEADING and place.role is Role.UPGRADE


def judge(block: Block, place: Position) -> Classification | None:
    verdict = _remembered(block, place)
    if not verdict or not verdict.migration:
        return verdict
    words = sentences.read((verdict.instruction or block.text)[:2000]).words
    everything = " ".join([place.section, *(each.text for each in block.walk())]).lower()
    optional = migrations.OPTIONAL.search(words) and not migrations.OBLIGATORY.search(everything)
    after = migrations.AFTER.search(f"{place.section.lower()} {words}") and not migrations.BEFORE.search(
        everything
    )
    return verdict._replace(required=not optional, timing=Timing.AFTER if after else Timing.BEFORE)


def _remembered(block: Block, place: Position) -> Classification | None:
    if block.children or len(block.text) > _LONGEST_REMEMBERED:
        return _judge(block, place)
    return _judge_line(block.shape, block.text, bool(block.alert), place.role, place.taken)


# A release repeats most entries of its prereleases.
@lru_cache(maxsize=8192)
def _judge_line(
    shape: Shape, text: str, alert: bool, role: Role, taken: frozenset[str]
) -> Classification | None:
    return _judge(Block(shape, "", text, alert=alert), Position(role, taken=taken))


def _judge(block: Block, place: Position) -> Classification | None:
    text = block.text
    if block.children and reads_as_one(block, place):
        text = "\n".join([text, *(c.text for c in block.children if c.shape is Shape.PARAGRAPH)])
    label, role = block.label, place.role
    if label.role and role not in FLAGGING and (role not in _OUTRANKS_LABELS or label.role in FLAGGING):
        role = label.role
    cues = _CUES.get(role)
    suspect = block.shape is not Shape.ITEM or block.children or block.alert or label.flag or label.is_change
    if cues and not suspect and cues.isdisjoint(words_in(text)) and not has_sign(text):
        return None
    wording = Wording(text)
    flag = flag_of(wording, label)
    if any(not child.children and role_of(child.text) is Role.BREAKING for child in block.children):
        flag = "flag-breaking"
    deprecation = _deprecation(block, wording, role)
    broken, declared, evidence = _breaking(block, wording, role, flag, deprecation)
    if role is Role.DEPRECATED and broken and deprecation == "deprecation-section":
        deprecation = ""
    migration, instruction = "", ""
    if "migration" not in place.taken and (broken or not deprecation):
        migration, instruction = instruction_in(block, wording, role, is_breaking=bool(broken))
    elif "migration" not in place.taken and not _LOOKS_AHEAD.search(text) and role is not Role.UPCOMING:
        # A deprecation's advice can wait, unless it is tied to this upgrade.
        hit = MIGRATIONS.first(wording, Weight.CERTAIN)
        migration, instruction = (hit.rule.name, hit.sentence.text) if hit else ("", "")
    if not broken and is_warning(block, role):
        if migration or (block.alert and role is Role.UPGRADE and not deprecation):
            broken, declared = "warning", True
    elif migration and not broken and not deprecation:
        # Weak wording is enough beside an instruction, and a hint beside one that leaves no choice.
        is_advice = migrations.OPTIONAL.search(wording.text.lower())
        hits = BREAKING.hits(wording, Weight.POSSIBLE if is_advice else Weight.HINT)
        if hit := next((each for each in hits if each.sentence.text != instruction), None):
            broken, evidence = hit.rule.name, hit.sentence.text
    if not (broken or deprecation or migration == PROCEDURE or "breaking" in place.taken):
        broken, evidence = _scored(wording, role, instruction)
        if broken and not migration and "migration" not in place.taken:
            migration, instruction = instruction_in(block, wording, role, is_breaking=True)
    if block.shape is Shape.HEADING and deprecation and role not in FLAGGING and block.children:
        # The paragraph that says so is the deprecation, not the whole text.
        deprecation = deprecation if DEPRECATIONS.first(Wording(block.text)) else ""
    if place.taken:
        broken = "" if "breaking" in place.taken or broken in place.taken else broken
        deprecation = "" if "deprecation" in place.taken else deprecation
    if broken or deprecation or migration:
        return Classification(broken, deprecation, migration, declared, evidence, instruction)
    return None


def _scored(wording: Wording, role: Role, instruction: str) -> tuple[str, str]:
    rule, evidence = scoring.scored_break(wording, role, instruction)
    return ("", "") if rule and _STILL_WORKS.search(wording.text) else (rule, evidence)


def _deprecation(block: Block, wording: Wording, role: Role) -> str:
    if role is Role.UPCOMING:
        return "upcoming-section"
    hit = None if role in (Role.INTERNAL, Role.FURNITURE) else DEPRECATIONS.first(wording)
    if hit and block.shape is Shape.HEADING and role is Role.BREAKING and hit.sentence.text != block.text:
        # The paragraph that says so is the deprecation, not the whole text.
        return ""
    if hit:
        return hit.rule.name
    return "deprecation-section" if role is Role.DEPRECATED else ""


def _breaking(block: Block, wording: Wording, role: Role, flag: str, deprecation: str) -> _Break:
    if role is Role.UPCOMING:
        return _Break()
    if role is Role.BREAKING or (role is Role.MIXED and not deprecation):
        return _Break("breaking-section", declared=True)
    if flag and not (flag == "warning-sign" and deprecation and block.shape is not Shape.ITEM):
        return _Break(flag, declared=True)
    if deprecation:
        hit = _break_beside_deprecation(wording, said=deprecation != "deprecation-section")
        return (
            _Break(hit.rule.name, role in (Role.MIXED, Role.REMOVED), hit.sentence.text) if hit else _Break()
        )
    if role is Role.REMOVED or block.label.is_change:
        unseen = _UNSEEN.search(wording.read(sentences.first(block.text[:500])).words)
        if unseen and not BREAKING.first(wording, Weight.LIKELY):
            return _Break()
        return _Break("removed-section", declared=True) if role is Role.REMOVED else _Break("change-tag")
    # A paragraph was written for users to read, and an item may be any commit's title.
    is_prose = role is Role.GENERAL and block.shape is not Shape.ITEM
    least = Weight.POSSIBLE if is_prose else _BAR.get(role, Weight.LIKELY)
    hit = BREAKING.first(wording, Weight.HINT if block.alert else least)
    if hit is None and role is Role.UPGRADE and _is_upgrade_note(block, wording):
        return _Break(_UPGRADE_NOTE)
    if hit is None or (hit.rule.weight < Weight.CERTAIN and _is_harmless(hit, wording)):
        return _Break()
    return _Break(hit.rule.name, is_warning(block, role), hit.sentence.text)


def _is_upgrade_note(block: Block, wording: Wording) -> bool:
    """A statement listed among upgrade notes is there because something differs, unless it is an offer."""
    is_listed = block.shape is Shape.HEADING or (block.shape is Shape.ITEM and not block.number)
    if not is_listed or block.text.endswith(":"):
        return False
    words = wording.read(sentences.first(block.text[:500])).words
    is_statement = words.count(" ") > 3 and not migrations.STEP.match(words)
    return is_statement and not (
        _ADDS.search(words) or _REASSURES.search(wording.text) or _STILL_WORKS.search(wording.text)
    )


def _break_beside_deprecation(wording: Wording, *, said: bool) -> Hit | None:
    """What a deprecation says of renames and of the future is part of it. Only a loss now is a break too."""
    if _STILL_WORKS.search(wording.text):
        return None
    for hit in BREAKING.hits(wording, Weight.CERTAIN if said else Weight.POSSIBLE):
        is_loss = hit.rule in removals.REMOVALS or hit.rule.weight is Weight.CERTAIN
        if is_loss and hit.rule not in removals.RENAMES and " will " not in hit.sentence.words:
            return hit
    return None


def _is_harmless(hit: Hit, wording: Wording) -> bool:
    """True where the old way still works, or the sentence describes a feature that the entry adds."""
    if _STILL_WORKS.search(wording.text):
        return True
    first = sentences.first(wording.text)[:500]
    return (
        (hit.rule in behavior.DEFAULTS or hit.rule.name in _MAY_DESCRIBE_A_FEATURE)
        and hit.sentence.text != first
        and bool(_ADDS.search(wording.read(first).words))
    )
