"""Whether a text is release notes at all. It must show that it is, by telling of a change in English.

So an error page, a pointer, a product's description, a list of artifacts and another language are not.
"""

import re
from functools import lru_cache

from releasefeed.notes.classify.lexicon import WORDS, Thing
from releasefeed.notes.document import boilerplate
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.entries import UNREAD_SECTION, Entries, Entry
from releasefeed.notes.document.headings import Role, role_of

_SAMPLE = 50
_ERROR = re.compile(
    r"(?i)\W*+(?:(?:error|http) ?(?:code)?:? )?[45]\d\d(?:\W*+$|\W+(?:not|bad|forb|unauth|too|serv|int"
    r"|gate))|[{<].{0,100}(?:message|error)|(?:just a moment|sign in|log ?in to|version https:)\b"
    r"|(?:\w+\W+){0,3}?(?:page|file|site|url)\b.{0,50}(?:not (?:be )?found|n.t exist|not exist"
    r"|has moved)\W*+$|(?:not found|forbidden|access denied|unauthorized|service unavailable"
    r"|too many requests)\W*+$"
)
_ENGLISH = re.compile(
    r"(?i)\b(?:the|to|of|for|and|with|when|by|from|is|are|not|on|up|out|more|less|[a-z]{3,}(?:ed|ing|ly|ster)"
    r"|better|cache|clean|crash|docs?|leak|logs?|tests?|typos?)\b"
)
_CITES = re.compile(r"\b(?:the|to|of|for|and|with|when|in)\b.{0,200}#\d")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff\u2100-\u2bff]")
_VERBS_AND_MARKS = frozenset(
    text
    for text, word in WORDS.items()
    if len(text) > 2 and (word.verb or word.mark) and word.thing in (None, Thing.SUPPORT)
)
_PLAIN_WORD = re.compile(r"(?<![^ ])[^\W\d_]{2,}+(?![^ .,:])")
_NO_WORDS = re.compile(r"`[^`]*+`|(?: by @|http).*|[\W\d]")
_OTHER_WORD = re.compile(
    r" (?:der|das|und|nicht|wurden?|wird|für|ist|eine?|behoben|entfernt|fehler\w*|\w{0,9}änderung\w*|les?|une"
    r"|est|été|pour|dans|avec|sont|du|supprim\w+|corrig\w+|ajout\w*|el|los|las|una|del|para|que|por|cambios"
    r"|elimin[aó](?:d[ao]s?)?|não|uma|foi|removid[ao]|correç\w+|il|della|stat[ao]|rimoss[ao]|het|een|niet"
    r"|verwijderd|się|jest|nie|usunięto|için|bir|yang|untuk|och|att|inte|của|không)(?=[ .,:])"
)
_ARTIFACT = re.compile(
    r"(?i)[\w.-]/[\w./-]{1,200}+[:@]\w|\b[0-9a-f]{32}|\w\.(?:tgz|gz|xz|zip|yaml|json|deb|rpm|exe|sig|txt"
    r"|jar|whl)\b|(?:linux|darwin|windows)[-_/ ](?:a[mr][dm]|x86)|^source code|\bsha-?(?:256|512)\b"
)
_VERB = (
    r"(?:add|updat|upgrad|remov|improv|chang|renam|patch|resolv|address|introduc|drop|migrat|refactor|correct"
    r"|replac|mov|switch|implement|promot|increas|reduc|disabl|rais|retract|pick|bring|contain|includ)"
)
_TELLS_A_CHANGE = re.compile(
    rf"(?i)(?:^\W*+|[:.] |\b(?:we|we've|this|release|version|patch|\d) )(?:{_VERB}(?:e|e?s|p?ed)?|new|use"
    r"|handle|make|set|avoid|ensure|prevent|enable|allow|support|built|bug)\b|\bcve-"
    r"|\b(?:(?:bug ?|hot)?fix(?:e[sd])?|bump\w*|rebuil[dt]|revert\w*|deprecated|no longer|now (?!with)\w+"
    rf"|{_VERB}p?ed|(?:initial|first) (?:\w+ )?release|re-?releas\w+|(?:same as|identical to) v?\d"
    r"|(?:security|dependency) (?:updates?|patch\w*))\b(?! available)"
)
_DESCRIPTION = re.compile(
    r"(?i)(?:(?:\S+ ){1,4}is )?(?:an?|the) (?![^.]{0,40}(?:release|version|update|fix))(?:[\w-]+ ){0,4}"
    r"(?:chart|operator|controller|provider|tool|library|plugin|driver|platform|system|server|proxy|service)"
    r",? (?:for|that|to|which|written)\b"
)
_NOTES_ELSEWHERE = re.compile(
    r"(?i)\b(?:see|read|refer to|check|visit|view|at|in|on) (?:\S+ ){0,3}\W?(?:change ?log"
    r"|release notes|blog)|(?:change ?log|release notes|(?:list of|all) (?:the )?changes).{0,40}(?:://"
    r"|\bhere\b|\.md\b)|\b(?:guide|page|docs|document\w*|notes|file|content) (?:\w+ ){0,2}(?:moved|lives?)\b"
)
_SAY_NOTHING = frozenset({Role.GENERAL, Role.NOTICE, Role.UPGRADE, Role.KNOWN_ISSUES})


