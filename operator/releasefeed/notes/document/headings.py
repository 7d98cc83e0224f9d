"""What a section's title says about the entries under it."""

import re
from enum import IntEnum, auto
from functools import lru_cache


class Role(IntEnum):
    """Of an entry's several labels, the one that comes first here counts: "fix: docs:" is documentation."""

    BREAKING = auto()
    DEPRECATED = auto()
    REMOVED = auto()
    INTERNAL = auto()  # Tests, CI and the like, which no user sees.
    DOCUMENTATION = auto()
    NOTICE = auto()
    UPGRADE = auto()
    SECURITY = auto()
    FIX = auto()
    FEATURE = auto()
    DEPENDENCIES = auto()
    HOUSEKEEPING = auto()  # Builds and refactoring, which users rarely see. No label has a later role.
    MIXED = auto()  # Breaking changes and deprecations together.
    UPCOMING = auto()  # Breaks announced for a later release.
    CHANGED = auto()
    KNOWN_ISSUES = auto()
    FURNITURE = auto()  # Downloads, credits and statistics: no changes at all.
    GENERAL = auto()


WARNING_SIGNS = ("⚠", ":warning:", "❗", "‼", "🚨", ":exclamation:", ":rotating_light:")
BREAKING_SIGNS = ("💥", ":boom:", "🛑")
SIGN = "|".join(WARNING_SIGNS + BREAKING_SIGNS)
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
_MORE = r"(?: \w+){0,5}"
_LIST = r"(?: (?:and |or )?\w+){0,3}"

