"""Whom an entry concerns, where its wording shows that it is not everyone who runs the provider.

A label or a turn of phrase can mislead, so a plan still looks up the entry's subjects.
"""

import re

from releasefeed.api.finding import Audience, Finding
from releasefeed.api.reading import Effect, Reading
from releasefeed.api.subjects import SubjectType
from releasefeed.notes.classify.clauses import Clause, Link, Mood, Tense
from releasefeed.notes.classify.lexicon import Action, Mark, Thing, Word
from releasefeed.notes.classify.table import TABLE
from releasefeed.notes.classify.verbs import AROUND_UPGRADE
from releasefeed.notes.extract.dependencies import CORE

_SAID_FOR_IMPORTERS = re.compile(
    r"(?i)\b(?:breaking (?:change )?(?:(?:in|to|for) )?(?:the )?go (?:api|library|types)"
    r"|(?:programs|projects|code|those|anyone) (?:that |who )?import\w* \S+ as a go (?:library|module)"
    r"|only (?:affects|impacts|breaking for) (?:\w+ ){0,3}"
    r"(?:developers|importers|go (?:api|packages?)|library users))\b"
)
_CODE_SCOPE = re.compile(r"(?i)utils?|pkg|hack|devtools|go (?:api|library|sdk|version)")
_GO_LIBRARY = re.compile(
    r"(?i)\b(?:controller[- ](?:runtime|tools|gen)|client-go|apimachinery|(?<![\w.])k8s\.io/\S"
    r"|go(?:lang)? (?:version|to|v?1\.))"
)
_LIBRARY_WORDS = ("go", "golang", "cluster", "runtime", "k8s")
_HOW_IT_IS_TYPED = re.compile(
    r"\b(?:pointers?|omit(?:empty|zero)|(?:meta|core)v1)\b|linter"
    r"|\*(?<![\w*]\*)(?:bool|string|u?int\d*|\[\]|[A-Z]\w|\w+\.[A-Z])"
)
_GO_TYPE = re.compile(rf"\b(?:Go (?:API )?types?|structs?)\b|{_HOW_IT_IS_TYPED.pattern}")
# With these, a change of Go type is also one in what users write.
_WRITTEN_FORM = re.compile(
    r"(?i)duration|seconds|arrays?\b|\bmaps?\b|renam|\bmov|requir(?!ed (?:string|fields? lint))"
)
_GO_CODE = re.compile(
    r"\b(?:(?:funcs?|const(?:ant)?s?|godoc|pkg|import paths?|go\.mod|apis?`? (?:folder|directory|module)"
    r"|(?:Go |sub-?)modules?|(?:Go|APIs?|apis?|v\d\w+|conditions?) packages?)\b|goroutine|utils?/|[Uu]nexport"
    r"|^Packages? `|(?:to|into|under) `?internal(?:/|`| packages?\b|\W*(?:#|$)))|\./api\b|` packages?\b"
)
_GO_IDENTIFIER = re.compile(
    r"(?:\S*\.)?(?:[Gg]et|Set|Is|Has|Should|New|Parse|With|By|[Ee]nsure|Reconcile|Convert|Defaulter|Err)"
    r"[A-Z]\w+"
    r"|\S+(?:Func|Tracker|Reconciler|Scope|Client|Helper|Builder|\(\))|[a-z][\w/]*\.[A-Z]\w+"
)
_CODE_NOUN = re.compile(r"(?:[a-z0-9][A-Z]\w*+`? (?:method|function|struct|interface|predicate|helper)s?\b)")
_TOOL = re.compile(r"(?i)(?!kube|etcd|sys|cri|journal)[a-z0-9]{2,20}(?:ctl|adm)")
_REACHES_THE_CLUSTER = re.compile(r"(?is)^(?=.*upgrad).*\b(?:need|requir|fail|must)|\bIAM\b|cloudformation")
_SCHEMA_RULE = re.compile(
    r"(?i)\b(?:markers?\b|(?:min|max)(?:imum=|items|length|properties)|CRD validation|our CRDs\b"
    r"|(?:schema|API|CEL) validations? (?:rules )?(?:to|for|in) (?:the )?\S+ CRDs?\b)"
)
_EMPTY_VALUE = re.compile(r"""(?:allow|accept)s? `?(?:""|0|\{\}|\[\])`? """)
_SHAPE = re.compile(
    r"(?i)\b(?:fields?|types?|references?|restructur\w+|required|enums?|arrays?|maps?|status|contract|apis?|crds)\b"
)
_WEBHOOK_WORK = re.compile(
    r"(?i)\b(?:validat|default|reject|enforc|restrict|immutab|forbid|disallow|n.t allow)"
)
_API_VERSION = re.compile(r"(?i)v\d+(?:(?:alpha|beta)\d+)?")
_VERSION = r"v?(\d+\.\d+)[\w.-]*"
_CORE_BUMP = re.compile(
    rf"(?i)(?:\w+ ){{0,2}}(?:{'|'.join(map(re.escape, CORE))})(?: [a-z]+){{0,2}} (?:from \S+ to )?{_VERSION}"
)
_MINIMUM_WORD = re.compile(
    r"this|the|release|now|is|has|been|to|of|at|least|or|and|later|newer|higher|above|k8s|kubernetes|version"
    r"|management|cluster|minim(um|al)|supported|require[sd]?|needs|bump(ed)?|raised?|increased?"
)
_ONE_MINOR = re.compile(r"(?i)\b(?:one|a single) minor (?:release |version )?at a time\b")
_TAKING_AWAY = (Effect.REMOVES, Effect.RENAMES, Effect.ANNOUNCES, Effect.REVERTS)
_OF_USERS = (Thing.FORM, Thing.DATA, Thing.FIELD, Thing.FLAG, Thing.GATE, Thing.ANNOTATION, Thing.LABEL)
_NO_PART_OF_AN_API = (Thing.DATA, Thing.METRIC, Thing.GATE, Thing.VARIABLE, Thing.SUPPORT)
_BUMPING = {None, Action.ADJUST, Action.MOVE, Action.REPLACE, Action.CHOOSE, Action.REQUIRE, Action.PROVIDE}