def are_notes(outline: list[Block], entries: Entries) -> bool:
    findings = [entry for entry in entries.findings[:_SAMPLE] if entry.verdict.breaking != UNREAD_SECTION]
    sample = [*findings, *entries.others[:_SAMPLE]]
    titles = [block for block in outline if block.shape is Shape.HEADING and not role_of(block.text)]
    opening = [entry.block.text[:300] for entry in sample[:10]]
    if (
        any(block.shape is not Shape.ITEM and _ERROR.match(block.text) for block in outline[:2])
        or any(_is_in_other_script(e.block.text) for e in entries.others if not e.block.text.isascii())
        or any(_is_foreign(title.text[:300]) for title in titles)
        or 5 * sum(_is_foreign(line) or _has_no_english(line) for line in opening) > len(opening)
    ):
        return False
    if entries.dependencies or any(entry.verdict.declared for entry in findings):
        return True
    is_list, tells = False, bool(entries.placeholders)
    for entry in (entry for entry in sample if not _says_nothing(entry.block)):
        is_list = is_list or any(block.shape in (Shape.ITEM, Shape.ROW) for block in entry.block.walk())
        tells = tells or entry.is_finding or _tells_a_change(entry)
        if is_list and tells:
            return True
    if is_list:
        is_english = any(entry.place.section or _ENGLISH.search(entry.block.text) for entry in sample)
        return is_english and not any(_DESCRIPTION.match(entry.block.text) for entry in sample[:3])
    return tells and not any(_sends_elsewhere(block) for entry in sample for block in entry.block.walk())


@lru_cache(maxsize=1024)
def _is_foreign(line: str) -> bool:
    text = f" {line.lower()} "
    return len(_OTHER_WORD.findall(text)) > text.count(" ") // 10 or _is_in_other_script(text)


def _has_no_english(line: str) -> bool:
    """For the languages that have no word listed here. Nouns show nothing, since they all borrow them."""
    if not _VERBS_AND_MARKS.isdisjoint(line.lower().split()):
        return False
    words = _PLAIN_WORD.findall(line)
    is_english = any(len(word) > 2 and (_ENGLISH.fullmatch(word) or "tion" in word) for word in words)
    return not is_english and sum(word.islower() and word not in WORDS for word in words) > 2


def _is_in_other_script(text: str) -> bool:
    letters = 0 if text.isascii() else len(_OTHER_SCRIPT.findall(text, 0, 300))
    return letters > 1 and 4 * letters > len(_NO_WORDS.sub("", text[:300]))


def _says_nothing(entry: Block) -> bool:
    texts = [block.text[:300] for block in entry.walk() if block.shape is not Shape.CODE]
    are_artifacts = all(_ARTIFACT.search(text) and text.count(" ") < 12 for text in texts[1:] or texts)
    is_link = boilerplate.is_link(entry) and entry.text.count(" ") < 3
    if boilerplate.is_pointer(entry):
        return not _TELLS_A_CHANGE.match(texts[0])
    return (is_link or are_artifacts) and not _TELLS_A_CHANGE.search(texts[0])


def _sends_elsewhere(block: Block) -> bool:
    return "/compare/" not in block.html and bool(_NOTES_ELSEWHERE.search(block.text))


def _tells_a_change(entry: Entry) -> bool:
    text = " ".join(block.text for block in entry.block.walk())[:1000]
    is_told = entry.place.role not in _SAY_NOTHING or _TELLS_A_CHANGE.search(text) or _CITES.search(text)
    return bool(is_told) and not _DESCRIPTION.match(text)
