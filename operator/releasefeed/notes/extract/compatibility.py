"""The oldest Kubernetes that a release says it runs on, from a sentence, a table or a list under a title.

A minimum that is missed lets an upgrade pass on a cluster that is too old, so dropped versions count too.
"""

from collections.abc import Iterator
from re import IGNORECASE

from releasefeed.api.versions import Version, version_of
from releasefeed.notes.classify import sentences
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import Role, role_of
from releasefeed.notes.patterns import Pattern

_KUBERNETES = r"(?:kubernetes|k8s)"
_NAME = rf"{_KUBERNETES}(?: (?:api ?server|cluster))?(?: versions?)?"
_NUMBER = r"v?(1\.\d{1,2}(?:\.\d{1,3})?)(?!\d)(?:\.x)?"
_NUMBERS = r"((?:v?1\.\d{1,2}(?:\.[\dx]{1,3})?(?:,? (?:and|or|to|through)[ ]|,[ ]|[ ]?[-\u2013/] ?)?){1,12})"
_LEAST = r"(?:min(?:imum|imal)?|oldest|earliest|lowest)"
_AT_LEAST = r"(?:>=|≥) ?"
_OR_NEWER = r"(?:\+| (?:or|and) (?:newer|later|higher|above|greater|up))"
_OLDER_THAN = r"(?:below|before|older than|prior to|lower than|less than|earlier than|<(?!=))"
_DROP = r"\b(?:drop|remov|end|discontinu)\w* (?:the |official )?"
_GONE = r"""(?:is|are|was|were|has been|have been) (?:now )?(?:removed|dropped|unsupported
    |no longer supported|not supported any ?more)"""
# Unlike a minimum, this may be said of one feature.
_NEEDED = Pattern(
    rf"""\b(?:requires?|needs) (?:at least {_NAME} |(?:a )?{_NAME} (?:of )?(?:{_AT_LEAST}|at least )?)
    {_NUMBER}""",
    IGNORECASE,
)
_MINIMUM = Pattern(
    rf"""\bmanagement cluster(?: version)?:? (?:{_AT_LEAST})?{_NUMBER}
    | (?:\b{_LEAST} (?:\w+ ){{0,3}}{_KUBERNETES}|\b{_KUBERNETES} (?:version )?{_LEAST})
    [\s:|=]++(?:\w+[\s:|]++){{0,7}}?(?:from \S+ to |(?<!from ))(?:{_AT_LEAST})?{_NUMBER}
    | \b(?:supports? only|only supports?|compatible with|supports) {_NAME} (?:{_AT_LEAST}
    |(?=\S+{_OR_NEWER})){_NUMBER}
    | \b{_NAME} (?:{_AT_LEAST})?{_NUMBER}(?:{_OR_NEWER}? (?:is |are )?(?:now )?required(?! for| by| to use)
    | is (?:now )?the (?:new )?{_LEAST})
    | \b(?:supported|required|compatible) {_NAME}(?: is| are)?(?: now)?[\s:|]++(?:{_AT_LEAST})?{_NUMBER}
    (?=$|\+|\.|[ ]?[-\u2013]|[ ](?:or [a-z]|to\b|through\b))
    | ^\W*+(?:{_NAME}|kubeVersion)[\s:|]++(?:{_AT_LEAST}|(?=\S+{_OR_NEWER}\W*$)){_NUMBER}
    | \bkubeVersion (?:\w+ ){{1,3}}{_AT_LEAST}{_NUMBER}
    | {_DROP}support (?:for|of) {_NAME} {_OLDER_THAN} ?{_NUMBER}
    | \b{_NAME} {_OLDER_THAN} ?{_NUMBER} (?:{_GONE}|(?:is|are) not supported)""",
    IGNORECASE,
)
_DROPPED = Pattern(
    rf"""(?:{_DROP}(?:support|compatibility) (?:for|of|with)|no longer supports?) (?:eol )?{_NAME} (?:<= ?)?
    {_NUMBERS}
    | {_DROP}{_NAME} {_NUMBERS}(?: support|\W*$| \()
    | (?:^|[:,] |\bsupport for |\band ){_NAME} {_NUMBERS}(?: (?:and|or) \w+| support)? {_GONE}""",
    IGNORECASE,
)
_LISTED = Pattern(rf"\b(?:supported|compatible) {_NAME}(?: are)?:? {_NUMBERS}", IGNORECASE)
_TITLE = Pattern(
    rf"""\W*+(?:(?:{_LEAST}|supported|required|compatible) ){{1,2}}(?:versions? (?:of )?)?{_NAME}\W*+
    | \W*+{_NAME} (?:compatibility|support|requirements?|{_LEAST}(?: version)?)\W*+""",
    IGNORECASE,
)
_COLUMN = Pattern(rf"{_TITLE.source} | {_NAME}", IGNORECASE)
_ONLY_VERSIONS = Pattern(rf"(?:{_NAME}:? )?(?:{_AT_LEAST})?{_NUMBERS}{_OR_NEWER}?\.?", IGNORECASE)
_MINOR = Pattern(r"(?<![\d.])1\.(\d{1,2})(?!\d)")
_SERIES = Pattern(r"(\d{1,9})\.(\d{1,9})")
_MAY_STATE = Pattern(
    r"[Mm]in|MIN|[Ss]upport|equir|eeds|ompatib|anagement|est\b|[Dd]rop|emov|[>≥+]|\bor\b|\band\b"
)
_CONDITIONAL = Pattern(
    r"""\b(?:will|future|next|if|when|features?|workload|which|option|tests?|e2e|ci
    |add(?:s|ed)?(?! support for (?:kubernetes|k8s)))\b""",
    IGNORECASE,
)
_NOT_OF_THIS_RELEASE = frozenset({Role.UPCOMING, Role.INTERNAL})


