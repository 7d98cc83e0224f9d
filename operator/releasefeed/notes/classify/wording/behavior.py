"""Wording that says that the same input now has another result."""

from releasefeed.notes.classify.rules import Rule, Weight
from releasefeed.notes.classify.wording.vocabulary import (
    BE,
    CHANGE,
    FAULT,
    FEW,
    FROM_NOW,
    IDENTIFIER,
    LEAD,
    MANY,
    NOT_YET,
    OF_TOOLING,
    OFFER,
    SOME,
    SURFACE,
    UPGRADING,
)
from releasefeed.notes.patterns import either

_CHANGE_CUES = "change changes changed changing switch switches switched"
_DATA_TYPE = either(
    r"""lists? maps? strings? slices? arrays? objects? int(?:eger)?s? bool(?:ean)?s? pointers? durations?
    enums?"""
)

DEFAULTS = (
    Rule(
        "default-changed",
        Weight.CERTAIN,
        "default defaults",
        rf"""{LEAD}(?!revert|move){CHANGE} (?:back )?(?:the )?(?:\S+ ){{0,2}}defaults?\b
        | \bdefaults?\b(?: \S+){{0,14}}? (?:(?:{BE}|has|have) (?:changed|increased|decreased|reduced|lowered
        |raised|switched|updated|bumped|flipped|turned (?:up|down)|extended|shortened|reverted)|changed
        |changes from|(?:is|are) now|will now be)\b
        | \bnow (?:\w+ )?defaults? to\b
        | \bdefaults? (?:now )?to {FEW}(?:instead of|rather than|now)\b
        | \bno longer defaults?\b
        | {LEAD}{CHANGE} {FEW}default values?\b | {LEAD}change[sd]? {SOME}defaults? from\b
        | \bnow (?:\w+ )?(?:enabled|disabled|on|off|true|false) by default\b
        | (?<!add )(?<!added )(?<!a )\bnew default\b
        | \b(?:is|are|becomes?) now the default\b
        | \bno longer {MANY}by default\b""",
        unless=[
            r"\b(?:tests?|e2e|ci|docs?|documentation|examples?|samples?|kind|tilt|branch)\b",
            NOT_YET,
            rf"\b(?:update|bump|upgrade)\w* (?:the )?default {MANY}(?:images?|versions?|tags?)\b",
            r"\bnew (?:\w+ )?(?:clusters|installations)\b",
            r"""\bdefaults?\b.*\bnow (?:correctly|properly|documented|shown|applied|respected|honou?red
            |configurable)""",
        ],
    ),
    Rule(
        "new-default",
        Weight.LIKELY,
        "default defaults",
        rf"""{LEAD}(?:(?:enabl|disabl)(?:e|es|ed)|turn(?:s|ed)? o(?:n|ff)|us(?:e|es)|sets?|makes?|made|allow
        |runs?|chang(?:e|es|ed)|enforces?|enabling|disabling|switch\w*) {MANY}(?:by|per|as(?: the| a)?|the)
        [ ]default\b(?<!use the default)(?<!set the default)(?<!allow the default)
        | {LEAD}sets? (?:the )?{FEW}default (?:to|value|(?!{SOME}(?:if|when|for|in)\b){SOME}to)\b
        | ^(?!(?:the |this )?(?:it|this|these|they|feature|option|flag|setting|CODE)\b){SOME}(?:is|are)
        [ ](?:dis|en)abled by default (?:to|for|in the|and)\b
        | \b(?:defaults to|by default) {FEW}{FROM_NOW}\b
        | (?:^|: )default (?:{FEW}|the {SOME})to\b(?! {SOME}(?:if|when)\b)
        | \bby default\b.*\b(?:used to|previously)\b
        | \b(?:now|(?:updated|changed) to) {MANY}by default\b
        | \b(?:promot|graduat)\w+ {MANY}(?:enabled|on) by default\b
        | \bby default,? {SOME}now\b
        | \b(?:set (?:as|to) \S+|should (?:not )?be {SOME}\w+) by default\b
        | \band (?:enabl|disabl)\w+ {SOME}(?:by|as) default\b
        | {LEAD}(?:do not|don't|stop) {SOME}(?:by|in(?: the)?) default\b
        | {LEAD}makes? (?:the )?defaults? (?:for|of)\b""",
        unless=[
            OF_TOOLING,
            OFFER,
            NOT_YET,
            r"\bnew clusters\b",
            r"\bdefault (?:\w+ )?(?:if|when)\b",
            r"\ballow\w* (?:\w+ing|to|users?)\b",
        ],
    ),
    Rule(
        "by-default",
        Weight.HINT,
        "default defaults",
        r"\bdefaults?\b",
        unless=[OF_TOOLING, OFFER, r"\boverrid"],
    ),
)

