"""Signs of a breaking change that count wherever they stand in a sentence. `notes.scoring` adds them up.

No sign is enough alone. The points follow how often each marks a break in labelled notes.
"""

from typing import NamedTuple

from releasefeed.notes.classify.wording.vocabulary import (
    BURDEN,
    FAULT,
    FEW,
    FROM_NOW,
    INTERNAL,
    LATER,
    LEAD,
    OF_A_BURDEN,
    OFFER,
    SOME,
    START,
    SURFACE,
    TOOLING,
)
from releasefeed.notes.patterns import Pattern


class Signal(NamedTuple):
    name: str
    points: int
    pattern: Pattern
    # Words of which the sentence must hold one.
    cues: str = ""


# What happened. A sentence with none of these is not scored.
CHANGES = (
    Signal(
        "removal",
        6,
        Pattern(
            rf"""(?<!the )\b(?:removes|removed|drops|dropped|discontinued|retired|gone)\b
            | {LEAD}(?:remove|drop|removal)\b
            | {START}(?:deleted?|dropping|removing)\b"""
        ),
        "remove removes removed removal drop drops dropped discontinued retired gone delete deleted",
    ),
    Signal(
        "of-a-name",
        3,
        Pattern(rf"""{START}(?:remove|drop)d? (?:the )?CODE(?: {SURFACE}|$| from {FEW}(?:schema|{SURFACE}))
            | \bCODE (?:\w+ )?(?:was|were|is|are) removed\b"""),
        "remove removed drop",
    ),
    Signal(
        "rename",
        8,
        Pattern(r"\b(?:renam(?:e|es|ed)|now (?:\w+ )?(?:prefixed|suffixed))\b"),
        "rename renames renamed prefixed suffixed",
    ),
    Signal(
        "replacement",
        5,
        Pattern(r"\b(?:replace[sd]?|superseded|in favou?r of)\b"),
        "replace replaces replaced superseded favor favour",
    ),
    Signal(
        "move",
        4,
        Pattern(r"(?<!to )(?<!should )\b(?:move[sd]?|migrated?|switch(?:ed)?|reorgani[sz]ed|restructured)\b"),
        "move moves moved migrate migrated switch switched reorganized reorganised restructured",
    ),
    Signal(
        "change",
        4,
        Pattern(rf"{START}changes?\b | \bchanged\b | \bchanges (?:to CODE|from|the|how)\b"),
        "change changes changed",
    ),
    Signal(
        "default",
        7,
        Pattern(
            rf"\b(?:by|as|the|new|its|their) defaults?\b | \bdefaults? (?:to|values?)\b | {START}default\b"
        ),
        "default defaults",
    ),
    Signal(
        "switched-on-or-off",
        3,
        Pattern(r"(?<!it )\b(?:is|are) (?:enabled|disabled|on|off) by default$"),
        "default",
    ),
    Signal(
        "cessation",
        7,
        Pattern(rf"\bno longer\b | \bany ?more\b | (?:\bnot|n't) {SOME}{FROM_NOW}\b"),
        "longer anymore now",
    ),
    Signal(
        "requirement",
        6,
        Pattern(r"\b(?:(?:is|are|be) (?:\w+ )?(?:required|mandatory|immutable)|requires|must|minimum)\b"),
        "required mandatory immutable requires must minimum",
    ),
    Signal(
        "of-a-version",
        3,
        Pattern(r"\brequires (?:\w+ ){1,2}VERSION | \bVERSION is required\b"),
        "requires required",
    ),
    Signal(
        "refusal",
        8,
        Pattern(
            r"""\b(?:reject(?:s|ed)?|disallow\w*|forbid\w*|refuse[sd]?|(?:as|is) an error|will (?:fail|error)
            |not (?:be )?(?:supported|allowed|accepted|served|permitted)|can(?:no|')t be \w+ed)\b"""
        ),
        """reject rejects rejected disallow disallows disallowed forbid forbids forbidden refuse refuses
        refused fail supported allowed accepted served permitted cannot""",
    ),
    Signal(
        "restriction",
        6,
        Pattern(
            rf"""\b(?:restrict(?:s|ed)?|enforce[sd]?|tighten\w*|stricter)\b | \bnow {FEW}only\b
            | {START}(?:validate|disable)d?\b"""
        ),
        """restrict restricts restricted enforce enforces enforced tighten tightened stricter validate disable
        disabled only""",
    ),
    Signal(
        "disruption",
        8,
        Pattern(
            r"""\b(?:incompatible with|not (?:fully )?compatible with
            |(?:will|may) (?:\w+ )?be (?:rolled|recreated|restarted|lost|overwritten)
            |(?:will|may) (?:cause|trigger) (?:\w+ ){0,3}(?:downtime|rollout|restart))\b"""
        ),
        "incompatible compatible rolled recreated restarted lost overwritten downtime rollout restart",
    ),
    Signal(
        "contrast",
        3,
        Pattern(r"\b(?:instead of|rather than|previously|formerly)\b | \bfrom (?:\S++ ){1,3}to\b"),
        "instead rather previously formerly changed change changes moved switched switch",
    ),
    Signal(
        "then-and-now",
        2,
        Pattern(r"\bnow\b.*\b(?:instead of|rather than|previously)\b | \bpreviously\b.*\bnow\b"),
        "instead rather previously",
    ),
)

