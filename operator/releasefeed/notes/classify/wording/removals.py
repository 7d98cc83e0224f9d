"""Wording that says that something is gone, or has another name or place."""

from releasefeed.notes.classify.rules import Rule, Weight
from releasefeed.notes.classify.wording.vocabulary import (
    BE,
    BURDEN,
    FAULT,
    FEW,
    INTERNAL,
    LEAD,
    MANY,
    NOT_YET,
    OF_A_BURDEN,
    OF_TOOLING,
    OFFER,
    REMOVE,
    REMOVED,
    SOME,
    SURFACE,
    TOOLING,
)
from releasefeed.notes.patterns import either

_REMOVE_CUES = (
    "remove removes removed removing drop drops dropped dropping discontinue discontinued retire retired"
)
_REMOVED_CUES = "removed dropped deleted discontinued retired eliminated withdrawn unserved"
# In "remove X when Y", the product removes something at run time.
_AT_RUN_TIME = r"""\b(?:when|whenever|if|after(?! (?:\w+ ){0,2}deprecat)|before|once|upon|during|while
    |(?:on|for) (?:\w+ )?(?:delet\w+|failure|error|shutdown|eviction)|from the (?:cache|queue|repo\w*))\b"""
_NOT_A_LOSS = rf"""\b{REMOVE} (?:(?:the|an?|some|all|any|our|remaining|last) )?(?:(?!CODE)[^\s,;]+ )?{BURDEN}
    \b(?! {SURFACE})
    | \b{REMOVE} {FEW}{INTERNAL}\b(?! {FEW}(?:helm|chart) values?)
    | \b{REMOVE} {SOME}{TOOLING}\b(?<!unused)"""
_LONG_AGO = r"""\b(?:releases?|versions?|years?) ago\b | \balready\b | \b(?:accidentally|mistakenly
    |inadvertently|unintentionally)\b"""
_OFFERED = either(
    """support(?:s|ed)? available serve[sd]? accept(?:s|ed)? allow(?:s|ed)? permit(?:s|ted)? ship(?:s|ped)?
    publish(?:es|ed|ing)? provide[sd]? valid possible(?!_to_(?:leak|lose|crash)) compatible recogni[sz]e[sd]?
    honou?r(?:s|ed)? maintained built distributed configurable ha(?:s|ve)_any_effect"""
)
_PROVIDES = (
    r"(?:creat|install|set|watch|reconcil|generat|inject|deploy|bundl|expos|mount|manag|exist|work)\w*"
)

