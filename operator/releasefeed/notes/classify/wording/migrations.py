"""Rules for what users are told to do.

Only a CERTAIN rule makes a migration of a deprecation, whose advice can usually wait. A HINT counts only in a
breaking change, a warning box or an upgrade section.
"""

from releasefeed.notes.classify.rules import Rule, Rules, Weight
from releasefeed.notes.classify.wording.vocabulary import ACT, FEW, LATER, MANY, SOME, UPGRADING, USER
from releasefeed.notes.patterns import Pattern

_MUST = r"""(?:must|(?:will |may |might |now |also )*(?:needs?|ha(?:ve|s)) to|should
    |(?:is|are) (?:\w+ly |\w+ever )?(?:required|expected|advised|encouraged|recommended|urged) to)"""
_PLEASE = r"(?:(?:please|just|simply|instead|first|then|also|manually|explicitly|either|kindly),? )*"
_AROUND_UPGRADE = rf"""(?:before|after|prior to|when|while|during|once|as part of) (?:you |the |an? |this )?
    (?:\w+ing the )?{UPGRADING}(?! (?:them|it|its|their|an?|each)\b)"""
_NOTHING_TO_DO = r"""\bno (?:\w+ ){0,2}(?:action|changes?|migration|steps?|intervention) (?:is |are )?
    (?:required|needed|necessary)
    | \b(?:not|n't|no longer) (?:need|have|required) to\b"""
_FOR_INFORMATION = r"""\b(?:try|feedback|report|file an issue|let us know|reach out|join|contribut\w+
    |troubleshoot\w*|adopters?|survey|hesitate)\b"""
_EXCUSED = rf"{_NOTHING_TO_DO} | {_FOR_INFORMATION}"
_FOR_MORE = r"^for (?:more|example|details|further|instance|additional)"
_DO = rf"(?!check|consider|take|follow|keep|verify|review|allow|download)(?:{ACT}|re-\w+)"
# How to get something new is no migration.
_TO_OPT_IN = r"""\bto (?:use|enable|try|install|get started|opt.in|take advantage|benefit)\b(?<!need to use)
    (?<!have to use) | \bif you (?:want|wish|would like)\b | \b(?:this|the new) feature\b"""
_KEEP = r"(?:keep|preserve|retain|restore|maintain|revert(?: back)? to)"
_OLD = r"(?:old|previous|legacy|original|prior|former)"
_GUIDE = r"""(?:upgrad\w+|migrat\w+) (?:guides?|guidance|notes|instructions|docs|documentation|steps
    |procedure|section)"""

