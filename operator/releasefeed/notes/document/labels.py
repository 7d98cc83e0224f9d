"""The labels in front of an entry: `[CHANGE]`, `feat(api)!:`, `clusterctl:`, an emoji, a commit hash."""

import re
from dataclasses import dataclass
from functools import lru_cache

from releasefeed.notes.document.headings import BREAKING_SIGNS, WARNING_SIGNS, Role, role_of

_ONE = (
    r"""(?::[a-z_]{2,30}: ?+|[^\w\s`"'“(\[<$./-]{1,8}+ ?+|\[\#\d++\]\[[\w-]{1,40}+\] ++"""
    r"|\[[^\[\]]{1,40}+\](?::? ++|(?=\[[^\[\]]{1,40}+\][ :\[]))|\([A-Z][A-Za-z]{2,19}+\) ++"
    r"|(?:\#\d++|`?[0-9a-f]{7,40}+`?|\[`?[0-9a-f]{7,40}+`?\]|\[\#\d++\]):? ++(?:- )?|\(SEMVER-[A-Z]++\) ++"
    r"|\d{3,6}+ (?=[A-Z][a-z]++ [a-z`])|[\w`][\w`/&,. -]{0,40}+(?:\([^()]{1,40}+\))?!?: ++)"
)
_LABELS = re.compile(rf"{_ONE}{{1,5}}+(?=\S)")
_EACH = re.compile(_ONE)
# It says nothing, and would make each entry's labels a new text to read.
_LEADING_HASH = re.compile(r"\A(?:`?[0-9a-f]{7,40}+`?:? ++(?:- )?|\[`?[0-9a-f]{7,40}+`?\]:? ++)")
_TYPE = re.compile(r"\[?([^()\[\]!:]*+)(?:\(([^()]++)\))?(!)?[\]: ]*+")
_REFERENCE = re.compile(
    r"`?[0-9a-f]{7,40}`?|#?\d+|(?i:release[- /]v?\d.*|cherry[- ]?pick.*|backport.*|automated cherry.*)"
)
_SIGNS = {"warning-sign": WARNING_SIGNS, "flag-breaking": (*BREAKING_SIGNS, "SEMVER-MAJOR")}
_EMOJI = {Role.FEATURE: ("✨", ":sparkles:"), Role.FIX: ("🐛", ":bug:"), Role.DOCUMENTATION: ("📖", ":book:")}
_REACH = 200


@dataclass(frozen=True, slots=True)
class Label:
    role: Role | None = None
    # The name of the rule that reads a label as a breaking flag.
    flag: str = ""
    # Tagged [CHANGE], which by a widespread convention means that users may be affected.
    is_change: bool = False
    component: str = ""
    # The labels that say what the entry is about, without those that only sort it.
    subject: str = ""
    length: int = 0


_UNLABELLED = Label()


def label_of(text: str) -> Label:
    return _label_of(text[:_REACH])


@lru_cache(maxsize=8192)
def _label_of(text: str) -> Label:
    match = _LABELS.match(text)
    return _read(_LEADING_HASH.sub("", match[0]), match.end()) if match else _UNLABELLED


@lru_cache(maxsize=4096)
def _read(labels: str, length: int) -> Label:
    roles, flag, is_change, components = set(), "", False, []
    for label in _EACH.findall(labels):
        flag = next((name for name, signs in _SIGNS.items() if any(s in label for s in signs)), flag)
        roles |= {role for role, emoji in _EMOJI.items() if any(each in label for each in emoji)}
        parts = _TYPE.fullmatch(label.strip("() ") if label[0] == "(" else label)
        if not parts or not any(map(str.isalnum, label)) or _REFERENCE.fullmatch(name := parts[1].strip()):
            continue
        flag = "flag-exclamation" if parts[3] else flag
        is_change |= label.startswith("[") and "CHANGE" in name.upper().split("/")
        role = role_of(name)
        if role is Role.BREAKING:
            flag, role = "flag-breaking", None
        elif role is Role.UPGRADE and "note" not in name.lower():
            role = None
            components.append(name)
        elif role is None or role in (Role.INTERNAL, Role.FURNITURE):
            components.append(name)
        scopes = [scope.strip().lower() for scope in (parts[2] or name).split("/")]
        if all(role_of(scope) is Role.INTERNAL for scope in scopes):
            role = Role.INTERNAL
        elif parts[2] and role_of(parts[2]) is Role.DOCUMENTATION:
            role = Role.DOCUMENTATION
        roles |= {role} if role else set()
        components += [parts[2]] if parts[2] else []
    names = [name for name in components if len(name.split()) <= 4]
    return Label(
        role=min((role for role in roles if role <= Role.HOUSEKEEPING), default=None),
        flag=flag,
        is_change=is_change,
        component=names[0].replace("`", "") if names else "",
        subject="".join(f"{name}: " for name in components),
        length=length,
    )