CHANGES = (
    Rule(
        "old-behavior-is-opt-in",
        Weight.LIKELY,
        "previous old former prior legacy original opt",
        rf"""\bto (?:keep|preserve|retain|restore|maintain|get|(?:revert|return|go|switch)(?: back)? to) the
        [ ](?:previous|old|former|prior|original) {FEW}(?:behaviou?r|functionality|default)
        | \b(?:previous|old|former) behaviou?r can be (?:restored|retained|kept|(?:re-?)?enabled)
        | \bto opt[- ]out (?:of|from) (?:this|the new) (?:behaviou?r|change)""",
        unless=[r"^(?:[^:]{1,40}: )*(?:fix|add|revert)\w* "],
        anywhere=True,
    ),
    Rule(
        "named-thing-changed",
        Weight.LIKELY,
        f"{_CHANGE_CUES} format naming",
        rf"""{LEAD}chang(?:e|es|ed) (?:the )?{SOME}(?:names?|types?|formats?|ports?|paths?|labels?|prefix
        |behaviou?r|semantics|scope|group|registry|units?|interval|naming|selectors?|location)\b
        | \b(?:introduces?|uses?|has|have) a new (?:format|naming|name)
        | \bchange of {FEW}format\b | {LEAD}change[sd] (?:the way|how) {SOME}(?:configured|specified|named)\b
        | {LEAD}chang(?:e|es|ed) (?:the )?CODE (?:{FEW}{SURFACE} )?to CODE$
        | {LEAD}chang(?:e|es|ed) CODE from \w+ to \w+$
        | {LEAD}(?:chang(?:e|es|ed)) {SOME}from {FEW}(?:CODE|\d\w*) {FEW}to (?:CODE|\d)
        | \b(?:has|have|was|were|is|are)(?: been)? changed\b
        | \b(?:{SURFACE}|CODE|name) changed (?:from|to)\b | \bchanged from \d\w* {FEW}to \d""",
        unless=[
            OF_TOOLING,
            r"""\b(?:base images?|nothing|log(?:ging)? level|messages?|copyright|repo|to any|internal
            |variable names)\b""",
            r"\b(?:not|n't) (?:been )?changed",
        ],
    ),
    Rule(
        "type-changed",
        Weight.LIKELY,
        f"now make makes instead convert converts converted split {_CHANGE_CUES}",
        rf"""\b(?:CODE|NAME|{SURFACE}) (?:is|are|takes|expects) now an? {_DATA_TYPE}\b
        | \bnow (?:takes|expects) an? {_DATA_TYPE}\b
        | {LEAD}(?:convert|chang)\w* {SOME}from (?:an? )?{_DATA_TYPE} to\b
        | \b(?:{SURFACE}|CODE) (?:is|are) now (?:case-sensitive|interpreted|parsed as|treated as)\b
        | {LEAD}split {FEW}CODE {FEW}into {FEW}CODE
        | \bCODE (?:{SURFACE} )?is now CODE$
        | {LEAD}makes? {IDENTIFIER} an? {_DATA_TYPE}\b
        | \b{_DATA_TYPE} (?:for {FEW})?instead of (?:an? )?{_DATA_TYPE}\b""",
        unless=[OF_TOOLING],
    ),
    Rule(
        "now-otherwise",
        Weight.LIKELY,
        "instead rather only",
        rf"""\bnow {MANY}CODE {SOME}(?:instead of|rather than)\b
        | \bnow {MANY}(?:instead of|rather than) {FEW}CODE
        | \bnow (?:outputs?|prints?|emits?|installs?|creates?|stores?|writes?|defaults?|expects?|exits?|names?
        |(?:separated|stored|named|created|installed|deployed|reported|encoded
        |formatted)) {SOME}\(?(?:instead of|rather than)\b
        | \bexits? with (?:\w+ ){{1,2}}\d+ instead\b
        | \b(?:is|are) now only\b
        | \bnow only (?:support|accept|allow|work|watch|appl|reconcil|process|listen)\w*""",
        unless=[OF_TOOLING, OFFER, r"\b(?:correctly|properly|logged|log)\b"],
    ),
    Rule(
        "now-elsewhere",
        Weight.POSSIBLE,
        """replace replaces replaced restructure restructured reorganize split instead prefix disable
        disabled revert reverted ignores root default""",
        rf"""(?:^|: )\w+ {SOME}(?:(?:under|in|to) (?:CODE|/\S+)|CODE (?:label|annotation|port|path|field))
        [ ]instead of (?:CODE|/)
        | (?:^|: )prefix (?:all )?(?:metrics|labels|names)
        | (?:^|: )use {FEW}defaults? (?:of|for)\b
        | (?:^|: )disabled? (?!{SOME}(?:for|in|on|if|when|to)\b)\w+ \w+
        | (?:^|: )replace[sd]? CODE with CODE$
        | (?:^|: )(?:restructur|reorgani[sz])\w+ {FEW}(?:values|config\w*|api)\b
        | \b(?:has|have) been split into\b
        | (?:^|: )revert(?:ed)? {SOME}(?:feature|support)\b
        | \bignores {SOME}from now on
        | \bnow runs? as (?:an? )?(?:non-root|user)""",
        unless=[OF_TOOLING],
    ),
    Rule(
        "warns-of-breakage",
        Weight.CERTAIN,
        "break breaks affect affected impact impacted working fail require",
        rf"""\b(?:this|it|which|change) (?:may|might|will|could|can)(?: \w+ly)? break\b
        | \b(?:it|this|this change) breaks\b
        | \b(?:existing|your) {SOME}(?:may|might|will|could) (?:stop working|break|fail)\b
        | \b(?:users|anyone|those) {MANY}(?:will|may) be (?:affected|impacted)\b
        | \b(?:may|might|could|will) (?:affect|impact|break) {FEW}(?:existing|users|your?|automation|scripts
        |dashboards)\b
        | \b(?:may|might|will) require (?:updates|changes) to {SOME}(?:existing|your)\b""",
        unless=[NOT_YET],
    ),
    Rule(
        "says-behavior-changes",
        Weight.CERTAIN,
        "behavior behaviour behavioral behavioural",
        rf"""\b(?:this|which) (?:\w+ )?(?:changes|alters) (?:the )?(?:\w+ )?behaviou?r
        | \bis an? (?:\w+ )?(?:change (?:in|of) behaviou?r|behaviou?r(?:al)? change)
        | \b(?:rel(?:y|ies|ied|ying)|depend\w*) on {FEW}(?:old|previous|former|this) behaviou?r""",
        unless=[NOT_YET, r"\b(?:not|no)\b"],
        anywhere=True,
    ),
    Rule(
        "upgrade-disrupts",
        Weight.LIKELY,
        "recreated recreate recreation created downtime manual restart restarted",
        rf"""\b{UPGRADING}d?\b {MANY}(?:will|may) {FEW}(?:re-?creat\w+|downtime|restart\w*)
        | \b(?:triggers?|causes?|triggering) an? rolling restart\b
        | \bso {FEW}(?:must|(?:has|have|needs?) to) be (?:deleted and )?re-?created\b
        | \b(?:this|it|change) (?:will |may )?(?:causes?|triggers?|forces?) {SOME}re-?creat\w+
        | \bupgrade(?:d,| requires manual) {FEW}(?:will be re-?created|\w+ion\b)""",
        unless=[r"\b(?:not|no|without)\b"],
        anywhere=True,
    ),
    Rule(
        "from-this-release",
        Weight.LIKELY,
        "starting beginning forward onwards",
        rf"""^(?:(?:starting|beginning) (?:with|in|from) {FEW}(?:VERSION|CODE|this (?:release|version))
        | going forward),? (?:\S++ ){{1,14}}?(?:will (?:now|not|only|be \w+ed)|must|requires?|only
        |cannot)\b""",
        unless=[OF_TOOLING, NOT_YET, r"\b(?:can|supports?|able to|deprecated|removed|will be required)\b"],
        anywhere=True,
    ),
    Rule(
        "this-in-place-of-that",
        Weight.POSSIBLE,
        "instead rather switched switch changes changed",
        rf"""\bnow (?:\S++ ){{1,16}}?\(?(?:instead of|rather than)\b
        | {LEAD}switch(?:ed)? (?:back )?from {SOME}to\b
        | \bchange[sd] {SOME}to (?:return|require|use|be)\b""",
        unless=[OF_TOOLING, OFFER, r"\b(?:correctly|properly|logged|log|shows|panic\w*|crash\w*)\b"],
    ),
    Rule(
        "named-thing-now-differs",
        Weight.POSSIBLE,
        "now",
        rf"""\bCODE {FEW}(?:will )?now (?!also|supports?|accepts?|allows?|includes?|ha(?:s|ve)|shows?|works?
        |logs?|available|handles?|be able|provides?|exposes?|possible|correctly|properly|optional|respects?
        |honou?rs?)""",
        unless=[OF_TOOLING, OFFER, r"\b(?:can|configurable|supported|available|documented)\b"],
    ),
    Rule(
        "in-earlier-versions",
        Weight.POSSIBLE,
        "previous earlier previously",
        r"^(?:in (?:previous|earlier) (?:versions|releases)|previously)\b",
        unless=[
            rf"^previously.*(?:\b(?:{FAULT}|could|would|only|not|had to|unable|impossible)|n't)\b",
            OF_TOOLING,
        ],
        anywhere=True,
    ),
    Rule(
        "answers-otherwise",
        Weight.LIKELY,
        "return returns",
        rf"""\b(?:chang|updat)e[sd] {SOME}to return\b | \bnow returns? {FEW}(?:\d\d\d|CODE) {SOME}instead
        | {LEAD}returns? {FEW}[2-5]\d\d {FEW}instead of {FEW}[2-5]\d\d\b""",
        unless=[OF_TOOLING],
    ),
    Rule(
        "was-otherwise",
        Weight.HINT,
        "previously previous instead rather will updated changing restricts",
        r"""\b(?:previously|in previous (?:versions|releases)|instead of|rather than|will (?:not|only|fail
        |error|automatically|be (?!able|available))|(?:is|are) changing|(?:has|have) been updated to
        |restricts)\b""",
        unless=[OFFER, OF_TOOLING, NOT_YET],
        anywhere=True,
    ),
    Rule(
        "now-different",
        Weight.HINT,
        "now longer changed switched moved replaced must requires",
        r"""\b(?:now(?! (?:supports?|allows?|possible|be able|available))|no longer|changed|switched|moved
        |replaced)\b""",
        unless=[OFFER, OF_TOOLING],
    ),
)