RULES = Rules(
    Rule(
        "around-the-upgrade",
        Weight.CERTAIN,
        "upgrade upgrading upgraded updating migrating installing",
        rf"""(?:\b(?:{_MUST}|please|make sure|be sure|necessary to|advise|recommend\w*|requires? manual\w*)
        |(?:^|[:,] ){_PLEASE}(?!check|run|verify){ACT}(?= .*\b(?:before|prior to) (?:upgrading|you upgrade
        |installing)))\b.*\b(?:{_AROUND_UPGRADE}|before installing)
        | \b(?:do not|don't|skip) .*\bupgrade directly\b
        | ^(?:run|restart|re-?apply|re-?create) .*\bafter (?:the upgrade|upgrading|you upgrade)$
        | \b(?:do not|don't) upgrade {MANY}(?:without|until|before|unless)\b
        | ^to (?:\w+ly )?upgrade\b.*\bbefore upgrading
        | (?:^|[:,] |must |please )upgrade to {FEW}VERSION {FEW}first\b
        | \b{_AROUND_UPGRADE}\b.*(?:\b(?:(?:{USER}|it) {_MUST}|must|please|make sure)|, {_PLEASE}{ACT})\b
        | \b{USER} {SOME}upgrading {MANY}{_MUST}\b
        | \bif you(?: are|'re) upgrading\b.*(?:\b{_MUST}|, {_PLEASE}{ACT})\b""",
        unless=[_EXCUSED, r"^(?:[^:]{1,40}: )*(?:fix|ensure|add)\w* (?!you)"],
        anywhere=True,
    ),
    Rule(
        "how-to-migrate",
        Weight.CERTAIN,
        "migrate migration upgrade",
        rf"""(?:^|: )(?:in order )?to (?:migrate|upgrade|(?:trigger|start|perform|complete|finish) (?:the
        |this) (?:migration|upgrade))\b[^,]*+, {_PLEASE}(?:{ACT}|see|read|{USER} {_MUST})\b""",
        unless=[_EXCUSED],
        anywhere=True,
    ),
    Rule(
        "read-the-guide",
        Weight.LIKELY,
        "upgrade upgrading migration migrating",
        rf"""\b(?:please (?:read|see|follow|review|consult|refer to)|follow|(?:must|should) (?:read|follow
        |review)) {SOME}{_GUIDE}
        | ^{_GUIDE} (?:for|from) {FEW}(?:CODE|VERSION)""",
        anywhere=True,
    ),
    Rule(
        "users-must",
        Weight.LIKELY,
        """must need needs have should required needed requires expected advised encouraged recommended urged
        recommend advise encourage urge sure your please remember forget""",
        rf"""\b{USER}(?:'ll)? (?:(?:who|that|which|\w+ing|with|of|on) {MANY})?{_MUST}
        [ ](?:\w+ly |now |first |also |instead )?(?:update|upgrade|migrate|switch|change|replace|rename
        |remove|delete|re-?\w+|move|adjust|uninstall|convert|manually|modify|apply|grant|rotate|review
        |back up)\b
        | \b(?:(?:existing|your|custom) {SOME}|(?:crds?|polic(?:y|ies)|roles?|rbac(?: rules)?) ){_MUST} be
        [ ](?:\w+ly )?(?:updated|migrated|changed|recreated|removed|deleted|renamed|adjusted|converted
        |re-?applied)
        | \b{_MUST} be (?:\w+ed (?:manually|separately)|manually \w+ed|re-?created
        |added to (?:the|your) (?:\w*role|NAME))
        | \b(?:will|may) (?:also )?(?:need|have) to be (?:updated|migrated|changed|recreated|adjusted|modified
        |reconfigured|renamed)
        | \b(?:{UPGRADING}|this (?:release|version|change)) requires {FEW}(?:manual|migration)
        | \bmanual (?:\w+ )?(?:steps?|actions?|intervention|migration) (?:is|are|will be) (?:required|needed)
        | \b(?:scripts|tools|tooling|automation|dashboards|clients) {MANY}will (?:need|have) to (?:change
        |adapt)
        | \bexisting \w+s (?:must|(?:will )?(?:need|have) to) {ACT}\b
        | \b(?:add|grant|update) (?:it |them |this )?(?:to |in )?your (?:\w+ )?(?:polic|role|rbac|dashboards
        |alerts|manifests|config)
        | (?:^|: |please )(?:(?:make|be) sure (?:you|that you|your|all your)\b|(?:(?:make|be) sure|remember
        |(?:don't|do not) forget) to (?:{ACT}|re-\w+)\b)
        | \bwe (?:\w+ly )?(?:recommend|advise|encourage|urge) {SOME}(?:migrat|switch|mov)(?:e|ing)? (?:to
        |away)\b
        | \bplease (?:update|migrate|switch|upgrade|re-?apply|re-?create|rename|remove|replace|adjust)\b""",
        unless=[_EXCUSED],
        anywhere=True,
    ),
    Rule(
        "if-you-rely",
        Weight.LIKELY,
        "you your",
        rf"""\bif (?:you(?:'re| are| were| have)?(?: been)?(?: \w+ly| still)? (?:us(?:e|ed|ing)
        |rel(?:y|ied|ying)|depend\w*|set|have|had|run\w*|watching)|your)\b.*(?:\b(?:you(?:'ll)? {_MUST}
        |please|(?:make|be) sure|must be updated)|, {_PLEASE}(?:update|switch|migrate|change|replace|rename
        |remove|move|add|grant))
        \b""",
        unless=[_EXCUSED],
        anywhere=True,
    ),
    Rule(
        "prepare-for-it",
        Weight.LIKELY,
        "before prior after updating your you migrated override crds",
        rf"""^(?:before you update|prior to upgrading|before upgrading), (?:{_PLEASE}{ACT}|{SOME}should)\b
        | ^to avoid [^,]++, {_PLEASE}{ACT}\b.*\b(?:before|after) (?:the upgrade|upgrading)
        | \b(?:this|which) (?:will )?requires? (?:updating|re-?applying|re-?creating) {FEW}(?:crds?|your)\b
        | ^ensure (?:that )?(?:you|your)\b | ^(?:the )?crds can be (?:updated|upgraded) (?:with|using|by)\b
        | \byou(?:'ll| will| may| might) want to (?:update|change|migrate|switch|remove)\b
        | ^if you (?:manage|maintain|pin|override|are (?:managing|pinning|overriding))\b[^,]*+, {_PLEASE}
        (?:{ACT}|bump)\b
        | \bcreated (?:before|with|prior to) {SOME}{_MUST} be (?:migrated|updated|re-?created)
        | \b{USER} (?:who|that) {SOME}will (?:need|have) to {ACT}\b""",
        unless=[_EXCUSED],
        anywhere=True,
    ),
    Rule(
        "keep-the-old-behavior",
        Weight.LIKELY,
        "keep preserve retain restore maintain revert opt behavior behaviour back",
        rf"""\bto {_KEEP} {FEW}(?:{_OLD}|existing|current)\b.*\b{ACT}\b
        | \b{ACT}\w* .*\bto {_KEEP} {FEW}{_OLD} (?:behaviou?r|functionality|default)
        | \b(?:{_OLD} behaviou?r can be (?:restored|retained|kept|(?:re-?)?enabled)|can be changed back)\b
        | \b(?:prefer|want|need)s? the {_OLD} behaviou?r\b.*\b{ACT}\b
        | \bto opt[- ]out (?:of|from) (?:this|the new) (?:behaviou?r|change)""",
        unless=[r"^(?:[^:]{1,40}: )*(?:fix|add)\w* "],
        anywhere=True,
    ),
    Rule(
        "told-to-act",
        Weight.LIKELY,
        "must need needs should required require requires necessary asked advised please you your upgrading",
        rf"""\b{USER}(?:'ll)? (?:(?:who|that|which|\w+ing|with|of|on) {MANY})?(?:{_MUST}|are asked to)
        [ ](?:\w+ly |now |first |also |instead )?{_DO}\b
        | \bplease (?:\w+ly |instead )?{_DO}\b
        | \bit(?: is|'s| will be| may be) (?:\w+ )?(?:necessary|required) to {_DO}\b
        | \b{UPGRADING} {SOME}requires (?:\w+ing|you|that)\b
        | \b{UPGRADING} (?:can be|is) done by\b | \brequires? (?:users|you) to (?:\w+ly )?{_DO}\b
        | \bit is expected that you {_DO}\b
        | \b(?:should|must) be (?:updated|migrated|changed|replaced) to\b
        | \b(?:should|must) now (?:be \w+ed|{_DO})\b | \bto make your {FEW}compatible\b
        | \b(?:needs|requires) {SOME}to be (?:updated|upgraded|re-?applied|re-?created|migrated)\b
        | \b(?:that|which|who) (?:sets?|uses?|rel(?:y|ies)) {SOME}{_MUST} {_DO}\b
        | ^if you (?:\w+ly )?(?:use|are using|were|rely|relied|depend|have)\b[^,]*+, {_PLEASE}{_DO}\b
        | ^{_DO}\b.*\b(?:when|before|after) you upgrade\b""",
        unless=[_EXCUSED, _FOR_MORE, _TO_OPT_IN],
        anywhere=True,
    ),
    Rule(
        "instruction",
        Weight.HINT,
        """please must need needs have has should sure required recommend recommended advise advised
        encourage encouraged expected urged suggest advisable necessary needed can requires require
        manually""",
        rf"""\bplease (?:\w+ly |instead )?{ACT}\b
        | \b(?:{USER}(?:'ll)? {MANY}{_MUST}|(?<!to )(?:make|be) sure|{_MUST} be (?:\w+ly )?(?:\w+ed|set|done
        |run))\b
        | \bwe (?:\w+ly )?(?:recommend|advise|encourage|suggest)\b | ^recommend \w+ing\b
        | \bit is (?:advisable|required) that\b
        | \b(?:it is|it's) (?:\w+ly )?(?:recommended|advised|necessary) to\b
        | \b{USER} (?:\w+ing {SOME})?can (?:now |still )?{ACT}\b
        | \bnow requires? {SOME}to be\b
        | \bmust (?!not\b|now\b)
        | \b(?:rbac|permissions?) {SOME}(?:is|are) (?:now )?(?:required|needed)
        | ^if you\b.*\bplease\b
        | \b(?:change|action|update)s? {SOME}may be (?:needed|required)
        | \brequires? {FEW}manual
        | \b(?:by|and) manually\b
        | \bshould not be {FEW}\w+ed\b
        | \bis required to be\b""",
        unless=[_EXCUSED, _FOR_MORE],
        anywhere=True,
    ),
    Rule(
        "needs-updating",
        Weight.HINT,
        "updating adjusting rewritten remember replace",
        rf"""\b(?:needs?|requires?) (?:updating|adjusting)\b | \b{_MUST} be rewritten\b | ^remember to\b
        | , replace (?:it|them) with\b""",
        unless=[_EXCUSED],
        anywhere=True,
    ),
    Rule(
        "use-instead",
        Weight.HINT,
        "instead",
        rf"""(?:^|[;:,(\u2013\u2014] ?|\s--?\s|\bcan ){_PLEASE}(?:use|set|switch to|watch|call
        |specify) {MANY}instead\b(?! of)
        | ^use {FEW}CODE {FEW}instead\b""",
        unless=[_EXCUSED],
        anywhere=True,
    ),
    Rule(
        "in-that-case",
        Weight.HINT,
        "if to for case when",
        rf"""^(?:if|to|in order to|for|in case|when)\b.*(?:, {_PLEASE}(?:{ACT}|start|continue using|stay on)\b
        |\b(?:you|they) (?:still )?can\b)""",
        unless=[_EXCUSED, _FOR_MORE],
        anywhere=True,
    ),
    Rule(
        "what-to-do-now",
        Weight.HINT,
        "to need needs should use can",
        rf"""^to (?:\S++ ){{1,8}}?(?:set|use|pass|add|run|specify) (?:the )?CODE
        | [,;] {_PLEASE}(?:switch|migrate|move) to\b | ; {_PLEASE}{_DO}\b
        | \bnow (?:needs?|ha(?:ve|s)) to\b | \bworkaround is to\b | , to (?:convert|migrate) to\b
        | \b(?:needs?|ha(?:ve|s)) to (?:be \w+ed|{_DO})\b | \bshould (?:now |instead )?{_DO}\b
        | \b{USER} {MANY}can (?:either |instead |also )?{_DO}\b""",
        unless=[_EXCUSED, _FOR_MORE],
        anywhere=True,
    ),
    Rule(
        "see-the-guide",
        Weight.HINT,
        "upgrade upgrading migration migrating migrate",
        rf"""\b(?:see|read|follow|refer|consult|check)\b.*\b(?:{_GUIDE}|how to (?:migrate|upgrade|update))
        | \bhow to migrate\b.*\bsee\b | \binstructions to (?:migrate|upgrade)\b""",
        anywhere=True,
    ),
)

