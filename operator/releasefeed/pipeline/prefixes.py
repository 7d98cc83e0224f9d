"""Whether tags or headings with another prefix may be this product's, or are another product's."""

import re
from collections.abc import Collection

from releasefeed.api.versions import Version, split_tag, version_within

_FIRST_NUMBER = re.compile(r"[vV]?[0-9]+[-._][0-9]")
_SAYS_NOTHING = frozenset({"v", "ver", "version", "rel", "release", "releases", "tag", "stable", "hotfix"})
# What repositories release beside their product, with numbers of its own.
_SIDE_PRODUCT = re.compile(
    r"apis?|charts?|helm|sdk|cli|client|docs|test|tools|ui|pkg|nightly|snapshot|canary"
)


def prefix_and_version(tag: str) -> tuple[str, Version] | None:
    """Also of a tag that is no version as it stands, such as `v1.2.0_hotfix` or `1.2.0.Final`."""
    if parts := split_tag(tag):
        return parts
    version = version_within(tag)
    return (_FIRST_NUMBER.split(tag)[0], version) if version else None


def names_a_side_product(tag_or_heading: str, own: str) -> bool:
    prefix = _FIRST_NUMBER.split(tag_or_heading)[0]
    return any(map(_SIDE_PRODUCT.fullmatch, _words(prefix) ^ _words(own)))


def may_be_ours(
    prefix: str, theirs: Collection[Version], own: str, ours: Collection[Version], product: str
) -> bool:
    """True if it is `own` spelt otherwise, or `theirs` take up the numbering where `ours` leave it."""
    words, own_words = _words(prefix), _words(own)
    # In a repository called widget, `release-` and `widget_` say no more than no prefix does.
    if words == own_words or (not own_words and words == _words(product)):
        return True
    # A feed that names its product has chosen it from among the repository's others.
    is_sibling = bool(words and own_words and words.isdisjoint(own_words))
    if is_sibling or names_a_side_product(prefix, own) or any(each in ours for each in theirs):
        return False
    return any(_follows(min(theirs), version) for version in ours)


def _words(prefix: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", prefix.lower())) - _SAYS_NOTHING


def _follows(version: Version, earlier: Version) -> bool:
    major, minor, patch = (*earlier.numbers, 0)[:3]
    successors = [(major, minor, patch + 1), (major, minor + 1, 0), (major + 1, 0, 0)]
    return (*version.numbers, 0)[:3] in successors + [(major, minor, patch)] * bool(earlier.prerelease)
