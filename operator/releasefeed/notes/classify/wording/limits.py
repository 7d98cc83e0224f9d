"""Wording that says that what users could do or rely on has narrowed, without calling it a removal."""

from releasefeed.notes.classify.rules import Rule, Weight
from releasefeed.notes.classify.wording.vocabulary import (
    BE,
    FEW,
    FROM_NOW,
    IDENTIFIER,
    LEAD,
    MANY,
    NOT_YET,
    OF_TOOLING,
    OFFER,
    SOME,
    START,
    SURFACE,
)

_OR_OLDER = r"(?:or|and) (?:older|earlier|below|lower)"
_OFF_UNTIL_ASKED = r"^by default, .* is (?:disabled|off|false)$ | ^it is (?:disabled|off) by default"
_OF_THE_BUILD = r"\b(?:go|golang|matrix|jobs?|workarounds?|dependenc\w+|checks?)\b"

RULES = (
    Rule(
        "platform-dropped",
        Weight.LIKELY,
        "drop drops dropped dropping remove removed supported unsupported only",
        rf"""{LEAD}(?:drop(?:s|ped|ping)?|removed?) (?:\w+ ){{0,2}}(?:< ?|<= ?)?VERSION(?:$|[,;]| and | \()
        | {START}drop(?:s|ped)? \S+ (?:builds|binaries|packages)$
        | (?:VERSION {_OR_OLDER}|(?:older than|prior to|below) {FEW}VERSION) (?:is|are) (?:not |un)supported
        | \bunsupported (?:as of|from|starting with) this\b
        | \bthis (?:release|version) (?:only (?:works|runs|supports)|is only compatible)\b""",
        unless=[OF_TOOLING, NOT_YET, _OF_THE_BUILD],
    ),
    Rule(
        "has-no-effect",
        Weight.LIKELY,
        "effect op noop ignored ignores ignore",
        rf"""\b(?:now has|now have|has now) no effect | \bno effect (?:any ?more|now)
        | \b(?:is|are|becomes?) now an? no-?op | \bmakes? {SOME}an? no-?op
        | ^(?:the )?CODE (?:{SURFACE} )?(?:is|are|will be) ignored(?: {FROM_NOW})?$
        | \b(?:now|will now) (?:be )?ignore[sd]? {SOME}CODE""",
        unless=[OF_TOOLING, r"\b(?:errors?|correctly|properly)\b"],
    ),
    Rule(
        "now-opt-in",
        Weight.LIKELY,
        "opt disabled blocked off explicitly",
        rf"""\b(?:is|are) now (?:opt-in|disabled|blocked|turned off)\b(?! (?:when|if|while|correctly))
        | {LEAD}makes? {SOME}opt-in\b
        | \b(?:must|needs? to|ha(?:s|ve) to) (?:now )?(?:be )?explicitly (?:enabl|opt|allow)\w+""",
        unless=[OF_TOOLING, OFFER, r"\b(?:buttons?|ui)\b"],
    ),
    Rule(
        "now-limited",
        Weight.LIKELY,
        "limited capped prevent prevents block blocks forbid",
        rf"""\b(?:is|are) now (?:limited|capped) (?:to|at|between)\b
        | {START}(?:prevent|block)s? (?:users from )?(?:changing|updating|modifying|setting|creating
        |(?:creation|modification|changes|updates) (?:of|to)) {SOME}(?:{IDENTIFIER}|fields?|names?)""",
        unless=[OF_TOOLING, r"^fix"],
        anywhere=True,
    ),
    Rule(
        "needs-permission",
        Weight.LIKELY,
        "permission permissions privileges",
        rf"""\b(?:requires?|needs?) (?:an? |the )?(?:new|additional|extra) {FEW}(?:permissions?|privileges)
        | \b(?:new|additional) {FEW}permissions? {SOME}(?:is|are) (?:now )?(?:required|needed)""",
        unless=[OFFER, r"\b(?:feature|if|to use)\b"],
    ),
    Rule(
        "served-elsewhere",
        Weight.LIKELY,
        "port hosted lives live root precedence",
        rf"""\bnow (?:listens?|served?s?|exposed?s?|runs?|binds?) {SOME}(?:on|to|at) port\b
        | \b(?:images?|charts?) (?:is|are) now hosted\b
        | \b(?:CODE|{SURFACE}|section) now lives? (?:under|in|at) CODE
        | \b(?:now runs?|{BE} now run) as (?:an? )?non-?root
        | \bnow takes? precedence\b""",
        unless=[OF_TOOLING, OFFER, r"\b(?:correctly|properly|also)\b"],
    ),
    Rule(
        "stated-behavior",
        Weight.POSSIBLE,
        "required default root fail",
        r"""^\w+s are required to\b | \bby default\b | \b(?:use|run as) (?:an? )?non[ -]?root\b
        | ^\w+ will fail if\b""",
        unless=[OF_TOOLING, OFFER, r"\b(?:allow|can|support|option|new)\w*", _OFF_UNTIL_ASKED],
    ),
    Rule(
        "stated-constraint",
        Weight.POSSIBLE,
        "must limit fail storage lowercase",
        rf"""^(?:the )?(?:CODE|\w+s) (?:{SURFACE} )?must (?:not )?(?:be|match|have|contain)\b
        | {START}limit {SOME}to \d
        | {START}fail {FEW}(?:if|when|on)\b
        | \b(?:use|set|make|switch)\w* {MANY}storage version\b""",
        unless=[OF_TOOLING],
    ),
)
