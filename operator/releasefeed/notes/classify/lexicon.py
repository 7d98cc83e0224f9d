"""The reader's words. lexicon.toml lists each once; its inflections and the cues are derived here."""

import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from importlib.resources import files
from itertools import product
from typing import Any


class Action(StrEnum):
    """What a verb does. `actions.py` finds the last three in a clause: no verb has them."""

    REMOVE = auto()
    # As often what the product does to its objects as what a release does to the product.
    DELETE = auto()
    RENAME = auto()
    REPLACE = auto()
    MOVE = auto()
    CHANGE = auto()
    # Matters only when done to a default or a minimum.
    ADJUST = auto()
    # Takes its meaning from the rest: "make it required", "use it by default".
    CHOOSE = auto()
    DISABLE = auto()
    DEFAULT = auto()
    REQUIRE = auto()
    REFUSE = auto()
    FAIL = auto()
    RESTRICT = auto()
    IGNORE = auto()
    DEPRECATE = auto()
    BREAK = auto()
    DISRUPT = auto()
    # To stop doing one of these is a removal, a change and a relief, in that order.
    PROVIDE = auto()
    BEHAVE = auto()
    FAULT = auto()
    ADD = auto()
    FIX = auto()
    RELAX = auto()
    OTHER = auto()
    # "No longer does", "now does this instead of that", "now does".
    CEASE = auto()
    SWAP = auto()
    DIFFER = auto()


class Thing(StrEnum):
    """What a noun is. Those up to SETTING are what users set or read by name."""

    FLAG = auto()
    GATE = auto()
    FIELD = auto()
    KIND = auto()
    API = auto()
    ANNOTATION = auto()
    LABEL = auto()
    METRIC = auto()
    CONDITION = auto()
    VARIABLE = auto()
    COMMAND = auto()
    SETTING = auto()
    SUPPORT = auto()
    DEFAULT = auto()
    MINIMUM = auto()
    VERSION = auto()
    PERMISSION = auto()
    # A name, a type, a format: how something else is written.
    FORM = auto()
    # Any other part of the product.
    PART = auto()
    # What users run with it, and could lose.
    DATA = auto()
    CODE = auto()
    # The work round the product: tests, docs, CI.
    TOOLING = auto()
    # Its removal is a relief.
    BURDEN = auto()


class Mark(StrEnum):
    """The small words that give a clause its shape, its tense and its tone."""

    BE = auto()
    WAS = auto()
    HAVE = auto()
    DO = auto()
    WILL = auto()
    MAY = auto()
    CAN = auto()
    MUST = auto()
    SHOULD = auto()
    ADVISED = auto()
    PLEASE = auto()
    NOT = auto()
    NO_LONGER = auto()
    NOW = auto()
    LATER = auto()
    EARLIER = auto()
    BEFORE_UPGRADE = auto()
    AFTER_UPGRADE = auto()
    AT_UPGRADE = auto()
    GUIDE = auto()
    OLD_BEHAVIOR = auto()
    BY_DEFAULT = auto()
    CONTRAST = auto()
    INSTEAD = auto()
    SUCCESSOR = auto()
    ARROW = auto()
    AT_LEAST = auto()
    ONLY = auto()
    OLD = auto()
    NEW = auto()
    NEEDLESS = auto()
    AS_INTENDED = auto()
    STILL = auto()
    MANUALLY = auto()
    YOU = auto()
    YOUR = auto()
    WE = auto()
    ADVERB = auto()
    ARTICLE = auto()
    PRONOUN = auto()
    PREPOSITION = auto()
    TO = auto()
    WITH = auto()
    FROM = auto()
    AND = auto()
    STOP = auto()
    IF = auto()
    BECAUSE = auto()
    WHICH = auto()
    SO = auto()
    # These three are known by their spelling.
    COMMA = auto()
    NAME = auto()
    VERSION_NUMBER = auto()


class Task(StrEnum):
    """A verb that users are told to do: to what they have, to get something, or only to look."""

    UPKEEP = auto()
    USAGE = auto()
    REVIEW = auto()


class Form(Enum):
    BASE = auto()
    THIRD_PERSON = auto()
    PAST = auto()
    GERUND = auto()
    # An adjective and a noun that tell of an action: "obsolete", "removal".
    STATE = auto()
    EVENT = auto()


@dataclass(frozen=True, slots=True)
class Word:
    """A word or a phrase, with each of its senses: "flag" is a verb and a thing."""

    text: str
    verb: Action | None = None
    form: Form | None = None
    task: Task | None = None
    thing: Thing | None = None
    mark: Mark | None = None

    @property
    def is_name(self) -> bool:
        return self.mark is Mark.NAME


_IRREGULAR = {
    "make": "made", "build": "built", "break": "broke broken", "lose": "lost", "leave": "left", "go": "gone",
    "get": "got", "take": "took taken", "forbid": "forbidden", "withdraw": "withdrawn", "write": "written",
    "rewrite": "rewritten", "keep": "kept", "send": "sent", "throw": "thrown", "show": "shown",
    "have": "had", "set": "set", "unset": "unset", "put": "put", "run": "run", "split": "split",
    "read": "read",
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


def _phrases(listed: str) -> Iterator[tuple[str, ...]]:
    for phrase in listed.split(","):
        yield from product(*(word.split("/") for word in phrase.split()))


def _senses(part: str, key: str, phrase: tuple[str, ...]) -> Iterator[tuple[Iterable[str], dict[str, Any]]]:
    if part in ("verbs", "tasks"):
        for first, form in _forms(phrase[0]):
            sense = {"verb": Action(key), "form": form} if part == "verbs" else {"task": Task(key)}
            yield (first, *phrase[1:]), sense
    elif part == "things":
        for last in (phrase[-1], _with_s(phrase[-1])):
            yield (*phrase[:-1], last), {"thing": Thing(key)}
    elif part == "marks":
        yield phrase, {"mark": Mark(key)}
    else:
        yield phrase, {"verb": Action(key), "form": Form.STATE if part == "states" else Form.EVENT}


def words_from(source: dict[str, dict[str, str]]) -> dict[str, Word]:
    words = {",": Word(",", mark=Mark.COMMA)}
    for part, lists in source.items():
        for key, listed in lists.items():
            for phrase in _phrases(listed):
                for spelling, sense in _senses(part, key, phrase):
                    text = " ".join(spelling)
                    words[text] = replace(words.get(text) or Word(text), **sense)
    return words


SOURCE = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
WORDS = words_from(SOURCE)
# What a phrase can begin with.
BEGINNINGS = frozenset(text[:end] for text in WORDS for end, letter in enumerate(text) if letter == " ")