# The first pattern that matches a whole title, lowered and without punctuation, gives its role.
_TITLES = {
    Role.UPCOMING: rf"{_SUBJECT}{_LATER} {_SUBJECT}(?:{_BREAKING}|{_REMOVED}|{_DEPRECATED}|changes){_MORE}"
    rf"|(?:{_BREAKING} changes {_SUBJECT}(?:{_LATER}|next)|removals {_SUBJECT}{_LATER})(?: \w+){{0,3}}"
    r"|(?:soon )?to be removed",
    Role.MIXED: rf"(?=.*deprecat){_SUBJECT}(?:changes (?:and )?{_DEPRECATED}"
    rf"|{_DEPRECATED}(?: {_THINGS})?(?: and| or)? (?:{_REMOVED}|{_BREAKING})(?: {_THINGS}){{0,2}}"
    rf"|(?:{_REMOVED}|{_BREAKING})(?: {_THINGS})?(?: and| or)? {_DEPRECATED}(?: {_THINGS}){{0,2}})"
    rf"|deprecations and {_SUBJECT}changes",
    Role.BREAKING: rf"{_SUBJECT}{_BREAKING}(?: \w+){{0,2}} changes(?: \w+){{0,9}}"
    rf"|(?:important |potential(?:ly)? |possibl[ey] |major |other |api )?{_BREAKING}(?: api)?"
    rf"(?: (?:{_CHANGES}(?: s)?|features|(?:bug )?fixes))?|(?:major|important) breaking change(?: \w+){{0,4}}"
    rf"|(?=.*breaking){_SUBJECT}(?<!circuit )breaking(?: \w+){{0,4}} (?:{_CHANGES}|issues)"
    r"|(?:added|changed|changes|features|fixed|fixes|removed|(?:\w+ ){1,2}(?:changes|chart|api)) breaking"
    r"|breakingchanges?|braking changes?|(?:api|bc) break|breaks|breakages?|(?:things|what) (?:that )?breaks?"
    rf"|urgent(?:(?: upgrade)? {_CHANGES}(?: \w+){{0,10}})?|upgrade warnings?|attention required|action items"
    r"|(?:user )?actions? (?:required|needed)(?: \w+){0,3}(?: v?\d+| x)*|required actions?"
    r"|(?:manual |operator |immediate |upgrade |changes with )?(?:actions?|intervention) (?:required|needed)"
    r"(?: (?:before|after|when|for|on)(?: \w+){1,8})?|compatibility changes?|semver major (?:changes|commits)"
    r"|default changes|changes (?:in|to|of) (?:default )?behaviou?r|changed (?:behaviou?r|defaults)"
    r"|changes (?:that )?(?:may |might )?(?:requir\w+|need|break\w*)(?: \w+){0,4}",
    Role.REMOVED: rf"(?:api |feature )?{_REMOVED}(?: {_THINGS}){{0,2}}(?: in this release)?"
    rf"|{_REMOVED} {_KINDS_OF_THINGS}|end of support|no longer supported",
    Role.DEPRECATED: rf"(?:new |newly |api |feature )?{_DEPRECATED}(?: {_THINGS}){{0,2}}(?: s"
    rf"| in this release)?|{_DEPRECATED} {_KINDS_OF_THINGS}|{_THINGS} deprecated|notices? of deprecation"
    rf"|sunset notices?|{_SUBJECT}(?:deprecations(?: in(?: \w+){{1,4}})?|deprecation s)",
    Role.DEPENDENCIES: rf"{_SUBJECT}(?:dependenc(?:y|ies)|deps)"
    r"(?: (?:changes|updates?|upgrades?|bumps?|main|go|module))*",
    Role.UPGRADE: r"(?:important |installation and |install and |pre |post |manual |general "
    rf"|required )?(?:upgrad(?:e|es|ing)|migrat(?:e|ions?|ing)|updating)(?: (?:and \w+|{_CHANGES}|guides?"
    r"|guidance|steps?|instructions?|process|procedure|path|checklist|actions?|requirements|required|tasks"
    r"|impact|recommendations)){0,2}(?: for (?:\w+ ){1,2}users)?(?: (?:from|to"
    r"|for) (?:\w+ ){0,2}(?:v?\d+|previous|older|earlier)(?: \w+){0,8})?"
    r"|upgrad(?:e|ing) (?:the |your )?(?:driver|operator|chart|controller|clusters?|crds|provider)"
    r"|(?:\w+ ){1,5}(?:upgrad(?:e|ing)|migration) (?:notes|guides?|considerations|instructions)"
    r"|(?:how|steps) to (?:upgrade|migrate|update)(?: \w+){0,6}|installing and upgrading"
    r"|manual (?:steps|actions)|update (?:instructions|notes|steps|considerations)"
    r"|(?:update|upgrade) note(?: \d+)?|(?:important )?(?:read |notes |steps "
    rf"|things to (?:know|do) )?(?:before|after|when) (?:you |the )?upgrad\w+{_MORE}"
    rf"|(?:important )?notes? (?:for|on|about) {_SUBJECT}upgrad\w+(?: \w+){{0,8}}"
    r"|what (?:do )?(?:you|i) (?:need to|must|should) do",
    Role.KNOWN_ISSUES: rf"{_SUBJECT}known (?:issues?|problems|bugs|limitations){_LIST}|limitations",
    Role.NOTICE: r"(?:important|attention|warning|caution|notice|heads up|please read|read this)"
    rf"(?: {_CHANGES})?|(?:backwards? )?compatibility {_CHANGES}",
    Role.SECURITY: rf"security(?: (?:and )?(?:{_FIX}|{_CHANGES}|advisor\w+|issues))*"
    rf"|vulnerabilit\w+{_LIST}|cves?(?: \w+)?",
    Role.FIX: rf"(?:(?:other|minor|notable|major|critical|important) )?{_FIX}{_LIST}"
    rf"|{_SUBJECT}(?:bug ?)?fixes",
    Role.FEATURE: rf"(?:(?:new|other|major|minor|notable|key) )?{_FEATURE}"
    rf"(?: (?:and )?(?:{_FEATURE}|{_FIX}|{_THINGS})){{0,3}}",
    Role.DOCUMENTATION: rf"(?:docs?|documentation)(?: (?:and \w+|{_CHANGES}|{_FEATURE}))?",
    Role.INTERNAL: rf"{_INTERNAL}(?: (?:and )?(?:{_INTERNAL}|{_CHANGES}|{_FEATURE}|infrastructure))*",
    Role.HOUSEKEEPING: rf"(?:{_INTERNAL} (?:and )?)?{_HOUSEKEEPING}"
    rf"(?: (?:and )?(?:{_INTERNAL}|{_CHANGES}|{_FEATURE}))*",
    Role.FURNITURE: rf"{_SUBJECT}(?:contributors?|committers|acknowledge?ments?|credits|checksums|thanks"
    r"|thank you)|downloads?(?: for(?: \w+){1,6})?|(?:container|docker) (?:images?|manifests)|assets"
    r"|artifacts|(?:client|server|node) binaries|source code|help wanted|community|stats|statistics"
    r"|sponsors|install(?:ation|ing)?(?: instructions)?|getting started|quick ?start|(?:table of )?contents",
    Role.CHANGED: r"changed(?: metrics| flags| options)?"
    r"|(?:api|config|configuration|cli|helm|chart|crd|metrics?) changes?",
    Role.GENERAL: r"(?:(?:all|other|full|major|minor|notable|significant|general|main|key|detailed|misc"
    rf"|additional) )?(?:{_CHANGES}|change ?log|highlights?|themes|release notes|summary|overview|details"
    r"|commits|updated)(?: (?:by kind|of note|since(?: \w+){1,8}|in this release))?|what ?s (?:changed|new)"
    r"|others?(?: cleanup(?: or flake)?)?|misc|miscellaneous(?: chores| tasks)?|chores?|cleanups?|maintenance"
    r"|uncategori[sz]ed|revert(?:s|ed)?|merged pull requests",
}
_TITLE = re.compile("|".join(f"(?P<{role.name}>{pattern})" for role, pattern in _TITLES.items()))
_NOT_BREAKING = re.compile(rf"{_SUBJECT}(?:non|no|not) ?breaking{_MORE}|backwards? compatible {_CHANGES}")
_NOISE = re.compile(r":[a-z0-9_+-]{2,40}:(?!\w)|\{#[^{}]*+\}|^\d{1,2}[.)]\s|\(\d+(?: changes?)?\)")
_WORD = re.compile(r"[a-z0-9]+")
_DEVELOPERS = re.compile(
    r"\b(?:for (?:\w+ ){0,2}(?:developers|implementers|implementors|plugin authors|importers|contributors)"
    r"|(?:changes|notes) for (?:providers|clients)|go (?:api|library|packages?)"
    r"|library (?:users|consumers)|(?:using|importing|consumers of) (?:\w+ ){0,3}go (?:types|modules?"
    r"|code)|(?:plugin|provider) develop\w+|developer(?: facing)? (?:breaking )?changes)\b|^developers$"
)
_USERS = re.compile(
    r"(?:^|\b(?:for|and|or|developers) )(?:(?:all|end|cluster) )?"
    r"(?:users|operators|admins|administrators|everyone)\b(?! (?:of|who|that|using|importing)\b)"
)
_PART = re.compile(
    r"(?:impact|actions?|detection|who is (?:affected|impacted)|am i affected"
    r"|(?:affected|impacted)(?: \w+)?|before|after|examples?|why|reason|rationale|background|context"
    r"|motivation|details|description|summary|what changed|solution|workaround|remediation|mitigation"
    r"|resolution|old|new|previous(?:ly)?|now|from|to|usage|notes?|references?"
    r"|actions? (?:required|needed)|required actions?)(?: behaviou?r| configuration)?"
)
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_LONGEST_TITLE = 120