REMOVALS = (
    Rule(
        "support-dropped",
        Weight.CERTAIN,
        f"{_REMOVE_CUES} end ends ended",
        rf"""(?:\b{REMOVE}|{LEAD}end(?:s|ed)?) (?:the )?{FEW}(?:support|compatibility)\b
        | \bsupport\b(?: \S+){{0,16}}? (?:{BE} )?(?:{REMOVED}|ended)\b""",
        unless=[
            rf"""\b(?:will|(?<!release )(?<!version )(?<!decided )to|may|would) (?:\w+ ){{0,2}}(?:{REMOVE}
            |{REMOVED}|end)\b""",
            NOT_YET,
            r"\b(?:in|from) (?:\w+ ){0,2}(?:tests?|e2e|ci|docs)\b",
            rf"^add\w* support (?:(?!\b{REMOVE} support).)*$",
        ],
    ),
    Rule(
        "deprecated-thing-removed",
        Weight.CERTAIN,
        f"{_REMOVE_CUES} delete deleted removal clean cleanup",
        rf"{LEAD}(?:{REMOVE}|deleted?|removal of|clean(?:ed)?[ -]?up) {FEW}(?:deprecated|legacy)\b",
        unless=[
            r"\b(?:usages?|uses?|using|calls?|references?|dependenc\w+|mentions?) (?:of|to|on)\b",
            r"""\b(?:tests?|e2e|ci|docs?|documentation|examples?|samples?|lint\w*|usages?|internal|ioutil
            |makefile|warnings?|code|calls|pkg|funcs?|functions?)\b""",
        ],
    ),
    Rule(
        "named-thing-removed",
        Weight.CERTAIN,
        f"{_REMOVE_CUES} delete deleted",
        rf"""{LEAD}(?:{REMOVE}|deleted?(?= the CODE)) (?:the )?(?:\S+ )?(?:CODE (?:\S+ )?(?:flags?|fields?
        |options?|parameters?|feature gates?|apis?|metrics?) | (?:flags?|fields?|options?|parameters?
        |feature gates?|metrics?)
        [ ]CODE)\b""",
        unless=[_NOT_A_LOSS, _AT_RUN_TIME],
    ),
    Rule(
        "removed",
        Weight.LIKELY,
        f"{_REMOVE_CUES} removal rid eliminate sunset",
        rf"""{LEAD}(?:{REMOVE}|removal of|g[eo]t rid of|eliminate|sunset) (?:{SOME}(?:{SURFACE}|CODE)\b
        | (?:the )?(?:NAME|\w+-\w+-[\w-]+)(?:$|[,;]| and | from the (?:helm )?chart))""",
        unless=[
            _NOT_A_LOSS,
            rf"{REMOVE} {SOME}{_AT_RUN_TIME}",
            NOT_YET,
            r"\bwill happen",
            r"[,(] ?(?:remov|dropp)ing",
            r"^to remove\b | \bcan (?:now )?\w+ and remove\b | ing and removing\b",
        ],
    ),
    Rule(
        "removed-something",
        Weight.POSSIBLE,
        f"{_REMOVE_CUES} removal",
        rf"(?:^|: )(?:{REMOVE}|removal of) ",
        unless=[_NOT_A_LOSS, _AT_RUN_TIME, r"\bwill happen"],
    ),
    Rule(
        "has-been-removed",
        Weight.CERTAIN,
        _REMOVED_CUES,
        rf"""\b(?:(?:has|have)(?: \w+)? been|(?:{SURFACE}|CODE) (?:is|are) now|deprecated and(?: now| is)?)
        (?: \w+ly)? {REMOVED}\b
        | \bCODE (?:was|were) removed {SOME}and replaced\b | \b(?:is|are) now being removed\b""",
        unless=[
            _LONG_AGO,
            rf"\b{INTERNAL} (?:has|have|is|are)\b",
            OF_A_BURDEN,
            rf"\bnow {REMOVED} (?:automatically|{FEW}{_AT_RUN_TIME})",
        ],
    ),
    Rule(
        "is-removed",
        Weight.LIKELY,
        f"{_REMOVED_CUES} gone",
        rf"""\b(?:was|were|is now|are now|(?:{SURFACE}|CODE|NAME
        |support) {SOME}{BE}) (?:\w+ly |also )?(?:removed|dropped
        |discontinued|retired|gone)\b
        | \b(?:{SURFACE}|CODE) (?:(?:was|were) deleted|removed|dropped)(?:$|[,:;]| from| in favou?r)""",
        unless=[
            _LONG_AGO,
            rf"\b{INTERNAL} (?:is|are|was|were|removed)\b",
            OF_A_BURDEN,
            rf"{REMOVED} {FEW}{_AT_RUN_TIME}",
            rf"\b(?:if|when|once|after|until|unless|ensure|that|which) {SOME}{BE} {REMOVED}",
            rf"\b{REMOVED} (?:automatically|[io]n (?:newer|recent)|from (?:deleted|terminat\w+|failed))",
            OFFER,
        ],
    ),
    Rule(
        "no-longer-supported",
        Weight.CERTAIN,
        "longer anymore more unsupported unserved ignored only exclusively",
        rf"""\bno longer (?:be |being )?(?:\w+ly )?{_OFFERED}\b
        | \b(?:not|cannot|n't) (?:be )?(?:supported|available|used|allowed|accepted|served) any ?more\b
        | \b(?:is|are) (?:now (?:unsupported|ignored)|marked (?:as )?(?:unserved|unsupported))\b
        | \bonly {SOME}(?:is|are) now supported
        | \bnow exclusively\b""",
        unless=[NOT_YET, rf"\b(?:as(?! of)|since|because) {SOME}no longer"],
    ),
    Rule(
        "no-longer-possible",
        Weight.CERTAIN,
        "longer only",
        rf"""\b(?:can|may) no longer (?:be (?!{FAULT}\b)(?:\w+ed|set|left|run|empty)|use|set|specify
        |configure)\b
        | \b(?:will )?no longer (?:works?|functions?)\b
        | \b(?:is|are) now the only (?:supported|available|accepted)""",
        unless=[NOT_YET, OF_TOOLING],
    ),
    Rule(
        "no-longer",
        Weight.LIKELY,
        "longer anymore more",
        rf"""(?<!should )\bno longer (?!(?:be |being )?{FAULT}\b)\w+
        | \b(?:is|are) no more (?!{FAULT}\b)\w+ed\b
        | (?:\bnot|n't) (?!(?:be )?{FAULT}\b){MANY}any(?: ?more| longer)\b""",
        unless=[
            NOT_YET,
            OF_TOOLING,
            rf"\b(?:as(?! of)|since|because) {SOME}no longer",
            OFFER,
            r"\b(?:duplicate|unnecessar\w+|nothing)",
            rf"^(?!.*\b(?:{SURFACE}|CODE|NAME|{_PROVIDES})\b)",
        ],
    ),
    Rule(
        "stops-providing",
        Weight.LIKELY,
        "stop stops stopped unserve serve",
        rf"""{LEAD}(?:stop(?:s|ped)? (?:serving|supporting|publishing|shipping|installing|building|exposing
        |accepting|providing|releasing|pushing|distributing|defaulting|reporting the
        |(?:setting|creating|adding) {FEW}(?:default|CODE (?:label|annotation)))|un-?serve)\b""",
        unless=[OF_TOOLING],
    ),
)

