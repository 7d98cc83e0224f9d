"""Versions as providers spell them, and their order.

The order is Semantic Versioning's, widened to what projects really tag: two or four numbers,
`1.2.0rc1`, `rc10` after `rc9`, and `+k3s2` after `+k3s1`.
"""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from functools import lru_cache

from releasefeed.api.suffixes import MANIFEST_SUFFIXES, NOTES_SUFFIXES

Series = tuple[int, int]

_SUFFIX = r"[0-9A-Za-z][0-9A-Za-z.-]{0,63}"
_VERSION = re.compile(
    r"[vV]?(?P<numbers>[0-9]{1,20}(?:\.[0-9]{1,20}){1,3})"
    rf"(?:-(?P<prerelease>{_SUFFIX})|\.?(?P<joined>(?:alpha|beta|rc|pre|dev|a|b)\.?[0-9]{{0,9}}))?"
    rf"(?:\+(?P<build>{_SUFFIX}))?"
)
_TAG = re.compile(rf"(?P<prefix>|.{{0,100}}?[-_/@ ])(?P<version>{_VERSION.pattern})")
_FILE_SUFFIX = re.compile(
    f"(?:{'|'.join(map(re.escape, NOTES_SUFFIXES + MANIFEST_SUFFIXES))})$", re.IGNORECASE
)
_FILE_VERSION = re.compile(rf"(?<![0-9A-Za-z])(?<![0-9]\.){_VERSION.pattern}$")
_NAME_WORDS = re.compile(r"[-_](?:to|and)[-_](?=[vV]?[0-9])")
_TRAILING_WORDS = re.compile(
    r"(?:[-_. ](?:release|notes?|changelog|changes|breaking|upgrade|upgrading|migration|guide|crds?"
    r"|20[0-9]{2}-[01][0-9]-[0-3][0-9]))+$",
    re.IGNORECASE,
)
_LOOSE_VERSION = re.compile(
    r"(?<![0-9A-Za-z])(?:[vV]?[0-9]+\.[0-9]+\.[0-9]+|[vV][0-9]+[-_][0-9]+[-_][0-9]+)(?:-(?:alpha|beta|rc)\.?[0-9]*)?"
)
_STAGE = (
    r"(?:alpha|beta|rc|cr|pre(?:view|release)?|dev(?:el(?:op)?)?|snapshot|nightly|canary|next|edge|unstable"
    r"|experimental|test(?:ing)?|main|master|milestone|ea|[abm](?=\.?[0-9]{1,3}(?![0-9a-z])))(?![a-z])"
)
# Up to the last word that marks a prerelease, or a Go pseudo-version's 0.
_PRERELEASE = re.compile(
    rf"(?:.*[-.])?{_STAGE}(?:\.?[0-9]+|-[0-9]+$)?(?:\.[0-9]+)*|0(?:\..*)?$", re.IGNORECASE
)
_TOKENS = re.compile(r"[0-9]+|[a-z]+")


@dataclass(frozen=True, order=True, slots=True)
class Version:
    """Equal whatever the spelling: `v1.2`, `1.2.0` and `v1.2.0` are one version."""

    sort_key: str
    text: str = field(compare=False)
    numbers: tuple[int, ...] = field(compare=False)
    prerelease: str = field(compare=False)

    def __str__(self) -> str:
        return self.text

    @property
    def series(self) -> Series:
        return self.numbers[0], self.numbers[1]

    @property
    def is_patch(self) -> bool:
        """False for x.y.0 and its prereleases."""
        return any(self.numbers[2:])


@lru_cache(maxsize=32768)
def parse_version(text: str) -> Version | None:
    match = _VERSION.fullmatch(text)
    if not match:
        return None
    numbers = tuple(map(int, match["numbers"].split(".")))
    prerelease = match["prerelease"] or match["joined"] or ""
    key = ".".join(map(_sortable, (*numbers, 0, 0)[:4]))
    key += f"-{_sortable_suffix(prerelease)}" if prerelease else "~"
    if match["build"]:
        key += f"+{_sortable_suffix(match['build'])}"
    return Version(key, text, numbers, prerelease)


def version_of(text: str) -> Version:
    """For text that must be a version."""
    version = parse_version(text)
    if version is None:
        raise ValueError(f"{text!r} is not a version such as v1.2.3")
    return version


def upstream_version(installed: Version, released: Container[Version] = ()) -> Version:
    """The release that a vendor's build was made from: v1.2.0 for `v1.2.0-debian-12-r3` or `v1.2.0+k3s1`.

    A version that the provider itself `released` stays as it is, and so does a true prerelease.
    """
    plain = version_of(installed.text.partition("+")[0])
    if installed in released or plain in released:
        return installed if installed in released else plain
    stage = _PRERELEASE.match(plain.prerelease)
    vendors = plain.prerelease[stage.end() if stage else 0 :]
    return version_of(plain.text.removesuffix(vendors).rstrip("-."))


def first_of(series: Series) -> Version:
    """The x.y.0 of a series."""
    return version_of(f"v{series[0]}.{series[1]}.0")


def split_tag(tag: str) -> tuple[str, Version] | None:
    """`widget-v2.1.0` gives the prefix `widget-` and v2.1.0."""
    match = _TAG.fullmatch(tag)
    return (match["prefix"], version_of(match["version"])) if match else None


def version_in_file_name(name: str) -> Version | None:
    """`v1.2.0.md`, `breaking-changes-v1.2.0.md` and `v1.1-to-v1.2.md` all name v1.2.0."""
    stem = _TRAILING_WORDS.sub("", _FILE_SUFFIX.sub("", name)).removesuffix(".x")
    match = _FILE_VERSION.search(_NAME_WORDS.split(stem)[-1])
    return version_of(match[0]) if match else None


def version_within(name: str) -> Version | None:
    """A looser reading, for `v1.2.0 (1).md`, `v1.2.0.en.md` or `v1_2_0.md`."""
    found = _LOOSE_VERSION.findall(name)
    return parse_version(re.sub(r"[-_](?=[0-9])", ".", found[0])) if len(found) == 1 else None


@lru_cache(maxsize=1024)
def _sortable(number: int) -> str:
    # A letter for the number of digits makes 10 sort after 9 as text.
    return chr(ord("a") + min(len(str(number)), 26) - 1) + str(number)


def _sortable_suffix(suffix: str) -> str:
    tokens = _TOKENS.findall(suffix.lower())
    return ".".join(f"0{_sortable(int(token))}" if token.isdigit() else f"1{token}" for token in tokens)