# What it happened to, and how it is told.
SUPPORT = (
    Signal("surface", 2, Pattern(rf"\b(?:(?!defaults?\b){SURFACE}|support)\b")),
    Signal(
        "setting",
        1,
        Pattern(
            r"""\b(?:flags?|fields?|values?|labels?|metrics?|annotations?|apis?|crds?|options?|parameters?
            |variables?|settings?|ports?|names?|formats?|arguments?|gates?|registry)\b"""
        ),
    ),
    Signal("named", 1, Pattern("CODE|VERSION")),
    Signal("now", 2, Pattern(rf"\b{FROM_NOW}\b | \b(?:has|have) been\b | \b(?:was|were) \w+ed\b")),
    Signal("users", 2, Pattern(r"\b(?:your?|users (?:who|with|of)|existing|upgrading)\b")),
)

OFFERS = Pattern(
    rf"""{OFFER} | ^(?:[^:]{{1,40}}: ){{0,3}}(?:support|allow|improve|document|optimi[sz]e)\w*\b(?! for)
    | \b(?:a|two|the) new (?!default|minimum) | \bnow (?:also )?(?:supports?|allows?|possible|available)\b
    | \b(?:can|may) (?:also |still )?be\b | \b(?:has|have) been added\b | \ballows?\b
    | ^to (?:use|enable|try)\b | \bthis feature is (?:disabled|off)\b"""
)
DOUBTS = (
    Signal("offer", 7, OFFERS),
    Signal(
        "repair",
        6,
        Pattern(
            r"""\b(?:fix(?:es|ed|ing)?(?![:(])|bug|correctly|properly|incorrect\w*|panic\w*|crash\w*|revert\w*
            |(?:instead of|rather than) (?:fail|error)\w*|unintentionally|accidentally|regression)\b"""
        ),
    ),
    Signal(
        "run-time",
        3,
        Pattern(
            r"""\b(?:when(?! upgrading)|if(?! you)|after|before|during|while|once|automatically|so that
            |(?:for|from|of) deleted|used to \w+ (?:the|between)|from (?:\w+ )?(?:nodes|pods))\b"""
        ),
    ),
    Signal(
        "relief",
        9,
        Pattern(
            rf"""\bno longer (?:be |being )?{FAULT}\b | \b(?:remov|dropp?)\w* {FEW}{BURDEN}\b | \boptional\b
            | (?:\bnot|n't|\bno) (?:be )?(?:requir|need|affect|chang|break|remov|delet)\w*
            | \b(?:relax|loosen) | {OF_A_BURDEN}
            | \b(?:that|which) (?:\w+ )?(?:no longer|removed)\b | ^(?:keep|re-?add|restore)\b
            | \b(?:yet|nothing|to (?:beta|ga|stable))\b | \blower(?:s|ed)? {FEW}min"""
        ),
    ),
    Signal("later", 9, Pattern(rf"{LATER} | \bwill be (?:removed|dropped)")),
    Signal(
        "dependency",
        6,
        Pattern(r"\b(?:bump|upgrade|update)[sd]? .*\b(?:VERSION|images?)\b | \bgo(?:lang)? (?:VERSION|CODE)"),
    ),
    Signal("tooling", 9, Pattern(rf"\b(?:{TOOLING}|documented)\b")),
    Signal(
        "internal",
        5,
        Pattern(
            rf"""\b(?:{INTERNAL}|log(?:ging|ger)?|(?:replace|from) deprecated|code(?:base)?|constructors?
            |files|clarity|readability|style|base images?)\b"""
        ),
    ),
)