RENAMES = (
    Rule(
        "renamed",
        Weight.LIKELY,
        "rename renames renamed renaming named called known",
        rf"""{LEAD}renam(?:e|es|ed|ing)\b
        | \b(?:{BE}|CODE|NAME|{SURFACE}) renamed\b
        | \b(?:is|are) now (?:named|called|known as)\b""",
        unless=[
            OF_TOOLING,
            r"""\b(?:files?|folders?|director(?:y|ies)|jobs?|var|consts?|constants?|variables for|functions?
            |methods?|packages?|internal)\b""",
            OFFER,
        ],
    ),
    Rule(
        "named-thing-renamed",
        Weight.CERTAIN,
        "rename renames renamed",
        rf"""(?:{LEAD}renam(?:e|es|ed) {SOME}(?:flags?|fields?|options?|metrics?|labels?|annotations?
        |parameters?|values?)\b | \b(?:has|have) been renamed\b)""",
        unless=[OF_TOOLING],
    ),
    Rule(
        "replaced",
        Weight.LIKELY,
        "replace replaces replaced superseded",
        rf"""{LEAD}replace[sd]? {FEW}(?:flags?|fields?|options?|labels?|annotations?|parameters?|settings?
        |metrics?|crds?|(?:sub-?)?commands?|endpoints?|variables?|values?) {FEW}(?:with|by)\b
        | \b(?:CODE|{SURFACE})(?:, which| that)? (?:now )?replaces (?:the )?(?:(?:old|previous|former) )?CODE
        | \b(?:{BE}|{SURFACE}|reason) (?:replaced|superseded) (?:with|by)\b""",
        unless=[OF_TOOLING, r"\breplace\w* (?:the )?deprecated\b", _AT_RUN_TIME],
    ),
    Rule(
        "split-or-merged",
        Weight.LIKELY,
        "split merged consolidated combined unified restructured reorganized flattened redesigned reworked",
        rf"""\b(?:CODE|{SURFACE}) {SOME}(?:has|have|was|were)(?: been)? (?:split|merged|consolidated|combined
        |unified|restructured|reorganized|flattened|redesigned|reworked)\b""",
        unless=[OF_TOOLING],
    ),
    Rule(
        "old-name-to-new",
        Weight.LIKELY,
        ">",
        rf"(?:^|\w \w+ \w+: |{LEAD}changed? (?:the )?{SURFACE} )CODE ?(?:-+>|=+>) ?CODE",
        unless=[OF_TOOLING],
    ),
    Rule(
        "moved",
        Weight.LIKELY,
        "move moves moved",
        rf"""\b(?:has|have|was|were)(?: been)? moved (?:to|from|into|under|out|behind)\b
        | \b(?:{SURFACE}|CODE|definitions?) moved (?:to|from|under)\b
        | {LEAD}move[sd]? {FEW}(?:CODE (?:fields? )?(?:from CODE )?(?:to|under|into) CODE
        |(?:fields?|settings?|values?|options?) {FEW}(?:to|under) CODE)""",
        unless=[
            OF_TOOLING,
            rf"\bto {FEW}package\b",
            r"\bmoved (?:to|into) (?:beta|ga|stable|general|maintenance)",
        ],
    ),
    Rule(
        "published-elsewhere",
        Weight.LIKELY,
        "registry published images",
        rf"""{LEAD}(?:switch|mov|migrat|chang)\w* (?:the )?{FEW}registry (?:from|to)\b
        | {LEAD}moved? {SOME}images to (?:CODE|\w+ (?:hub|registry))
        | {LEAD}stop using CODE for {FEW}images\b
        | \b(?:is|are) now (?:only published|published {SOME}(?:only|instead))\b""",
        unless=[OF_TOOLING],
    ),
)
