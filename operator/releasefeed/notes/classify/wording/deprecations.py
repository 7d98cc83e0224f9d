"""Rules for what still works but is announced as going away, a later release's break included."""

from releasefeed.notes.classify.rules import Rule, Rules, Weight
from releasefeed.notes.classify.wording.vocabulary import (
    BE,
    FEW,
    LATER,
    LEAD,
    MANY,
    OF_TOOLING,
    REMOVE,
    REMOVED,
    SOME,
    SURFACE,
)

_GONE_ALREADY = rf"""\bdeprecated(?: \S+){{0,8}}?,? (?:and|but) (?:(?:has|have) (?:now )?been |(?:is|are|was
    |were) )?(?:now )?{REMOVED}\b
    | \b(?:was|were|been) deprecated (?:in(?! favou?r| this)|since|by|for(?! removal))\b
    | \b(?:un-?|no longer |not )deprecat"""
# The project moves off something that others deprecated.
_OF_A_DEPENDENCY = r"""(?:^|: )(?:use|mov|migrat|switch|replac|upgrad|updat|stop)\w* (?:(?!\b(?:instead|and)
    \b).)*\b(?:as|since|because|which)\b"""
_ONLY_MENTIONED = rf"\b(?:{REMOVE}|{REMOVED}|fix\w*|replace|explain|document|clarify)\b"
_OF_TESTS = r"\b(?:tests?|e2e|ci|lint\w*)\b"

