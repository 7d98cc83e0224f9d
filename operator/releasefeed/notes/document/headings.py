"""What a section's title says about the entries under it."""

import re
from enum import IntEnum, auto
from functools import lru_cache


class Role(IntEnum):
    BREAKING = auto()
    # Breaking changes and deprecations together.
    MIXED = auto()
    REMOVED = auto()
    DEPRECATED = auto()
    # Breaks announced for a later release.
    UPCOMING = auto()
    UPGRADE = auto()
    NOTICE = auto()
    CHANGED = auto()
    FEATURE = auto()
    FIX = auto()
    SECURITY = auto()
    DEPENDENCIES = auto()
    DOCUMENTATION = auto()
    # Tests, CI and the like, which no user sees.
    INTERNAL = auto()
    # Builds and refactoring, which users rarely see.
    HOUSEKEEPING = auto()
    KNOWN_ISSUES = auto()
    # Downloads, credits and statistics: no changes at all.
    FURNITURE = auto()
    GENERAL = auto()


WARNING_SIGNS = ("⚠", ":warning:", "❗", "‼", "🚨", ":exclamation:", ":rotating_light:")
BREAKING_SIGNS = ("💥", ":boom:", "🛑")
# Under these, an entry is a finding whatever it says.
FLAGGING = frozenset({Role.BREAKING, Role.MIXED, Role.REMOVED, Role.DEPRECATED, Role.UPCOMING})

_CHANGES = r"(?:changes?|notes?|notices?|warnings?|updates?|items|information|announcements?|considerations)"
_BREAKING = (
    r"(?:breaking|(?:backwards? )?incompatib\w+|(?:non|not) backwards? compatible"
    r"|behaviou?r(?:al)?(?= changes?)|(?:backwards? )?compatibility break\w*|bc breaks?"
    r"|disruptive(?= changes))"
)
_REMOVED = r"(?:removed|removals?|dropped|deleted|deletions|discontinued|retired)"
_DEPRECATED = r"(?:deprecat(?:ed|ions?|es?))"
_THINGS = (
    rf"(?:features?|apis?|flags|fields|metrics|options|functionality|support|resources|versions|{_CHANGES})"
)
_KINDS_OF_THINGS = (
    rf"(?:(?:deprecated|cli|helm|chart|config|configuration|crd|api) ){{0,2}}(?:{_THINGS}|values|settings"
    rf"|parameters|annotations)(?: and (?:{_THINGS}|values))?"
)
_SUBJECT = r"(?:\w+ ){0,3}"
_LATER = r"(?:upcoming|future|planned|pending|scheduled|next release)"
_FEATURE = (
    r"(?:features?|added|adds?|additions?|new|enhancements?|improvements?|improved|feat|performance|perf)"
)
_FIX = r"(?:bugs?|fix|fixes|fixed|bugfix(?:es)?|regressions?|hotfix(?:es)?|resolved issues|patches)"
_INTERNAL = (
    r"(?:tests?|testing|failing tests?|e2e|ci|cd|continuous integration|tooling|styles?|dev ?tools"
    r"|proposals?|design|tilt|hack|makefile|lint|gha|integration tests|(?:[a-z]+ )?meetings?)"
)
_HOUSEKEEPING = (
    r"(?:builds?|build system|internal|(?:code )?refactor\w*|under the hood|development|housekeeping)"
)
_LIST = r"(?: (?:and |or )?\w+){0,3}"

