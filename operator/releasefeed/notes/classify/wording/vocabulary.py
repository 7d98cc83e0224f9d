"""The word lists that rules are built from. Rules see sentences as `sentences.Sentence.words` gives them."""

from releasefeed.notes.patterns import either

# Where a clause's verb stands when it has no subject.
LEAD = r"(?:^|[:,;-] |\(| and )"
# Where the first verb of an entry stands.
START = r"(?:^|: )"
_ADVERB = either("now also finally completely officially fully permanently entirely all therefore both")
BE = rf"""(?:is|are|was|were|(?:has|have|had)(?: now| also| finally| therefore| all| both)? been|got|gets?
    |'s|'re)
    (?: {_ADVERB}){{0,2}}"""
# Up to so many words of the same clause.
FEW = r"(?:[^\s,;:]++ ){0,3}?"
SOME = r"(?:[^\s;:]++ ){0,7}?"
MANY = r"(?:\S++ ){0,16}?"
IDENTIFIER = r"(?:CODE|NAME)"

# What users configure, call or depend on.
SURFACE = either(
    r"""flags? options? fields? apis? crds? annotations? labels? metrics? parameters? params? arguments?
    args? settings? configs? configurations? values? variables? vars? env gates? features?
    (?:sub-?)?commands? endpoints? providers? plugins? resources? propert(?:y|ies) attributes? outputs?
    inputs? images? charts? ports? keys? roles? permissions? rbac integrations? modes? backends? drivers?
    add-?ons? alias(?:es)? templates? manifests? ability capabilit(?:y|ies) binar(?:y|ies) versions?
    types? kinds? controllers? webhooks? sidecars? functionality compatibility polic(?:y|ies) headers?
    alerts? dashboards? conditions? taints? tolerations? prefix(?:es)? suffix(?:es)? ciphers? protocols?
    architectures? platforms? possibility schemas? formats? receivers? exporters? scalers? sources?
    provisioners? processors? connectors? extensions? stanzas? knobs? toggles? switch selectors?
    namespaces? cli defaults?"""
)
# What only the project's own developers see.
INTERNAL = either(
    r"""tests? testing testdata e2e ci lint\w* docs? documentation readme typos? comments? todos?
    makefiles? github_actions? gh_actions? workflows? dependabot owners codeowners reviewers? approvers?
    maintainers? examples? samples? unused unnecessary unneeded useless redundant duplicated? duplicates
    dead_code dependenc(?:y|ies) deps? imports? vendor\w* go\.mod
    log(?:ging)?_(?:lines?|messages?|statements?|spam|entr\w+|noise) logs spam\w* noisy workarounds?
    hacks? helpers? internals? internally refactor\w* scripts? tilt\w* stale leftovers? extraneous
    superfluous spurious hard-?coded extra incorrect wrong erroneous trailing
    (?:alpha|beta|experimental)_(?:labels?|tags?|status) funcs? functions? methods? structs? packages? pkg
    librar(?:y|ies) linters? prow website changelog release_notes badges? links? whitespace mocks? flak\w+
    coverage tooling devcontainer book proposals? guides? tutorials? quick_?start benchmarks?"""
)
# The work round the product. A sentence about it is about nothing that users run.
TOOLING = either(
    r"""tests? testing testdata e2e ci \w*lint\w* docs? documentation readme typos? makefiles?
    github_actions? dependabot (?<!for_)examples? samples tilt\w* prow travis\w* circleci kustomization
    buttons? tooltips? markdown\w* website branch(?:es)?(?!_field) funcs? helpers? structs? refactor\w*
    internally pkg unused
    internal_(?:\w+_)?(?:code|packages?|functions?|types?|apis?|variables?) quick_?start"""
)
# A removal of one of these is a relief, not a break.
BURDEN = either(
    r"""need requirements? restrictions? limitations? limits? bounds constraints? validations? checks?
    warnings? errors? locks? retr(?:y|ies) calls? delays? sleep wait\w* race panics? overhead reliance usages?
    uses? using references? mentions? finalizers? logic assumptions? code pointers?"""
)
# What "no longer" is followed by in a bug fix.
FAULT = either(
    r"""panic\w* crash\w* fail\w* errors? erroring logs? logged logging leak\w* hang\w* block\w* requires?
    required needs? needed necessary ha(?:ve|s)_to causes? caused stuck gets?_stuck deadlock\w* races?
    loops? spams? throws? incorrectly erroneously wrongly mistakenly accidentally unnecessarily silently
    randomly repeatedly constantly spurious\w* unexpectedly times?_out breaks? loses? lost drops? dropped
    skips? skipped results? leads? leaves? warns? prints? attempts? tries try waits? triggers? triggered
    rejects? rejected prevents? depends? rel(?:y|ies) experimental alpha beta mandatory limited restricted
    considered marked stalls? freezes? flaps? complains? returns?_(?:an?_)?errors?
    reports?_(?:an?_)?(?:errors?|false|incorrect) overwrit\w+ duplicat\w+ printed reported
    possible_to_(?:leak|lose|crash) \w+_(?:twice|forever|indefinitely) exists?_in"""
)
LATER = r"""(?:(?:a|an|the|some) (?:\w+ )?(?:future|later|upcoming|next|subsequent|coming)\b
|future (?:releases?|versions?)|next (?:major|minor|release|version)|eventually|soon\b)"""
REMOVED = either("removed dropped deleted discontinued retired eliminated withdrawn unserved")
REMOVE = either("remov(?:e|es|ed|ing) drop(?:s|ped|ping)? discontinu(?:e|es|ed) retir(?:e|es|ed)")
CHANGE = either(
    r"""chang(?:e|es|ed|ing) switch(?:es|ed|ing)? updat(?:e|es|ed) increas(?:e|es|ed) decreas(?:e|es|ed)
    reduc(?:e|es|ed) lower(?:s|ed)? rais(?:e|es|ed) bump(?:s|ed)? flip(?:s|ped)? adjust(?:s|ed)?
    revert(?:s|ed)? mov(?:e|es|ed) modif(?:y|ies|ied) upgrad(?:e|es|ed)"""
)

