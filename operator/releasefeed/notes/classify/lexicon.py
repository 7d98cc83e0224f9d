"""The reader's words. lexicon.toml lists and explains them; their inflections and cues are derived here."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from importlib.resources import files
from itertools import product
from typing import Any

# The keys of lexicon.toml. No word has the last four actions or marks: actions.py and words.py find those.
Action = StrEnum(
    "Action",
    """REMOVE DELETE RENAME REPLACE MOVE CHANGE ADJUST CHOOSE DISABLE DEFAULT REQUIRE REFUSE FAIL RESTRICT
    IGNORE DEPRECATE BREAK DISRUPT PROVIDE BEHAVE FAULT ADD FIX RELAX OTHER CEASE SWAP DIFFER USED_TO""",
)
Thing = StrEnum(
    "Thing",
    """FLAG GATE FIELD KIND API ANNOTATION LABEL METRIC CONDITION VARIABLE COMMAND SETTING SUPPORT DEFAULT
    MINIMUM VERSION PERMISSION FORM PART DATA CODE TOOLING BURDEN""",
)
Mark = StrEnum(
    "Mark",
    """BE WAS HAVE DO WILL MAY CAN MUST SHOULD ADVISED PLEASE NOT NO_LONGER NOW LATER EARLIER LAST
    BEFORE_UPGRADE AFTER_UPGRADE AT_UPGRADE AT_RUN_TIME GUIDE OLD_BEHAVIOR BY_DEFAULT CONTRAST INSTEAD
    SUCCESSOR ARROW AT_LEAST ONLY OLD NEW NEEDLESS AS_INTENDED STILL MANUALLY YOU YOUR WE ADVERB ARTICLE
    PRONOUN PREPOSITION TO WITH FROM AND STOP IF BECAUSE WHICH SO COMMA NAME NUMBER VERSION_NUMBER""",
)
Task = StrEnum("Task", "UPKEEP USAGE REVIEW")
# A state is an adjective that tells of an action, and an event is a noun that does: "obsolete", "removal".
Form = StrEnum("Form", "BASE THIRD_PERSON PAST GERUND STATE EVENT")


@dataclass(slots=True, unsafe_hash=True)  # Never changed, and a frozen one takes three times as long to make.
class Word:
    """A word or a phrase, with each of its senses: "flag" is a verb and a thing."""

    text: str
    # As the lexicon lists it.
    base: str = ""
    verb: Action | None = None
    form: Form | None = None
    task: Task | None = None
    thing: Thing | None = None
    mark: Mark | None = None
    is_name: bool = False


_IRREGULAR = {
    "break": "broke broken", "build": "built", "forbid": "forbidden", "get": "got", "give": "gave given",
    "go": "gone", "have": "had", "keep": "kept", "leave": "left", "lose": "lost", "make": "made",
    "put": "put", "read": "read", "rewrite": "rewritten", "run": "run", "send": "sent", "set": "set",
    "show": "shown", "split": "split", "take": "took taken", "throw": "thrown", "withdraw": "withdrawn",
    "write": "written",
}  # fmt: skip


def _with_s(word: str) -> str:
    if word.endswith("y") and word[-2] not in "aeiou":
        return word[:-1] + "ies"
    return "has" if word == "have" else word + ("es" if word.endswith(("s", "x", "ch", "sh", "go")) else "s")


def _forms(verb: str) -> Iterator[tuple[str, Form]]:
    """A spelling that English does not have, such as "droped", does no harm."""
    stems = [verb.removesuffix("e"), verb + verb[-1]]
    past = [verb[:-1] + "ied"] if _with_s(verb).endswith("ies") else [stem + "ed" for stem in stems]
    yield from ((each, Form.PAST) for each in (_IRREGULAR[verb].split() if verb in _IRREGULAR else past))
    yield from ((stem + "ing", Form.GERUND) for stem in stems)
    yield _with_s(verb), Form.THIRD_PERSON
    yield verb, Form.BASE


def phrases_in(listed: str) -> Iterator[str]:
    for phrase in listed.split(","):
        yield from map(" ".join, product(*(word.split("/") for word in phrase.split())))


def _senses(part: str, key: str, phrase: str) -> Iterator[tuple[str, dict[str, Any]]]:
    first, space, others = phrase.partition(" ")
    if part in ("verbs", "tasks"):
        sense = {"verb": Action(key)} if part == "verbs" else {"task": Task(key)}
        yield from ((each + space + others, {**sense, "form": form}) for each, form in _forms(first))
    elif part == "things":
        yield from ((each, {"thing": Thing(key)}) for each in (phrase, _with_s(phrase)))
    elif part == "marks":
        yield phrase, {"mark": Mark(key)}
    else:
        yield phrase, {"verb": Action(key), "form": Form.STATE if part == "states" else Form.EVENT}


def words_from(source: dict[str, dict[str, str]]) -> dict[str, Word]:
    found: dict[str, dict[str, Any]] = {",": {"mark": Mark.COMMA}}
    for part, lists in source.items():
        for key, phrase in ((key, phrase) for key, listed in lists.items() for phrase in phrases_in(listed)):
            for text, sense in _senses(part, key, phrase):
                found.setdefault(text, {"base": phrase}).update(sense)
    return {text: Word(text, **senses) for text, senses in found.items()}


SOURCE = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
WORDS = words_from(SOURCE)
# What a phrase can begin with.
BEGINNINGS = frozenset(text.rsplit(" ", cut)[0] for text in WORDS for cut in range(1, text.count(" ") + 1))