# The first pattern that matches a whole title, lowered and without punctuation, gives its role.
_ROLES = (
    (
        Role.GENERAL,
        rf"(?=.*no){_SUBJECT}(?:non|no|not) ?breaking(?: \w+){{0,5}}|backwards? compatible {_CHANGES}",
    ),
    (
        Role.UPCOMING,
        rf"{_SUBJECT}{_LATER} {_SUBJECT}(?:{_BREAKING}|{_REMOVED}|{_DEPRECATED}|changes)(?: \w+){{0,5}}",
    ),
    (
        Role.UPCOMING,
        rf"{_BREAKING} changes (?:\w+ ){{0,3}}(?:{_LATER}|next)(?: \w+){{0,3}}|(?:soon )?to be removed"
        rf"|removals {_SUBJECT}{_LATER}(?: \w+){{0,3}}",
    ),
    (
        Role.MIXED,
        rf"(?=.*deprecat)(?:{_SUBJECT}{_DEPRECATED}(?: {_THINGS})?(?: and| or)? (?:{_REMOVED}"
        rf"|{_BREAKING})(?: {_THINGS}){{0,2}}|{_SUBJECT}(?:{_REMOVED}|{_BREAKING})(?: {_THINGS})?"
        rf"(?: and| or)? {_DEPRECATED}(?: {_THINGS}){{0,2}}|{_SUBJECT}changes (?:and )?{_DEPRECATED}"
        rf"|deprecations and {_SUBJECT}changes)",
    ),
    (
        Role.BREAKING,
        rf"{_SUBJECT}{_BREAKING}(?: \w+){{0,2}} changes(?: \w+){{0,9}}|(?:important |potential(?:ly)? "
        rf"|possibl[ey] |major |other |api )?{_BREAKING}(?: api)?(?: (?:{_CHANGES}(?: s)?|features"
        r"|(?:bug )?fixes))?|(?:added|changed|changes|features|fixed|fixes|removed) breaking"
        rf"|urgent(?: upgrade)? {_CHANGES}(?: \w+){{0,10}}|(?:user )?actions? (?:required"
        rf"|needed)(?: \w+){{0,3}}(?:(?: v?\d+| x)+)?|(?=.*breaking){_SUBJECT}(?<!circuit )breaking"
        rf"(?: \w+){{0,4}} (?:{_CHANGES}|issues)|(?:\w+ ){{1,2}}(?:changes|chart|api) breaking"
        r"|breakingchanges?|braking changes?|(?:api|bc) break|urgent|(?:major"
        r"|important) breaking change(?: \w+){0,4}|(?:manual |operator |immediate |upgrade "
        r"|changes with )?(?:actions?|intervention) (?:required|needed)(?: (?:before|after|when|for"
        r"|on)(?: \w+){1,8})?|compatibility changes?|required actions?|action items"
        r"|attention required|breaks|breakages?|(?:things|what) (?:that )?breaks?|upgrade warnings?"
        r"|semver major (?:changes|commits)|default changes|changes (?:in|to"
        r"|of) (?:default )?behaviou?r|changed (?:behaviou?r|defaults)|changes (?:that )?(?:may "
        r"|might )?(?:requir\w+|need|break\w*)(?: \w+){0,4}",
    ),
    (
        Role.REMOVED,
        rf"(?:api |feature )?{_REMOVED}(?: {_THINGS}){{0,2}}(?: in this release)?|end of support"
        rf"|{_REMOVED} {_KINDS_OF_THINGS}|no longer supported",
    ),
    (
        Role.DEPRECATED,
        rf"(?:new |newly |api |feature )?{_DEPRECATED}(?: {_THINGS}){{0,2}}(?: s| in this release)?"
        rf"|{_DEPRECATED} {_KINDS_OF_THINGS}|{_THINGS} deprecated|notices? of deprecation"
        rf"|sunset notices?|{_SUBJECT}deprecations(?: in \w+(?: \w+){{0,3}})?|{_SUBJECT}deprecation s",
    ),
    (
        Role.DEPENDENCIES,
        rf"{_SUBJECT}(?:dependenc(?:y|ies)|deps)(?: (?:changes|updates?|upgrades?|bumps?|main|go|module))*",
    ),
    (
        Role.UPGRADE,
        r"(?:important |installation and |install and |pre |post |manual |general "
        rf"|required )?(?:upgrad(?:e|es|ing)|migrat(?:e|ions?|ing)|updating)(?: (?:and \w+|{_CHANGES}"
        r"|guides?|guidance|steps?|instructions?|process|procedure|path|checklist|actions?"
        r"|requirements|required|tasks|impact|recommendations)){0,2}(?: for (?:\w+ ){1,2}users)?"
        r"(?: (?:from|to|for) (?:\w+ ){0,2}(?:v?\d+|previous|older|earlier)(?: \w+){0,8})?"
        r"|upgrad(?:e|ing) (?:the |your )?(?:driver|operator|chart|controller|clusters?|crds|provider)"
        r"|installing and upgrading|(?:\w+ ){1,5}(?:upgrad(?:e|ing)|migration) (?:notes|guides?"
        r"|considerations|instructions)|(?:how|steps) to (?:upgrade|migrate|update)(?: \w+){0,6}"
        r"|update (?:instructions|notes|steps|considerations)|(?:update|upgrade) note(?: \d+)?"
        r"|manual (?:steps|actions)|(?:important )?(?:read |notes |steps "
        r"|things to (?:know|do) )?(?:before|after|when) (?:you |the )?upgrad\w+(?: \w+){0,5}"
        rf"|(?:important )?notes? (?:for|on|about) {_SUBJECT}upgrad\w+(?: \w+){{0,8}}"
        r"|what (?:do )?(?:you|i) (?:need to|must|should) do",
    ),
    (Role.KNOWN_ISSUES, rf"{_SUBJECT}known (?:issues?|problems|bugs|limitations){_LIST}|limitations"),
    (
        Role.NOTICE,
        r"(?:important|attention|warning|caution|notice|heads up|please read"
        rf"|read this)(?: {_CHANGES})?|(?:backwards? )?compatibility {_CHANGES}",
    ),
    (
        Role.SECURITY,
        rf"security(?: (?:and )?(?:{_FIX}|{_CHANGES}|advisor\w+|issues))*|vulnerabilit\w+{_LIST}"
        r"|cves?(?: \w+)?",
    ),
    (
        Role.FIX,
        rf"(?:(?:other|minor|notable|major|critical|important) )?{_FIX}{_LIST}|{_SUBJECT}(?:bug ?)?fixes",
    ),
    (
        Role.FEATURE,
        rf"(?:(?:new|other|major|minor|notable|key) )?{_FEATURE}(?: (?:and )?(?:{_FEATURE}|{_FIX}"
        rf"|{_THINGS})){{0,3}}",
    ),
    (Role.DOCUMENTATION, rf"(?:docs?|documentation)(?: (?:and \w+|{_CHANGES}|{_FEATURE}))?"),
    (Role.INTERNAL, rf"{_INTERNAL}(?: (?:and )?(?:{_INTERNAL}|{_CHANGES}|{_FEATURE}|infrastructure))*"),
    (
        Role.HOUSEKEEPING,
        rf"(?:{_INTERNAL} (?:and )?)?{_HOUSEKEEPING}(?: (?:and )?(?:{_INTERNAL}|{_CHANGES}|{_FEATURE}))*",
    ),
    (
        Role.FURNITURE,
        rf"{_SUBJECT}(?:contributors?|committers|acknowledge?ments?|credits|checksums|thanks|thank you)"
        r"|downloads?(?: for \w+(?: \w+){0,5})?|(?:container|docker) (?:images?|manifests)|assets"
        r"|artifacts|(?:client|server|node) binaries|source code|help wanted|community|stats"
        r"|statistics|sponsors|install(?:ation|ing)?(?: instructions)?|getting started|quick ?start"
        r"|(?:table of )?contents",
    ),
    (
        Role.CHANGED,
        r"changed(?: metrics| flags| options)?|(?:api|config|configuration|cli|helm|chart|crd"
        r"|metrics?) changes?",
    ),
    (
        Role.GENERAL,
        r"(?:(?:all|other|full|major|minor|notable|significant|general|main|key|detailed|misc"
        rf"|additional) )?(?:{_CHANGES}|change ?log|highlights?|themes|release notes|summary|overview"
        r"|details|commits|updated)(?: (?:by kind|of note|since(?: \w+){1,8}|in this release))?"
        r"|others?(?: cleanup(?: or flake)?)?|misc|miscellaneous(?: chores| tasks)?|chores?|cleanups?"
        r"|maintenance|uncategori[sz]ed|revert(?:s|ed)?|what ?s (?:changed|new)|merged pull requests",
    ),
)
_TITLE = re.compile("|".join(f"(?:{source})()" for _, source in _ROLES))
_NOISE = re.compile(r":[a-z0-9_+-]{2,40}:(?!\w)|\{#[^{}]*+\}|^\d{1,2}[.)]\s|\(\d+(?: changes?)?\)")
_WORD = re.compile(r"[a-z0-9]+")
_COUNT = re.compile(r"\d+ ")
_DEVELOPERS = re.compile(
    r"\b(?:for (?:\w+ ){0,2}(?:developers|implementers|implementors|plugin authors|importers|contributors)"
    r"|(?:changes|notes) for (?:providers|clients)|go (?:api|library|packages?)"
    r"|library (?:users|consumers)|(?:using|importing|consumers of) (?:\w+ ){0,3}go (?:types|modules?"
    r"|code)|(?:plugin|provider) develop\w+|developer(?: facing)? (?:breaking )?changes)\b|^developers$"
)
_CREDITS = re.compile(r"(?i)thank|contributor|committer|credit|acknowledg|sponsor|download|checksum")
_PART = re.compile(
    r"(?:impact|actions?|detection|who is (?:affected|impacted)|am i affected"
    r"|(?:affected|impacted)(?: \w+)?|before|after|examples?|why|reason|rationale|background|context"
    r"|motivation|details|description|summary|what changed|solution|workaround|remediation|mitigation"
    r"|resolution|old|new|previous(?:ly)?|now|from|to|usage|notes?|references?"
    r"|actions? (?:required|needed)|required actions?)(?: behaviou?r| configuration)?"
)
_LONGEST_TITLE = 120