# Sentences after an entry's first, where an imperative is addressed to the reader and is not a commit title.
IMPERATIVE = Pattern(
    rf"""(?:[^:,]{{1,40}}: |action )?(?:(?:if|for|once|when|after|before|in
    |on)\b[^,]*+, |in (?:\w+ ){{0,3}}CODE )?{_PLEASE}{ACT}\b(?!:| note\b)"""
)
STEP = Pattern(
    rf"""{IMPERATIVE.source}
    | (?:[^:]{{1,40}}: )?(?:test|wait|make|put|mark|confirm|save|find|list|get|open|start|you)\b"""
)
ABOUT_UPGRADING = Pattern(r"\b(?:[Uu]pgrad|[Mm]igrat)\w+")
OPTIONAL = Pattern(
    rf"""\b(?:optional(?:ly)?|recommend\w*|advis\w+|encourag\w+|suggest\w*|consider|if (?:needed|desired
    |you (?:want|wish|prefer|would like))|(?:you|users|they) (?:still )?(?:can|may)(?! need| have)
    |to (?:trigger|enable|try|opt in|take advantage)|one (?:minor )?(?:release|version) at a time)\b
    | \b(?:before|in) {LATER}"""
)
OBLIGATORY = Pattern(r"\b(?:must|(?:needs?|ha(?:ve|s)) to|required|requires|cannot|make sure|be sure)\b")
AFTER = Pattern(
    rf"""\b(?:after|once|following) (?:you(?:'ve| have)? |the |an? |this )?(?:\S+ ){{0,2}}?(?:{UPGRADING}
    |upgraded|rolling.update)
    | \bpost.upgrade"""
)
BEFORE = Pattern(rf"\b(?:before|prior to|until) (?:\S+ ){{0,3}}?{UPGRADING} | \bpre.upgrade")