def role_of(title: str) -> Role | None:
    """None for a title that names a component or one change."""
    return _role_of(title) if len(title) <= _LONGEST_TITLE else None


def guide_role(title: str) -> Role:
    """A guide titled as a list of breaking changes flags all that it describes."""
    return Role.BREAKING if "breaking change" in _plain(title[:300]) else Role.UPGRADE


def is_for_developers(title: str) -> bool | None:
    """False where it names users, alone or too, and None where it names no readers."""
    return _is_for_developers(title[:_LONGEST_TITLE])


def is_bare_flag(text: str) -> bool:
    """True for a line such as "Breaking change", which only flags what follows it."""
    return len(text) < 30 and _role_of(text) is Role.BREAKING


def is_part(title: str) -> bool:
    """True for a title that belongs to the change described above it, such as "Migration" or "Impact"."""
    return role_of(title) is Role.UPGRADE or bool(_PART.fullmatch(_plain(title[:_LONGEST_TITLE])))


@lru_cache(maxsize=2048)
def _role_of(title: str) -> Role | None:
    plain = _plain(title)
    if plain.partition(" ")[0].isdigit() and " " in plain and "." not in title:
        return None  # A count, such as "3 breaking changes".
    if _NOT_BREAKING.fullmatch(plain):
        return Role.GENERAL
    role = Role[match.lastgroup] if (match := _TITLE.fullmatch(plain)) and match.lastgroup else None
    sorts_only = not plain or (role in (Role.GENERAL, Role.CHANGED, Role.NOTICE) and "change" in plain)
    return Role.BREAKING if sorts_only and re.search(SIGN, title) else role


@lru_cache(maxsize=2048)
def _is_for_developers(title: str) -> bool | None:
    plain = _plain(title)
    return False if _USERS.search(plain) else True if _DEVELOPERS.search(plain) else None


@lru_cache(maxsize=2048)
def _plain(title: str) -> str:
    return " ".join(_WORD.findall(_NOISE.sub(" ", title.translate(_FULL_WIDTH).lower())))