def role_of(title: str) -> Role | None:
    """None for a title that names a component or one change."""
    return _role_of(title) if len(title) <= _LONGEST_TITLE else None


def guide_role(title: str) -> Role:
    """A guide titled as a list of breaking changes flags all that it describes."""
    return Role.BREAKING if "breaking change" in _plain(title[:300]) else Role.UPGRADE


def is_for_developers(title: str) -> bool:
    return _is_for_developers(title[:_LONGEST_TITLE])


def is_credits(title: str) -> bool:
    return bool(_CREDITS.search(title))


def is_part(title: str) -> bool:
    """True for a title that belongs to the change described above it, such as "Migration" or "Impact"."""
    return role_of(title) is Role.UPGRADE or bool(_PART.fullmatch(_plain(title[:_LONGEST_TITLE])))


@lru_cache(maxsize=512)
def _is_for_developers(title: str) -> bool:
    return bool(_DEVELOPERS.search(_plain(title)))


@lru_cache(maxsize=2048)
def _role_of(title: str) -> Role | None:
    plain = _plain(title)
    if _COUNT.match(plain) and "." not in title:
        return None
    match = _TITLE.fullmatch(plain)
    role = _ROLES[match.lastindex - 1][0] if match and match.lastindex else None
    signed = any(sign in title for sign in WARNING_SIGNS + BREAKING_SIGNS)
    sorts_only = not plain or (role in (Role.GENERAL, Role.CHANGED, Role.NOTICE) and "change" in plain)
    return Role.BREAKING if signed and sorts_only else role


@lru_cache(maxsize=2048)
def _plain(title: str) -> str:
    return " ".join(_WORD.findall(_NOISE.sub(" ", title.lower())))