USER = r"(?:you|users?|operators|administrators|admins|customers|consumers|people|those|anyone|everyone|they)"
# Verbs that tell a user to act.
ACT = either(
    """use set update upgrade migrate switch change replace rename remove delete add apply re-?apply run
    re-?run enable disable configure reconfigure ensure make_sure be_sure edit move specify install
    reinstall uninstall create re-?create restart back_?up pass provide adjust review verify check convert
    patch annotate label grant pin modify rewrite redeploy deploy drain scale stop rotate regenerate
    define include unset downgrade adapt follow revert opt prepare point export import copy download
    restore allow consider take roll keep tear_down"""
)
UPGRADING = r"(?:upgrad(?:e|es|ing)|updating|migrating)"
TOOL = either(
    r"""kubectl helm kustomize docker curl terraform tofu flux argocd kops oc az aws gcloud sed git cmctl
    velero [a-z]{2,20}(?:ctl|adm)"""
)

# Sentences that most rules pass over: about tooling, about a later release, or offering something new.
OF_TOOLING = rf"^(?:(?!\b(?:see|refer|read|per|check)\b).)*?\b{TOOLING}\b"
OF_A_BURDEN = r"^(?:the )?(?:validation|restriction|limitation)s? (?:of|on)\b"
NOT_YET = rf"\bwill (?:\w+ ){{0,2}}(?:in|from|with|as of|starting) {LATER} | \b(?:in|from) {LATER}"
_ADDS = either("add(?:s|ed|ing)? introduc(?:e|es|ed|ing) new expose[sd]? implement(?:s|ed)? provide[sd]?")
OFFER = rf"""^(?:[^:]{{1,40}}: ){{0,3}}{_ADDS}\b
| \bcan now\b | \bconfigurable\b | \boptionally\b"""
FROM_NOW = r"(?:now|from now on|(?:from|in|as of|starting (?:with|from|in)) this (?:release|version))"