def narrow_audience(
    finding: Finding, reading: Reading, text: str, words: list[Word], clauses: list[Clause]
) -> None:
    """Sets `finding.audience`, and what `reading` says of whom it concerns. `text` is without its label."""
    is_alarming = any(map(_is_alarming, clauses))
    is_brief = len({clause.sentence for clause in clauses}) <= 1 and not is_alarming
    is_bump = is_brief and not finding.subjects and _only_bumps_libraries(reading, text, words)
    reading.core_version = _core_version(text) if is_bump else None
    reading.kubernetes_minimum = _kubernetes_minimum(text)
    reading.one_minor_at_a_time = _only_says_to_skip_no_minor(clauses) or None
    # A contract binds other providers, and its new version binds only those that take it up.
    is_contract = re.search(r"(?i)\bcontract (?:rules|changes)\b", finding.component)
    is_settled = is_alarming or is_contract
    # "Remove `Legacy` from the struct" takes a field from users too.
    typing = _HOW_IT_IS_TYPED if reading.effect in _TAKING_AWAY else _GO_TYPE
    reading.about_go_type = bool(is_contract or (not is_alarming and typing.search(text))) or None
    reading.about_shape = bool(is_contract) if is_settled else _is_about_shape(finding, reading, text, words)
    if not is_contract and any(map(_is_beyond_any_shape, clauses[1:])):
        reading.about_shape = False
    if is_brief and reading.effect in (Effect.ADDS, Effect.RESTRICTS) and _SCHEMA_RULE.search(text):
        reading.effect, reading.complete = Effect.RESTRICTS, True
        reading.names = [name for name in reading.names if not _SCHEMA_RULE.search(name)]
    elif reading.effect == Effect.REMOVES and re.search(r"(?<!`) fields from ", text):
        reading.effect = Effect.OTHER  # Its names only say where: what goes has none.
    names_code = any(map(_GO_IDENTIFIER.fullmatch, reading.names)) or _CODE_NOUN.search(text)
    reading.about_code = (is_brief and reading.effect in _TAKING_AWAY and bool(names_code)) or None
    if finding.audience is not Audience.OPERATORS:
        return
    is_library = is_bump and not reading.core_version and _GO_LIBRARY.search(text)
    if is_library or _SAID_FOR_IMPORTERS.search(text) or (is_brief and _is_about_code(reading, text, words)):
        finding.audience = Audience.DEVELOPERS
    elif not is_alarming and _is_for_the_tool(finding, reading, text, words):
        finding.audience = Audience.COMMAND_LINE


def _only_bumps_libraries(reading: Reading, text: str, words: list[Word]) -> bool:
    """Not a minimum for users, and no other product, such as an image that runs beside the controller."""
    products = {name.lower() for name in (*reading.names, *reading.proper_nouns) if name[:1].isupper()}
    products -= {text.partition(" ")[0].lower(), *_LIBRARY_WORDS, *CORE}
    if re.search(r"Kubernetes (?:\w+ ){0,2}v0\.", text):
        products.discard("kubernetes")  # Its Go modules have versions of their own.
    is_minimum = any(word.thing is Thing.MINIMUM for word in words) and " Go " not in text
    return not (products or is_minimum) and all(word.verb in _BUMPING or word.thing for word in words)