RULES = Rules(
    Rule(
        "deprecates",
        Weight.CERTAIN,
        "deprecate deprecates deprecating deprecated",
        rf"""(?:{LEAD}|& |\b(?:release|version|VERSION|breaking change|this|while|which|also) |\b(?:soft|start
        |begin)[ -])deprecat(?:e|es|ing)\b
        | (?:^|: |, |\band (?!replaced)|\bwe(?:'ve| have)? |\bhas )
        deprecated\b(?! {MANY}(?:{BE}|no longer|now
        |{REMOVED})\b)""",
        unless=[_GONE_ALREADY, _OF_TESTS],
    ),
    Rule(
        "is-deprecated",
        Weight.CERTAIN,
        "deprecated deprecating obsolete",
        rf"""\bCODE (?:\w+ )?is (?:now )?obsolete\b
        | (?:^|: )(?:(?:log|print|emit|show|add)\w* (?:an? )?)?warn\w* (?:when|if|on|about
        |for) {FEW}deprecated\b
        | \b{BE} soft-deprecated\b | \binstead of CODE, which is now deprecated\b
        | \b(?:becomes?|became) deprecated\b | \bin a deprecated state\b
        | \bconsidered obsolete\b | \bCODE \(deprecated\) (?:is|are)\b
        | \b(?:{BE}|being|will be|(?<!the )now|considered|remains?|(?:mark|marks|marked|marking|flag) {SOME}as
        |marked)(?: \w+ly| soft| considered)? deprecat(?:ed|(?<=as deprecat)ing)\b
        | \b{BE} {FEW}and (?:now )?deprecated\b
        | ^\S+ \(deprecated(?:\)$|, use)
        | \breplaces the {FEW}now.deprecated
        | \b(?:CODE|NAME|field|flag|option|api) deprecated(?:$|[,;:]| in favou?r)
        | {LEAD}mark\w* {SOME}deprecated$""",
        unless=[
            _GONE_ALREADY,
            r"^(?:\S+: )?(?:explain|document|clarify)",
            rf"(?:^|: ){REMOVE} {FEW}\(now deprecated\)",
            rf"(?:^|: ){REMOVE} (?:(?!\band\b).)*\b(?:as|since|because|which|that)\b",
            rf"^(?!.*\bwhich is now deprecated)(?:.*?){_OF_A_DEPENDENCY}",
        ],
    ),
    Rule(
        "deprecation-notice",
        Weight.CERTAIN,
        "deprecation",
        rf"""(?:^|: )deprecation(?: notice| warning)?(?: ?:| of\b| for\b)
        | \bannounc\w+ {FEW}deprecation\b | \b(?:marked|scheduled|slated|planned) for deprecation\b
        | \bon (?:a|the) deprecation path\b
        | {LEAD}(?:add\w*|emit\w*|log|print|show|start|begin) {FEW}deprecation (?:warnings?|notices?
        |messages?|notes?|process|of)\b
        | \b(?:CODE|NAME|api|flag|field) deprecation$""",
        unless=[_OF_TESTS, rf"\b(?:{REMOVE}|fix\w*) "],
    ),
    Rule(
        "will-be-removed",
        Weight.CERTAIN,
        """will ll going may might shall plan plans planning intend intends removal phased phasing sunset ends
        until""",
        rf"""\b(?:will|going to|may|might|shall) (?:\w+ )?be (?:{FEW}and |\w+ly )?(?:{REMOVED}|phased out)
        [ ](?:{SOME}(?:{LATER}|(?:in|with|after|from|by|starting) {FEW}(?:VERSION|v\d|20\d\d|\d+ (?:months
        |releases)))|in (?:the )?CODE)
        | \b(?:will|may) (?:stop working|go away) {SOME}(?:{LATER}|in (?:VERSION|v\d))
        | (?:\b(?:CODE|{SURFACE})|\band) will (?:(?:eventually|soon) )?(?:be (?:eventually |soon )?removed
        |go away)
        (?:$| soon| eventually| later)
        | \b(?:is|are) going (?:away|to be removed$) | \b(?:begin|start)\w* phasing out\b
        | \bplan(?:s|ning)? on (?:removing|dropping)\b
        | (?:^|\bbut:? )(?:version |release )?VERSION will (?:drop|remove)\b
        | \b(?:will|plan to) stop \w+ing {SOME}(?:in|after|from|on) {FEW}20\d\d
        | \bsupport {SOME}ends (?:with|in|after|on)\b
        | \b(?:is|are) being (?:phased out|sunset)
        | \b(?:will|plan to|intend to|'ll) (?:be )?(?:{REMOVE}|stop (?:serving|supporting|working|being)
        |no longer (?:be )?(?:support|serve|work)\w*) {MANY}(?:{LATER}|in {FEW}VERSION)
        | \b(?:{LATER}|(?:in|from|starting (?:with|in)) {FEW}VERSION,) {MANY}(?:will|plan to) (?:be )?
        (?:{REMOVE}|no longer|not be supported)\b
        | \b(?:scheduled|planned|slated|marked) for removal\b
        | \b(?:support|for now|still|kept) {SOME}will be (?:{REMOVED}|phased out)
        | \b(?:plan|intend)s? to {REMOVE}\b
        | \bsupport {SOME}will end\b
        | \b(?:superseded|replaced) {SOME}and will be removed
        | \b(?:continues? to work|remains? (?:available|supported)|supported) until {FEW}(?:VERSION|v\d)""",
        unless=[_OF_TESTS, _OF_A_DEPENDENCY],
    ),
    Rule(
        "to-be-removed",
        Weight.CERTAIN,
        "removed dropped deleted discontinued retired unserved",
        rf"""to be (?:{FEW}and |\w+ly )?{REMOVED} {SOME}(?:{LATER}
        |(?:in|with|after|by) {FEW}(?:VERSION|v\d|20\d\d))""",
        unless=[_OF_TESTS, _OF_A_DEPENDENCY],
    ),
    Rule(
        "calls-it-deprecated",
        Weight.LIKELY,
        "deprecated deprecation discouraged",
        r"""(?<!the )(?<=\w )deprecated(?:$|[,;:]| (?:and|but|in favou?r|as of|with|starting|from)\b)
        | \(deprecated\) | \b(?:enter|start|begin|announc)\w* (?:\w+ )?deprecation\b
        | \b(?:supersedes|replaces) the (?:now )?deprecated\b | \bis (?:now )?discouraged\b""",
        unless=[_GONE_ALREADY, _OF_A_DEPENDENCY, OF_TOOLING, _ONLY_MENTIONED],
    ),
    Rule(
        "going-away",
        Weight.LIKELY,
        "removed dropped discontinued retired end",
        rf"""\b(?:{SURFACE}|CODE|support|deprecated|legacy|old)\b.*\bwill (?:\w+ )?be (?:\w+ly )?(?:removed
        |dropped|discontinued|retired)(?:$|[,;]| (?:in|later|soon|next|with|by|at some)\b)
        | \b(?:kept|retained|remains?) {SOME}(?:one|two|a few) (?:more )?releases?\b
        | \b(?:announc\w+|upcoming) {FEW}(?:end of (?:support|life)|removal)\b""",
        unless=[_OF_TESTS, _OF_A_DEPENDENCY, r"\b(?:when|if|now|automatically|pods?|nodes?)\b"],
    ),
    Rule(
        "both-for-now",
        Weight.LIKELY,
        "both old",
        rf"""\b(?:both|old) {MANY}but {SOME}(?:VERSION|{LATER}) {FEW}will (?:only|not|no longer)\b""",
        anywhere=True,
    ),
    Rule(
        "last-release-with",
        Weight.CERTAIN,
        "last final",
        rf"""\b(?:is|be) the (?:last|final) {FEW}(?:release|version|series) {FEW}(?:with|to|that|which
        |supporting)\b""",
    ),
    Rule(
        "maintenance-mode",
        Weight.CERTAIN,
        "maintenance life",
        rf"""\b(?:move[sd]?|put|enters?|placed?) {SOME}(?:to|in|into) maintenance mode\b
        | \b(?:will reach|approaching|nearing) (?:its |their )?end.of.life""",
        unless=[r"\b(?:nodes?|hosts?|when|before|after)\b"],
    ),
    Rule(
        "will-change",
        Weight.LIKELY,
        "future next upcoming later will",
        rf"""\bwill (?:be )?(?:chang\w+|becom\w+ (?:required|mandatory|an error)|requir\w+|renamed|default
        |reject\w*|replaced|(?:en|dis)abled by default) {MANY}{LATER}
        | {LATER} {SOME}will (?:be )?(?:chang\w+|requir\w+|renamed|default|reject\w*)
        | \bdefault {SOME}will (?:be )?chang\w+ {SOME}in VERSION
        | ^(?:starting (?:with|in|from)|in|from) VERSION, {SOME}will (?:be|become) (?:required|mandatory)""",
        unless=[_OF_TESTS],
    ),
)
