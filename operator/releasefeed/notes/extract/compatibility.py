"""What a release says that it runs with, in a sentence, a table or a list under a title.

A minimum that is missed lets an upgrade pass on a cluster that is too old, so dropped versions count too.
"""

import re
from collections.abc import Iterator

from releasefeed.api.compatibility import Compatibility
from releasefeed.api.release import Dependency
from releasefeed.api.versions import Version, parse_version, version_of
from releasefeed.notes.classify import sentences
from releasefeed.notes.document.blocks import Block
from releasefeed.notes.document.headings import Role
from releasefeed.notes.extract.dependencies import CERT_MANAGER, CORE, from_bump
from releasefeed.notes.extract.prose import Prose

_NEEDED_BY_PLANS = frozenset(CORE + CERT_MANAGER)
_KUBERNETES = r"(?:kubernetes|k8s)"
_NAME = rf"{_KUBERNETES}(?: (?:api ?server|cluster))?(?: versions?)?"
_NUMBER = r"v?(1\.\d{1,2}(?:\.\d{1,3})?)(?!\d)(?:\.x)?"
_NUMBERS = r"((?:v?1\.\d{1,2}(?:\.[\dx]{1,3})?(?:,? (?:and|or|to|through)[ ]|,[ ]|[ ]?[-\u2013/] ?)?){1,12})"
_LEAST = r"(?:min(?:imum|imal)?|oldest|earliest|lowest)"
_AT_LEAST = r"(?:>=|≥) ?"
_OR_NEWER = r"(?:\+| (?:or|and) (?:newer|later|higher|above|greater|up))"
_OLDER_THAN = r"(?:below|before|older than|prior to|lower than|less than|earlier than|<(?!=))"
_DROP = r"\b(?:drop|remov|end|discontinu)\w* (?:the |official )?"
_GONE = (
    r"(?:is|are|was|were|has been|have been) (?:now )?(?:removed|dropped|unsupported|no longer supported"
    r"|not supported any ?more)"
)
# Unlike a minimum, this may be said of one feature.
_NEEDED = re.compile(
    rf"(?i)\b(?:requires?|needs) (?:at least {_NAME} |(?:a )?{_NAME} (?:of )?(?:{_AT_LEAST}"
    rf"|at least )?){_NUMBER}"
)
_MINIMUM = re.compile(
    rf"(?i)\bmanagement cluster(?: version)?:? (?:{_AT_LEAST})?{_NUMBER}|"
    rf"(?:\b{_LEAST} (?:\w+ ){{0,3}}{_KUBERNETES}|\b{_KUBERNETES} (?:version )?{_LEAST})[\s:|=]++"
    rf"(?:\w+[\s:|]++){{0,7}}?(?:from \S+ to |(?<!from ))(?:{_AT_LEAST})?{_NUMBER}"
    rf"|\b(?:supports? only|only supports?|compatible with|supports) {_NAME} (?:{_AT_LEAST}"
    rf"|(?=\S+{_OR_NEWER})){_NUMBER}|\b{_NAME} (?:{_AT_LEAST})?{_NUMBER}(?:{_OR_NEWER}? (?:is "
    rf"|are )?(?:now )?required(?! for| by| to use)|is (?:now )?the (?:new )?{_LEAST})"
    rf"|\b(?:supported|required|compatible) {_NAME}(?: is| are)?(?: now)?[\s:|]++(?:{_AT_LEAST})?{_NUMBER}"
    rf"(?=$|\+|\.| ?[-\u2013]| (?:or [a-z]|to\b|through\b))|^\W*+(?:{_NAME}|kubeVersion)[\s:|]++"
    rf"(?:{_AT_LEAST}|(?=\S+{_OR_NEWER}\W*$)){_NUMBER}|\bkubeVersion (?:\w+ ){{1,3}}{_AT_LEAST}{_NUMBER}"
    rf"|{_DROP}support (?:for|of) {_NAME} {_OLDER_THAN} ?{_NUMBER}|\b{_NAME} {_OLDER_THAN} ?{_NUMBER} "
    rf"(?:{_GONE}|(?:is|are) not supported)"
)
_DROPPED = re.compile(
    rf"(?i)(?:{_DROP}(?:support|compatibility) (?:for|of|with)|no longer supports?) (?:eol )?{_NAME} "
    rf"(?:<= ?)?{_NUMBERS}|{_DROP}{_NAME} {_NUMBERS}(?: support|\W*$| \()|(?:^|[:,] |\bsupport for "
    rf"|\band ){_NAME} {_NUMBERS}(?: (?:and|or) \w+| support)? {_GONE}"
)
_LISTED = re.compile(rf"\b(?:supported|compatible) {_NAME}(?: are)?:? {_NUMBERS}", re.I)
_SUPPORTED = re.compile(
    rf"(?i)(?:(?:^|release |version )supports|\bsupported) {_NAME}(?: are)?:? (?>{_NUMBERS})(?!{_OR_NEWER}"
    r"|newer|later|above)"
)
_TITLE = re.compile(
    rf"(?i)\W*+(?:(?:{_LEAST}|supported|required|compatible) ){{1,2}}(?:versions? (?:of )?)?{_NAME}\W*+"
    rf"|\W*+{_NAME} (?:compatibility|support|requirements?|{_LEAST}(?: version)?)\W*+"
)
_COLUMN = re.compile(rf"{_TITLE.pattern}|{_NAME}")
_ONLY_VERSIONS = re.compile(rf"(?:{_NAME}:? )?(?:{_AT_LEAST})?{_NUMBERS}{_OR_NEWER}?\.?", re.I)
_MINOR = re.compile(r"(?<![\d.])1\.(\d{1,2})(?!\d)")
_SERIES = re.compile(r"(\d{1,9})\.(\d{1,9})")
_NAMES_KUBERNETES = re.compile(r"ubernetes(?![-./])|8[sS](?!\.)|anagement|kubeV")
_CONDITIONAL = re.compile(
    r"(?i)\b(?:will|future|next|if|when|features?|workload|which|option|tests?|e2e|ci"
    r"|add(?:s|ed)?(?! support for (?:kubernetes|k8s)))\b"
)
_OF_TESTS = re.compile(r"\b(?:e2e|tests?|ci)\b", re.I)
_CLUSTERS = re.compile(
    rf"(?i)\W*+(management|workload) clusters?(?: {_NAME}| versions?)?[\s:|]++(?:{_AT_LEAST}"
    rf"|from )?{_NUMBER}(?:(?:[\s|,>=<→\u2013-]|to|through|and)++{_NUMBER})*"
)


