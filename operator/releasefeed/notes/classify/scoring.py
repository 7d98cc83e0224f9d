"""The last resort for an entry that no rule takes: points for each sign of a break, against a bar.

Rules know word order, and so miss wordings that nobody foresaw. A score does not. The finding's rule lists
what counted, as in `signals:removal+surface+named`.
"""

from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.rules import Wording
from releasefeed.notes.classify.wording.signals import CHANGES, DOUBTS, OFFERS, SUPPORT
from releasefeed.notes.document.headings import Role
from releasefeed.notes.patterns import Pattern

# The points that a sentence needs in each section. Entries of other sections are not scored.
BARS = {
    Role.UPGRADE: 7,
    Role.CHANGED: 8,
    Role.NOTICE: 8,
    Role.GENERAL: 9,
    Role.SECURITY: 9,
    Role.FEATURE: 10,
    Role.FIX: 12,
}
_BESIDE_AN_INSTRUCTION = 3
# What follows the announcement of a feature usually describes that feature.
_AFTER_AN_OFFER = 7
# Most entries open so, and hardly any of them reaches a bar, so they are not read at all.
_ROUTINE = Pattern(r"(?:[^:]{1,40}: ){0,2}(?i:add(?:s|ed)?|fix(?:es|ed)?|bump|improved?|allow) [^;]*+$")
_MOST_SUPPORT = sum(signal.points for signal in SUPPORT)
_CHANGES = [(frozenset(signal.cues.encode().split()), signal) for signal in CHANGES]
CUES = frozenset[bytes]().union(*(cues for cues, _ in _CHANGES))


def scored_break(wording: Wording, role: Role, instruction: str) -> tuple[str, str]:
    """The rule's name and the first sentence that reaches the bar, or nothing."""
    if role not in BARS or CUES.isdisjoint(wording.vocabulary):
        return "", ""
    bar = BARS[role] - _BESIDE_AN_INSTRUCTION * bool(instruction)
    for text, vocabulary in wording.sentences_with(CUES):
        if text == instruction or _ROUTINE.match(text):
            continue
        cued = [signal for cues, signal in _CHANGES if not cues.isdisjoint(vocabulary)]
        if sum(signal.points for signal in cued) + _MOST_SUPPORT < bar:
            continue
        words = wording.read(text).words
        found = [signal for signal in cued if signal.pattern.search(words)]
        if not found or sum(signal.points for signal in found) + _MOST_SUPPORT < bar:
            continue
        found += [signal for signal in SUPPORT if signal.pattern.search(words)]
        spare = sum(signal.points for signal in found) - bar
        for doubt in DOUBTS:
            if spare >= 0 and doubt.pattern.search(words):
                spare -= doubt.points
        if spare >= 0 and (spare >= _AFTER_AN_OFFER or not _follows_an_offer(text, wording)):
            return "signals:" + "+".join(signal.name for signal in found), text
    return "", ""


def _follows_an_offer(sentence: str, wording: Wording) -> bool:
    first = sentences.first(wording.text)[:500]
    return sentence != first and bool(OFFERS.search(wording.read(first).words))
