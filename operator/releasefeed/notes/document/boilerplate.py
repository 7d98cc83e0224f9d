"""Text that describes no change: placeholders, introductions, counts, credits and pointers elsewhere."""

import re
from enum import Enum, auto

from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.decision import states_a_change
from releasefeed.notes.classify.flagging import is_flagged
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import FLAGGING, Role
from releasefeed.notes.document.release_headings import release_heading


class Boilerplate(Enum):
    NOTHING_CHANGED = auto()
    # Says that there are breaking changes, and describes none.
    ANNOUNCEMENT = auto()
    OTHER = auto()


_NOTHING = re.compile(
    r"(?i)\W*+(?:none|nothing(?: (?:has )?changed| yet| to \w+| here)?|no changes?(?: since .{1,30})?"
    r"|(?:there (?:are|were|is) |this (?:release|version) (?:has|contains|introduces|includes) )?no "
    r"(?:[\w-]+ ){0,3}(?:changes?|deprecations?|removals?|actions?|issues|steps|notes)(?: (?:is|are|were))?"
    r"(?: (?:required|needed|introduced|made))?)"
    r"(?: (?:in|for|with) (?:this \w+|v?\d\S+)| so far| at this time| known| this time)?\W*+"
)
_NOT_APPLICABLE = re.compile(r"(?i)\W*+(?:n/?a|no|nil|not applicable|0)\W*+|[-\u2013—]")
_TEMPLATE = re.compile(
    r"(?i)\W*+(?:$|(?:n/?a|tb[ad]|todo|wip|coming soon|null|placeholder|see more)\W*+$"
    r"|\d+ (?:new commits|breaking changes?|feature additions?|bugs? fixed|contributors)\b.{0,20}$"
    r"|(?:full |complete )?(?:change ?log|diff|changes)\W*+(?:https?://\S++|\S+\.\.\S++)$"
    r"|change(?:s|log) since \S++$|\S++ made their first contribution|last (?:modified|updated)\b"
    r"|.{0,20}\breplace me\b|this list of changes was auto|merge (?:pull request #\d+ from|branch) \S+$"
    r"|this is an? (?:release candidate|(?:alpha|beta|pre)[ -]?release)\b[^.]{0,30}\.(?: use it"
    r"| if you find|$)|(?:warning\W++)?(?:release candidate|alpha|beta)(?: release)? notes\W{0,4}"
    r"(?:warning\W)?$)"
)
_ONLY_A_REFERENCE = re.compile(
    r"(?:[\w ]{0,30}(?:issues?|PRs?|discussion)\b[\w :]{0,30})?(?:[\s(),]*+[#@][\w-]++)++\W*+", re.I
)
_CONTENTS_LINE = re.compile(r"""(?:<strong>)?<a href="#[^"]++">(?:(?!</a>).)*+</a>(?:</strong>)?\s*+""")
_COURTESY = re.compile(
    r"(?i)\W*+(?:many |special |a (?:big|huge) )?thank(?:s| you)\b[^.]*+\W*+$|\([^()]*+\)\.?$"
)
_PLURAL = (
    r"(?:(?:breaking|(?:backwards?-)?incompatible|non-backwards?[ -]compatible"
    r"|behaviou?r(?:al)?)(?: \w+)? changes|deprecations)"
)
_BREAKS = re.compile(r"(?i)breaking|incompatible|non-backward")
# What an upgrade section says in every release.
_PREAMBLE = re.compile(
    r"(?i)^(?:for a (?:fresh|new) install|to install)[^.]*+\.?$|^(?!.*`).*\b(?:on this page"
    r"|upgrade an existing|(?:this (?:page|document|guide|section)|these notes) (?:detail|describe|list"
    r"|cover|outline|explain|provide|contain)s?|general (?:documentation|guidance|instructions))\b"
)
_ANNOUNCEMENT = re.compile(
    r"(?i)\b(?:has|have|are|contains?|includes?|introduces?|brings|comes with|with|following|all|several|some"
    rf"|of|the) (?:(?!no |not )[\w-]+ ){{0,4}}{_PLURAL}\b"
)
_ONLY_LEADS_IN = re.compile(
    r"(?i)(?:the following|these|changes that|this (?:release|version))(?: changes)? (?:(?:are"
    r"|may be) breaking|are not backwards?[ -]compatible|may break|requires? action"
    r"|breaks (?:backwards? )?compatibility|(?:has|contains|includes) (?:a|one) breaking change"
    r"(?=:))[\w ]*+:|breaking (?:backwards? )?compatibility(?: (?:from|with|since) \S+)?:?"
)
_OF_THE_NEXT_RELEASE = re.compile(r"(?:The next|A future|An upcoming) (?:\w+ )?(?:release|version) will\b")
_OF_THIS_RELEASE = re.compile(
    r"\b(?:this (?:\w+ ){0,2}(?:\w*release|version)|there are)\b|^\W*+(?:contains|includes)", re.I
)
_META = re.compile(
    r"(?i)\b(?:changes|(?:this|the following|next) section|read (?:this|these|them|carefully|through)"
    r"|(?:deprecation|support) policy|semver|semantic versioning|apologi[sz]e|inconvenience|feedback"
    r"|questions)\b"
)
_HYPOTHETICAL = re.compile(
    r"\b(?:no|not|without|avoid|expect|future|upcoming|may|might|could|previous)\b", re.I
)
_INTRODUCTION = re.compile(
    rf"{_ANNOUNCEMENT.pattern}|\b(?:following|these|below|list of|some) (?:\w+ ){{0,2}}(?:changes"
    r"|items|notes)\b|\b(?:changes|notes) (?:\w+ ){0,2}below\b|^\W*+(?:please )?(?:read|review) (?:this"
    r"|these|the following|carefully)\b"
)
_POINTER = re.compile(
    r"(?i)\W*+(?:https?://\S++$|\S+\.md\W*+$|(?:(?:the )?(?:full |detailed |complete )?(?:change ?log"
    r"|release notes)(?: for \S+)?\W*+(?:https?://\S++)?$)|(?:for [^,.]{1,80},? )?(?:please )?(?:see"
    r"|refer to|read|take a look|check(?: out)?|visit|view|consult|find)\b|(?:[\w.-]+ ){0,8}"
    r"(?:can be found|(?:is|are) (?:available|published|listed|documented|located) (?:at|in|on|here))\b"
    r"|(?:(?:container |docker )?images?:? |docker pull )?`?[\w.-]++/[\w./-]++:v?\d\S*+$"
    r"|(?:[\w-]+ ){0,4}v?\d+\.\d+\S*+(?: release| is out| released)?\W*+$|(?:new |automated "
    r"|patch )?release\W*+$)"
)
_READERS = re.compile(
    r"Th(?:is|ese) (?:document|guide|page|notes)\b.{0,200}\b(?:for|at) (.{1,200}?)(?:\.$|\. |$)"
)
_AND = re.compile(r",? (?:and|or) |, ")
_BUILDERS = re.compile(
    r"(?i)\b(?:developers|implement[eo]rs|importers|go (?:api|types|library|packages?|modules?)"
    r"|(?:maintainers|authors) of (?:\w+ )?(?:providers|plugins)|(?:provider|plugin) (?:maintainers"
    r"|authors))\b"
)
_ASIDE = re.compile(
    r"(?i)\(.*\)|see more|more details.*|.*\bmust read\b.*|click .*|release notes for .*"
    r"|.*\d\.\d+ compared to .*"
)