def compatibility_of(prose: Prose, listed: list[Dependency], version: Version) -> Compatibility:
    """Of several minimums the highest counts."""
    found = Compatibility()
    minimums: list[str] = []
    for block, role in prose.containing("kubernetes,kubeversion,k8s,management,workload, | "):
        minimums += _minimums(block, role, version)
        if "1." not in (text := block.text.replace("`", "")):
            continue
        if clusters := _CLUSTERS.match(text):
            highest = _oldest(clusters[3] or "") or None
            if clusters[1].lower() == "management":
                minimums.append(clusters[2])
                found.kubernetes_max = highest or found.kubernetes_max
            else:
                found.workload_min, found.workload_max = _oldest(clusters[2]), highest
        elif "upport" in text and (supported := _SUPPORTED.search(text)) and not _CONDITIONAL.search(text):
            minors = sorted(map(int, _MINOR.findall(supported[1])))
            if len(minors) > 1:
                minimums.append(f"1.{minors[0]}")
                found.kubernetes_max = found.kubernetes_max or f"1.{minors[-1]}"
    minimum = max(filter(None, minimums), key=version_of, default="")
    found.kubernetes = minimum and f">={minimum.removesuffix('.0')}"
    bumps = [
        bump
        for block, _ in prose.containing(",".join(CORE + CERT_MANAGER))
        if (bump := from_bump(block)) and bump.name.lower() in _NEEDED_BY_PLANS
        if block.label.role is not Role.INTERNAL and not _OF_TESTS.search(block.text)
    ]
    listed = [move for move in listed if move.name.lower() in _NEEDED_BY_PLANS]
    # A list of dependencies has the last word.
    found.built_against = _moved_to(listed, CORE) or _moved_to(bumps, CORE)
    found.cert_manager = _moved_to(listed, CERT_MANAGER) or _moved_to(bumps, CERT_MANAGER)
    return found


def _moved_to(moves: list[Dependency], names: tuple[str, ...]) -> str | None:
    versions = [parse_version(move.to) for move in moves if move.name.lower() in names]
    highest = max(filter(None, versions), default=None)
    return "v" + highest.text.lstrip("vV") if highest else None


def _minimums(block: Block, role: Role | None, version: Version) -> Iterator[str]:
    text = block.text
    if block.children and len(text) < 60 and _TITLE.fullmatch(text):
        listed = (child.text.replace("`", "") for child in block.children[:20])
        yield _oldest(" ".join(filter(_ONLY_VERSIONS.fullmatch, listed)))
    if block.cells:
        yield _in_row(block.cells, version)
    if "1." in text and _NAMES_KUBERNETES.search(text):
        for index, sentence in enumerate(sentences.split(text.replace("`", "").replace("Min. ", "Min "))):
            yield _in_sentence(sentence, of_a_feature=role is Role.FEATURE and index > 0)


def _in_sentence(sentence: str, *, of_a_feature: bool) -> str:
    if _CONDITIONAL.search(sentence):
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
