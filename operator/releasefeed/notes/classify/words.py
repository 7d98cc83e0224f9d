"""A sentence as the lexicon's words.

Code, flags, quoted text, paths and CamelCase are names, so a flag called `--remove-deprecated` tells of no
removal. Links, credits and the numbers of pull requests are left out.
"""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from releasefeed.notes.classify.lexicon import BEGINNINGS, WORDS, Mark, Thing, Word

BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}
_LETTER = r"""[^\s,;:()\[\]`"“”]"""
_TOKEN = re.compile(
    rf"""[ ]?+(?:(?:by[ ]|in[ ]|)(?:https?://[^\s)]++|[\#@][\w-]++) | :[a-z_]++:
    | (`[^`]{{1,300}}+` | "[^"]{{1,80}}+" | “[^”]{{1,80}}+” | [,;:()\[\]]
    | {_LETTER}{{1,200}}+(?:(?![:\[(])|(?:(?::|\[\w*+\]|\(\)){_LETTER}{{1,200}}+|\[\]|\(\)){{0,20}}+)))""",
    re.VERBOSE,
)
_CONTRACTION = re.compile(r"(?i:(\w+?)(n't|(?<=can)not|'ll|'ve|'re|(?<=it)'s))")
_SHORTENED = {"ca": "can", "wo": "will", "n't": "not"}
_VERSION = re.compile(r"[<>=]*+(?:v?\d++(?:\.[\dxX]++)++(?:-[\w.]++)?|v\d++|20\d\d)")
_NAME = re.compile(
    r"^[`\"“']|^--?[a-z]|^v\d++[a-z]|\w[._=]\w|^[./$]\w|[a-z\d][A-Z]|^[A-Z]{2,}[a-z]{2}|\w-\w++-\w"
)
_SHAPES = (
    (
        Thing.TOOLING,
        re.compile(r"^hack/|\.(?:mk|sh|md)$|[-_]test\.|^go\.mod$|^Makefile$|kustomization\.|-tool$|e2e-"),
    ),
    (Thing.FLAG, re.compile(r"^--?[a-z]")),
    (Thing.FIELD, re.compile(r"(?i)\b(?:spec|status)\.")),
    (Thing.API, re.compile(r"\bv\d++(?:alpha|beta)\d")),
    (
        Thing.CODE,
        re.compile(
            r"^(?:pkg|internal|github\.com|golang\.org|(?:sigs\.)?k8s\.io)/|\.go$|\(\)$|^[a-z]++\.[A-Z]\w++$"
        ),
    ),
    (Thing.PART, re.compile(r"^[a-z]\w++\.[a-z]|^/")),
)


def words_of(sentence: str) -> list[Word]:
    """The longest phrase that the lexicon has is one word."""
    single = list(chain.from_iterable(map(_words_of, _TOKEN.findall(sentence))))
    words, end = [], 0
    for start, word in enumerate(single):
        if start < end:
            continue
        phrase, ahead = word.text.lower(), start + 1
        while phrase in BEGINNINGS and ahead < len(single) and not single[ahead].is_name:
            phrase, ahead = f"{phrase} {single[ahead].text.lower()}", ahead + 1
            if phrase in WORDS:
                word, end = WORDS[phrase], ahead
        words.append(word)
    return words


@lru_cache(maxsize=16384)
def _words_of(token: str) -> tuple[Word, ...]:
    token = token.replace("\u2019", "'").rstrip(".!?").strip("*~")
    if known := WORDS.get(token.lower()):
        return (known if known.text == token else replace(known, text=token),)
    if parts := _CONTRACTION.fullmatch(token):
        return tuple(
            word for part in parts.groups() for word in _words_of(_SHORTENED.get(part.lower(), part))
        )
    if _VERSION.fullmatch(number := token.strip("`").removesuffix("+")):
        at_least = (WORDS["+"],) if "+" in token or ">" in token else ()
        return Word(number, mark=Mark.VERSION_NUMBER), *at_least
    if _NAME.search(token) and token not in ("e.g", "i.e"):
        name = token.strip("`\"“”'")
        thing = next((thing for thing, shape in _SHAPES if shape.search(name)), None)
        return (Word(name, token, thing=thing, mark=Mark.NAME, is_name=True),)
    mark = Mark.ADVERB if token.endswith("ly") else Mark.NUMBER if token[:1].isdigit() else None
    return (Word(token, mark=mark),) if token in BRACKETS or any(map(str.isalnum, token)) else ()