def _is_about_code(reading: Reading, text: str, words: list[Word]) -> bool:
    things = {word.thing for word in words}
    if Thing.DEFAULT in things or any(word.mark is Mark.BY_DEFAULT for word in words):
        return False
    if (_GO_TYPE.search(text) and not _WRITTEN_FORM.search(text)) or _GO_CODE.search(text):
        return True
    # A shared package also decides how users' objects are named and treated.
    has_code = reading.names or things & {Thing.CODE, Thing.TOOLING} or things.isdisjoint(_OF_USERS)
    return bool(reading.scopes and has_code) and all(map(_CODE_SCOPE.fullmatch, reading.scopes))


def _is_alarming(clause: Clause) -> bool:
    """It tells of harm to what runs, of something that stops happening, or of work at the upgrade."""
    if clause.action in (Action.DISRUPT, Action.CEASE, Action.IGNORE, Action.DELETE) and not clause.negated:
        return True
    return not clause.marks.isdisjoint(AROUND_UPGRADE) or any(
        w.thing is Thing.PERMISSION for w in clause.words
    )


def _is_beyond_any_shape(clause: Clause) -> bool:
    """A further demand or loss that is about no field: "Existing clusters must be recreated"."""
    is_told = clause.link is Link.MAIN and (clause.action in TABLE or clause.mood is Mood.DUTY)
    is_elsewhere = any(word.thing in _NO_PART_OF_AN_API or word.base == "downgrade" for word in clause.words)
    is_of_a_field = any(word.is_name or word.thing is Thing.FIELD for word in clause.words)
    return is_told and is_elsewhere and clause.tense is not Tense.LATER and not is_of_a_field


def _is_about_shape(finding: Finding, reading: Reading, text: str, words: list[Word]) -> bool | None:
    if _GO_TYPE.search(text) or _SCHEMA_RULE.search(text) or _EMPTY_VALUE.search(text):
        return True
    is_of_a_version = any(_API_VERSION.fullmatch(word.text) for word in words)
    is_of_a_name = reading.names and reading.effect in (Effect.REMOVES, Effect.RENAMES)
    # A webhook validates and defaults an object whichever version it is written in.
    if not (is_of_a_version or is_of_a_name) and _WEBHOOK_WORK.search(text) and "enum" not in text:
        return False
    has_path = any(subject.type is SubjectType.FIELD for subject in finding.subjects)
    is_laid_out = has_path and reading.effect in (Effect.ADDS, *_TAKING_AWAY)
    return is_laid_out or bool(_SHAPE.search(" ".join([text, finding.component, *reading.scopes]))) or None


def _is_for_the_tool(finding: Finding, reading: Reading, text: str, words: list[Word]) -> bool:
    """Its heading, all its labels or its first word are the tool."""
    first = next((word.text for word in words if word.mark is not Mark.ARTICLE), "")
    heading = [] if finding.component in reading.scopes else [finding.component]
    is_labelled = any(
        labels and all(_TOOL.fullmatch(label.partition(" ")[0]) for label in labels)
        for labels in (heading, reading.scopes or [first])
    )
    # What the tool now does or needs at an upgrade, or grants a controller, concerns whoever runs it.
    needs_a_setting = reading.effect == Effect.REQUIRES and any(
        each.type is SubjectType.ENVIRONMENT for each in finding.subjects
    )
    reaches = needs_a_setting or (reading.effect != Effect.REMOVES and _REACHES_THE_CLUSTER.search(text))
    return is_labelled and not reaches


def _core_version(text: str) -> str | None:
    match = _CORE_BUMP.match(text)
    return match[1] if match and "requir" not in text.lower() and "minim" not in text.lower() else None


def _kubernetes_minimum(text: str) -> str | None:
    lowered = text.lower()
    if not (re.search("k8s|kubernetes", lowered) and re.search("minim|requir|needs", lowered)):
        return None
    words = set(re.findall(r"v?\d+(?:\.\d+)+|\w+", re.sub(r"\(?[#@][\w-]+\)?", "", lowered)))
    others = {word for word in words if not _MINIMUM_WORD.fullmatch(word)}
    is_all = words & {"k8s", "kubernetes"} and len(others) == 1
    return others.pop() if is_all and re.fullmatch(_VERSION, min(others)) else None


def _only_says_to_skip_no_minor(clauses: list[Clause]) -> bool:
    sentences = {clause.sentence for clause in clauses if clause.link is Link.MAIN}
    is_all = all(re.search(r"(?i)\bminor\b|^see\b", sentence) for sentence in sentences)
    return is_all and any(map(_ONE_MINOR.search, sentences))
