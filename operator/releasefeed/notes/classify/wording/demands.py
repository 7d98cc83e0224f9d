"""Wording that says that more is required of users, or less is accepted from them."""

from releasefeed.notes.classify.rules import Rule, Weight
from releasefeed.notes.classify.wording.vocabulary import (
    BE,
    CHANGE,
    FEW,
    FROM_NOW,
    LEAD,
    MANY,
    NOT_YET,
    OF_TOOLING,
    OFFER,
    SOME,
)

_MINIMUM = r"(?:min|minimum|minimal|earliest|oldest|lowest|required)"
_OR_NEWER = r"(?:\+| (?:or|and) (?:any )?(?:newer|later|higher|above|greater|up))"
_LOOSER = r"\b(?:relax\w*|loosen\w*|optional|lower(?:s|ed)?|no longer|not required?)\b"

RULES = (
    Rule(
        "minimum-raised",
        Weight.CERTAIN,
        "min minimum minimal earliest oldest lowest required",
        rf"""{LEAD}(?:{CHANGE}|sets?|requires?) (?:the )?{FEW}{_MINIMUM} {SOME}(?:versions?|VERSION
        |requirements?)\b
        | \b{_MINIMUM} {SOME}versions? {SOME}(?:is now|(?:{BE} )?(?:raised|bumped|increased|changed|updated)
        |(?:is|to) {FEW}VERSION)
        | \b{_MINIMUM} versions? of {MANY}{BE} (?:raised|bumped|increased|upgraded|updated)
        | \b(?:is|as) (?:now )?the (?:new )?{_MINIMUM} {FEW}version
        | ^(?:the )?(?:new )?{_MINIMUM} {SOME}version: VERSION$
        | \bVERSION is (?:now )?the new minimum""",
        unless=[_LOOSER, r"\b(?:go|golang|tests?|e2e|ci|docs?)\b", NOT_YET, OFFER],
    ),
    Rule(
        "version-required",
        Weight.LIKELY,
        "require requires required only supported",
        rf"""\brequires? (?:at least {FEW}(?:VERSION|CODE)|{FEW}(?:versions? )?(?:>= ?(?:VERSION|\d)
        |(?:VERSION|CODE){_OR_NEWER}))
        | (?:VERSION|CODE){_OR_NEWER} (?:(?:is|are) (?:now )?|now )required\b
        | ^requires {SOME}VERSION\+
        | \b(?:supports? only|only supports?) {FEW}VERSION{_OR_NEWER}
        | \bonly {SOME}(?:>= ?VERSION|VERSION{_OR_NEWER}) (?:is|are) (?:now )?supported""",
        unless=[
            OFFER,
            NOT_YET,
            r"\bwill\b",
            r"\b(?:go|golang|feature|this (?:option|field)|which)\b",
            r"\b(?:support|allow|enable)\w* .*\(requires",
        ],
    ),
    Rule(
        "now-required",
        Weight.CERTAIN,
        "require requires required mandatory must immutable needs need have has",
        rf"""\b(?:(?:is|are) now|becomes?|became|will now be) (?:an? )?(?:required|mandatory|immutable)\b
        | \b(?:is|are) (?:required|mandatory|immutable) {FROM_NOW}\b
        | \bnow (?:\w+ly )?(?:requires?|must|needs?)\b
        | \bmust now\b | \bnow ha(?:ve|s) to\b | \bmust be (?:installed|deployed|enabled) (?:separately
        |explicitly)
        | {LEAD}change[sd]? {FEW}to be (?:required|mandatory|immutable)\b
        | {LEAD}(?:makes?|made|mark(?:s|ed)?) {SOME}(?:as )?(?:an? )?(?<!not )(?<!non-)(?:required|mandatory
        |immutable)(?:$|[,;]| (?:fields?|values?|parameters?|for|in|on|when))""",
        unless=[_LOOSER, OF_TOOLING, r"\brequires? (?:less|fewer|only)\b"],
    ),
    Rule(
        "new-requirement",
        Weight.LIKELY,
        "require requires required",
        rf"""{LEAD}requires? (?!(?:less|fewer|only|no)\b)(?<![(,] requires )(?<!\(requires )(?<!^requires )
        (?<!and requires )| \bnew required\b""",
        unless=[OF_TOOLING],
    ),
    Rule(
        "now-refused",
        Weight.LIKELY,
        """disallow disallows disallowed forbid forbids forbidden reject rejects rejected refuse refuses
        allow prohibit fail fails exclusive error errors denied deny exit exits""",
        rf"""{LEAD}(?:disallow(?:s|ed)?|forbids?|prohibits?|(?:rejects?|refuses?|deny)(?! stale| expired)
        |(?:do not|don't) allow(?! {SOME}concurrent)|only allows?|fail (?:fast|early) (?:if|when|on)
        |(?:fail|error|return an error) (?:on|at|for|if|when) (?:unknown|unsupported|both|start-?up))\b
        | \b(?:now|will now) (?:be )?(?:\w+ly )?(?:reject\w*|refus\w+|disallow\w*|forbid\w*|denied|fails?
        |errors?|exits?|(?:returns?|raises?|throws?|causes?|results? in) an error)\b
        | \bis now an error\b
        | \bwill (?:refuse|fail) to start\b
        | \b(?:invalid|unknown|unsupported) {FEW}(?:is|are|will be) (?:rejected|refused)
        | \b(?:webhook|validation) to reject\b
        | \b(?:makes?|made|now) {SOME}exclusive\b""",
        unless=[OF_TOOLING, r"\b(?:instead of|rather than) (?:panic|crash|hang)"],
    ),
    Rule(
        "now-invalid",
        Weight.CERTAIN,
        "rejected forbidden disallowed",
        r"\b(?:is|are|will) now (?:be )?(?:rejected|forbidden|disallowed)\b",
        unless=[OF_TOOLING, r"\b(?:instead of|rather than)\b"],
    ),
    Rule(
        "stricter-validation",
        Weight.LIKELY,
        "validation validations validate validated validates enforce enforced enforces check webhook",
        rf"""{LEAD}(?:add(?:s|ed)?|introduce[sd]?) (?:\S+ ){{0,2}}validations? {SOME}(?:crds?|fields?|apis?
        |resources?)\b
        | {LEAD}validates? that\b
        | {LEAD}add\w* {FEW}validation .*\b(?:is|are) rejected
        | {LEAD}check that {MANY}(?:cannot|can't|unique|must)\b
        | {LEAD}(?:enforce|validate)[sd]? {FEW}(?:uniqueness|immutability|format|length)
        | \b(?:is|are) now (?:\w+ly )?(?:validated|enforced)\b
        | \b(?:validation|webhook) (?:now (?:ensures|checks|prevents)|(?:was|has been) added to (?:ensure
        |prevent|reject))
        | {LEAD}add(?:s|ed)? {FEW}(?:(?:validations?|webhook) (?:(?:to|for|of|on) {SOME})??(?:to|that)
        |check that) (?:ensure|prevent|reject|disallow|forbid|block|require|check)
        | {LEAD}add(?:s|ed)? strict {FEW}validation
        | \bnow (?:\w+ly )?(?:enforces?|validates?)\b""",
        unless=[OF_TOOLING, _LOOSER],
    ),
    Rule(
        "restricted",
        Weight.CERTAIN,
        """restrict restricts restricted enforce enforces stricter strictly tightly tighten tightens
        tightened namespace""",
        rf"""{LEAD}(?:restrict|enforce|limit)(?:s|ed|d)? {SOME}(?:(?:same|own|cross)[- ]namespaces?
        |references?|refs)\b
        | {LEAD}(?:disallow|forbid|prevent|block|deny|reject)\w* {FEW}cross[- ]namespace\b
        | \b(?:is|are)(?: now| also)+ restricted to\b
        | \bstricter\b
        | \btighten(?:s|ed)? {FEW}validation
        | \bmore (?:strictly|tightly) validated
        | \bvalidat\w+ {SOME}more strictly""",
        unless=[OF_TOOLING],
    ),
    Rule(
        "existing-setups-must-change",
        Weight.LIKELY,
        "existing",
        rf"""\bexisting {SOME}(?:must|(?:will )?(?:needs?|ha(?:ve|s)) to) be (?:updated|migrated|changed
        |renamed|adjusted|converted)""",
    ),
    Rule(
        "upgrade-path-closed",
        Weight.LIKELY,
        "directly direct supported served available incompatible compatible possible",
        rf"""\bcannot (?:be )?upgraded? {SOME}directly
        | \b(?:direct upgrades?|upgrading directly) {SOME}(?:is|are) not (?:supported|possible)
        | \bnot (?:supported|served|available) (?!now){FROM_NOW}\b
        | \bthis (?:release|version) is (?:incompatible|not compatible) with
        | \b(?:rolling back|rollbacks?|downgrad\w+) {SOME}(?:is|are|will) not (?:be )?(?:possible
        |supported)""",
        anywhere=True,
    ),
)