def kubernetes_minimum(outline: list[Block], version: Version) -> str:
    """As a range, or nothing. Of several statements the highest counts."""
    highest = max(filter(None, _minimums(outline, version)), key=version_of, default="")
    return highest and f">={highest.removesuffix('.0')}"


def _minimums(outline: list[Block], version: Version) -> Iterator[str]:
    waiting: list[tuple[list[Block], Role | None]] = [(outline, None)]
    heading, code = Shape.HEADING, Shape.CODE
    while waiting:
        blocks, role = waiting.pop()
        for block in blocks:
            text = block.text
            if block.children:
                inner = (block.shape is heading and role_of(text)) or role
                if inner not in _NOT_OF_THIS_RELEASE:
                    waiting.append((block.children, inner))
                if len(text) < 60 and _names_it(text) and _TITLE.fullmatch(text):
                    listed = (child.text.replace("`", "") for child in block.children[:20])
                    yield _oldest(" ".join(filter(_ONLY_VERSIONS.fullmatch, listed)))
            # A module's line in a list of dependencies starts with its path, and there may be hundreds.
            if "1." not in text or block.shape is code or (".com/" in text[:12] and not block.cells):
                continue
            if block.cells:
                yield _in_row(block.cells, version)
            if _names_it(text) or "anagement" in text or "kubeVersion" in text:
                plain = text.replace("`", "").replace("Min. ", "Min ")
                for index, sentence in enumerate(sentences.split(plain)):
                    yield _in_sentence(sentence, of_a_feature=role is Role.FEATURE and index > 0)


def _names_it(text: str) -> bool:
    """Not so for a module such as k8s.io/api, of which a release may list hundreds."""
    return "ubernetes" in text or ("8s" in text and "8s." not in text)


def _in_sentence(sentence: str, *, of_a_feature: bool) -> str:
    if not _MAY_STATE.search(sentence) or _CONDITIONAL.search(sentence):
        return ""
    if match := _MINIMUM.search(sentence) or (None if of_a_feature else _NEEDED.search(sentence)):
        return next(filter(None, match.groups()))
    if match := _DROPPED.search(sentence):
        dropped = _MINOR.findall(next(filter(None, match.groups())))
        return f"1.{max(map(int, dropped)) + 1}" if dropped else ""
    match = _LISTED.search(sentence)
    return _oldest(match[1]) if match else ""


def _in_row(cells: dict[str, str], version: Version) -> str:
    """A table with a row for each release counts only in this release's row."""
    needed = [cell for title, cell in cells.items() if len(title) < 60 and _COLUMN.fullmatch(title)]
    first = next(iter(cells.values()))
    if not needed:
        titled = (cell for title, cell in cells.items() if _TITLE.fullmatch(f"{title[:30]} {first[:30]}"))
        is_titled = len(cells) == 2 and len(first) < 60 and _TITLE.fullmatch(first)
        return _oldest([*cells.values()][1] if is_titled else next(titled, ""))
    series = None if first == needed[0] else _SERIES.search(first)
    if series:
        return _oldest(needed[0]) if (int(series[1]), int(series[2])) == version.series else ""
    return _oldest(needed[0]) if any(map(_TITLE.fullmatch, cells)) and first == needed[0] else ""


def _oldest(versions: str) -> str:
    minors = _MINOR.findall(versions)
    return f"1.{min(map(int, minors))}" if minors else ""
