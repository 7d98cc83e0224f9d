"""An entry's text as sentences that rules can read.

In `Sentence.words` the text is lowered, and what is not English is one of three words: CODE for code, flags,
quoted text and dotted or snake_case names; NAME for CamelCase; VERSION for a version number. So a flag
called `--remove-deprecated` matches no rule, and a rule can ask whether an entry names something. A colon is
put after "we have", "this release" or "finally" where a verb of change follows, so that "we have finally
removed X" reads like "Remove X", and likewise after a ticket, a scope or any other label of unknown form.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from releasefeed.notes.patterns import Pattern, either

_END = Pattern(r"[ ](?<=[.!?] )(?<!\be\.g\. )(?<!\bi\.e\. )(?<!\bvs\. )(?=[^a-z\d])")
_QUOTED = Pattern(r"""`[^`]{1,300}+` | "[^"]{1,80}+" | “[^”]{1,80}+”""")
_TOKEN = Pattern(
    r"""(?P<code>`) | (?<![\w./-])(?:
      (?P<drop>https?://.* | \((?:\#|GH-)\d++.* | (?:\#|GH-)\d++\)? | @[\w-]++\W*+)
    | (?P<version>v?\d++(?:\.[\dxX]++)++(?:-[\w.]*\w)?)
    | '[^']++' | --?[a-z](?:[\w.-]*\w)?(?:=.*\w)? | v\d++(?:alpha|beta|api)\w*+
    | (?!e\.g|i\.e)\.?[\w-]*?[a-zA-Z\d][._][a-zA-Z][\w-]*+(?:[./][\w-]++)*+
    | (?P<name>[A-Z]*+[a-z][a-z\d]*+[A-Z]\w*+)
    )"""
)
# Reads as the word "pkg", which rules know as something that only the project's developers see.
_SOURCE_FILE = Pattern(
    r"""^\W?(?!http)(?:(?:pkg|internal|hack|github\.com|golang\.org)/ | [\w./-]+\.(?:go|py|mk)\W*$
    | go\.(?:mod|sum) | (?:Make|Docker|Tilt)file\W*$
    | \S*/kustomization\. | [a-z]++[A-Z]\w*+\(\))"""
)
_PLAIN_MARKS = str.maketrans("\u2019\u2013\u2014|", "'--:")
_MARKS = {"name": "\x02", "version": "\x03", "drop": ""}
# Only brackets with none of these words in them are passed over.
_SAYS_NOTHING = r"""(?![^()\[\]]*?(?i:break|behavio|compatib|deprecat|action|requir|remov|default|upgrad
    |migrat))"""
_LABELS = Pattern(
    rf"""(?:\({_SAYS_NOTHING}(?:[^\s(),]{{1,30}}+(?:, )?){{1,4}}+\)(?=.) | [^\w\[] | \[[^\]]{{0,40}}\]
    | :[a-z_]++: | [0-9a-f]{{7,40}}\b | \d{{3,6}} )*+"""
)
_OPENERS = frozenset(
    [
        "we",
        "we've",
        "we're",
        "release",
        "version",
        "change",
        "pr",
        "commit",
        "update",
        "patch",
        "but",
        "also",
        "then",
        "finally",
        "completely",
        "officially",
        "temporarily",
        "fully",
        "permanently",
        "partially",
        "explicitly",
        "formally",
        "decided",
    ]
)
_VERB_STEMS = """remov drop discontinu retir deprecat renam chang switch mov replac disabl enabl disallow
restrict increas decreas reduc rais bump stop mark"""
# Whatever stands before a verb with a capital letter is a label, unless it is a word of the sentence.
_ODD_LABEL = Pattern(
    rf"""(?:(?:\S++ ){{0,3}}?(?:\S*[^\s:,a-z]|\S*[^\sA-Za-z:,][a-z]++)|[a-z]++)
    (?= {either(_VERB_STEMS.title())}(?:e|e?s|p?ed)? )"""
)
# Credits, references and pointers after a sentence, which would hide its end or read as its subject.
_TRAILERS = Pattern(
    r"(?:,?[ ](?:[(\[]"
    + _SAYS_NOTHING
    + r"""
      (?:(?:(?:[^\s()\[\]]*?(?:[\#@]\w|GH-\d|://)[^\s()\[\]]*+|[0-9a-f]{7,40}+\b,?|by|and|PR|see) ?){1,20}+
        (?:(?<=, )[\w-]++)?
        | (?:SIG |(?i:thanks|see ))[^()\[\]]{0,200}+ | (?i:docs?|documentation|details)
        | [A-Z][a-z]++ [A-Z][a-z]++)[)\]]
      | (?:by |in |\| )?(?:@[\w-]++(?:\[bot\])?|(?:\#|GH-|PR ?\#?)\d++(?: \([\w-]++\))?|https?://\S++)
      | (?:(?<=, )|- )see (?=.{1,150}+$)(?!.*(?:upgrad|migrat))
        (?=.*\b(?i:docs?|documentation|readme|examples?)\b).*)
    [.!]?){1,12}+$"""
)
_OPENER = Pattern(
    r"""\b(?:(?<!when )(?<!if )(?<!where )(?<!before )(?<!after )(?<!until )we(?:'ve| have| are|'re)?
    (?: now| decided to)? | this (?:\w*release|version|change|pr|commit|update|patch)(?: has| now)? | but
    | then | also(?<!is also)(?<!are also)(?<!was also)(?<!been also)
    | (?:^|(?<=[:,] )|(?<=we )|(?<=have ))\w+ly) (?="""
    + either(_VERB_STEMS)
    + ")"
)
_LONGEST = 2000
_LONGEST_WORD = 200


class Sentence(NamedTuple):
    text: str
    words: str


def split(text: str) -> list[str]:
    """A sentence that never ends is cut into pieces, which bounds what any rule can cost."""
    sentences = [sentence for line in text.split("\n") for sentence in _END.split(line)]
    if len(text) <= _LONGEST:
        return sentences
    return [s[start : start + _LONGEST] for s in sentences for start in range(0, len(s), _LONGEST - 200)]


def first(text: str) -> str:
    line = text.partition("\n")[0]
    end = _END.search(line)
    return line[: end.start()] if end else line


def read(text: str) -> Sentence:
    marked = text if text.isascii() and "`" not in text and '"' not in text else _QUOTED.sub(_quoted, text)
    if trailers := _TRAILERS.search(marked):
        marked = marked[: trailers.start()]
    if label := _ODD_LABEL.match(marked):
        marked = f"{label[0]} :{marked[label.end() :]}"
    parts = [_word(word) if len(word) <= _LONGEST_WORD else "CODE" for word in marked.split()]
    words = " ".join(filter(None, parts))
    if labels := _LABELS.match(words):
        words = words[labels.end() :]
    if not _OPENERS.isdisjoint(parts):
        words = _OPENER.sub(lambda opener: f"{opener[0][:-1]}: ", words)
    return Sentence(text, words.rstrip(" .!"))


@lru_cache(maxsize=16384)
def _word(word: str) -> str:
    if word.isalpha() and word[1:].islower():
        return word.lower()
    if _SOURCE_FILE.search(word):
        return "pkg"
    marked = _TOKEN.sub(_mark, word.translate(_PLAIN_MARKS)).lower()
    return marked.replace("\x01", "CODE").replace("\x02", "NAME").replace("\x03", "VERSION")


def _quoted(span: re.Match[str]) -> str:
    return "pkg" if _SOURCE_FILE.search(span[0]) else "`"


def _mark(token: re.Match[str]) -> str:
    return _MARKS.get(token.lastgroup or "", "\x01")