def kind_of(block: Block, role: Role) -> Boilerplate | None:
    text, is_flagging = block.text, role in FLAGGING
    if '="#' in block.html and not is_flagging and is_contents_line(block):
        return Boilerplate.OTHER
    # An item that is long, or cites its pull request, is a change unless it is a credit.
    if (len(text) > 70 or " (#" in text) and block.shape is Shape.ITEM and "first contribution" not in text:
        return None
    if len(text) < 100 and (_NOTHING.fullmatch(text) or (is_flagging and _NOT_APPLICABLE.fullmatch(text))):
        return Boilerplate.NOTHING_CHANGED
    if _TEMPLATE.match(text):
        return Boilerplate.OTHER
    if block.shape is not Shape.PARAGRAPH or len(text) > 600:
        return None
    if _COURTESY.match(text) or (role is Role.UPGRADE and _PREAMBLE.search(text)):
        return None if is_flagged(text) or states_a_change(text) else Boilerplate.OTHER
    if is_flagging and _ONLY_A_REFERENCE.fullmatch(text):
        return Boilerplate.OTHER
    is_about_the_list = is_flagging and (_INTRODUCTION.search(text) or is_pointer(block))
    if is_about_the_list or (block.label.flag and announces_breaks(block)):
        return None if states_a_change(text) else Boilerplate.ANNOUNCEMENT
    return None


def is_contents_line(block: Block) -> bool:
    """True for a link to another part of the same page, which says it all again."""
    return bool(_CONTENTS_LINE.fullmatch(block.html))


def introduces(block: Block) -> bool:
    """True for a paragraph that, beside a list of changes, only talks about them."""
    is_about_changes = block.shape is Shape.PARAGRAPH and "`" not in block.text and _META.search(block.text)
    return bool(is_about_changes) and not states_a_change(block.text)


def role_led_into(text: str) -> Role | None:
    """What "This release has the following breaking changes:" makes of the list below it."""
    if len(text) < 120 and _ONLY_LEADS_IN.fullmatch(text):
        return Role.BREAKING
    last = sentences.split(text)[-1] if text.endswith(":") else ""
    if not (_BREAKS.search(last) and _ANNOUNCEMENT.search(last)):
        return None
    if _OF_THE_NEXT_RELEASE.match(last):
        return Role.UPCOMING
    return None if _HYPOTHETICAL.search(last) else Role.BREAKING


def announces_breaks(block: Block) -> bool:
    """True for "This release has breaking changes; see the guide"."""
    said = sentences.split(block.text) if block.shape is Shape.PARAGRAPH and "breaking" in block.text else ()
    return any(
        _ANNOUNCEMENT.search(s) and _OF_THIS_RELEASE.search(s) and not _HYPOTHETICAL.search(s) for s in said
    )


def is_pointer(block: Block) -> bool:
    """True for text that only sends the reader elsewhere, or only names the release."""
    if len(block.text) > 300 or block.children:
        return False
    if block.shape is Shape.ITEM:
        return ("http" in block.html or ".md" in block.text) and bool(_POINTER.match(block.text))
    return is_link(block) or bool(_POINTER.match(block.text))


def is_link(block: Block) -> bool:
    return block.html.startswith("<a ") and block.html.find("</a>") + 4 == len(block.html.rstrip())


def addresses_developers(block: Block) -> bool:
    """True for "This guide is for provider authors", and not where it names other readers too."""
    match = _READERS.match(block.text) if block.shape is Shape.PARAGRAPH else None
    return match is not None and all(map(_BUILDERS.search, _AND.split(match[1])))


def is_aside(title: str) -> bool:
    """True for a heading that names nothing, such as "See More"."""
    release = release_heading(title)
    return bool((release and release.tidy) or (len(title) < 200 and _ASIDE.fullmatch(title)))
