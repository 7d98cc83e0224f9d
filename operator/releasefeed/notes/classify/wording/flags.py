"""Flags that notes put on an entry to say that it is breaking."""

from releasefeed.notes.classify.rules import Rule, Rules, Weight
from releasefeed.notes.classify.wording.vocabulary import FEW

_INCOMPATIBLE = (
    r"(?:backwards?[ -]incompatible|not (?:\w+ )?backwards?[ -]compatible|non[ -]backwards?[ -]compatible)"
)
_NOT_A_FLAG = rf"""\b(?:no|not|non|without|never|avoid\w*|prevent\w*|isn't|aren't|shouldn't|nothing)[ -]
    {FEW}breaking
    | \b(?:address\w*|due to|because of|caused by|expect|document\w*|detect\w*|handle|accommodate|adapt\w* to
    |revert\w*) {FEW}(?:breaking|{_INCOMPATIBLE})
    | \b(?:upcoming|future|planned|potential future) breaking"""

RULES = Rules(
    Rule(
        "flag-breaking",
        Weight.CERTAIN,
        "breaking",
        r"""(?:^|[:(\[] ?|\s-\s)(?:(?:potential(?:ly)?|possibl[ey]|minor|small|important|api|slightly)
        [ ])?breaking(?:[ -](?:api )?changes?)?(?: (?:in|for|to) [^:]{1,40}(?=:))? ?(?:[:)\]!,.\u2013\u2014]
        |-\s|$|\W*[^\w\s])
        | (?:^|: )breaking[ -]change\b(?! polic)
        | \bbreaking change\W*$""",
        unless=[_NOT_A_FLAG],
        anywhere=True,
    ),
    Rule(
        "says-breaking",
        Weight.CERTAIN,
        "breaking incompatible compatible compatibility",
        rf"""\b(?:is|are|be|'s|considered|as|constitutes|introduces?) (?:an? )?(?:\w+ ){{0,2}}breaking\b
        | (?:,|\b(?:with|contains?|includes?|has|brings|makes)) an? (?:\w+ )?breaking change\b
        | \b(?:breaks (?:backwards?[ -]|api )?|there is no backwards?[ -])compatibility\b
        | \bthis breaking change | \b(?:is|are|be|an?) {_INCOMPATIBLE} | (?:^|[(\[]){_INCOMPATIBLE}""",
        unless=[_NOT_A_FLAG, r"\bwill be (?:making )?a breaking change in\b", r"\bbreaking changes\b"],
        anywhere=True,
    ),
    Rule(
        "brings-breaking-changes",
        Weight.CERTAIN,
        "breaking",
        r"""\b(?:this (?:update|upgrade|bump)|which) (?:includes|contains|introduces|brings|has) (?:\w+ )?
        breaking changes\b""",
        unless=[_NOT_A_FLAG],
        anywhere=True,
    ),
    Rule(
        "flag-action-required",
        Weight.CERTAIN,
        "action actions",
        r"(?:^|[:(\[] ?)(?:user )?actions?[ -](?:is )?(?:required|needed)\b",
        unless=[r"\baction[ -](?:required|needed):? (?:none|no)\b"],
        anywhere=True,
    ),
    Rule(
        "flag-behavior-change",
        Weight.CERTAIN,
        "behavior behaviour behavioral behavioural",
        r"(?:^|[:(\[] ?)(?:behaviou?r(?:al)? changes?|change (?:in|of) behaviou?r)(?: ?[:)\]]| - )",
        anywhere=True,
    ),
)
