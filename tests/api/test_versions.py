import random

import pytest

from releasefeed.api.ranges import parse_range
from releasefeed.api.versions import (
    parse_version,
    split_tag,
    upstream_version,
    version_in_file_name,
    version_of,
)

ASCENDING = [
    "0.9.0",
    "1.0.0-1",
    "1.0.0-alpha",
    "1.0.0-alpha.2",
    "1.0.0-alpha.10",
    "1.0.0-beta",
    "1.0.0rc1",
    "1.0.0-rc9",
    "1.0.0-rc10",
    "1.0.0",
    "1.0.0+k3s1",
    "1.0.0+k3s2",
    "1.0.0.1",
    "1.0.1",
    "1.0.39435",
    "v1.2",
    "1.10.0",
    "5.2.0",
    "5.10.0",
    "2026.01.05",
]


def test_versions_and_their_sort_keys_are_in_version_order():
    shuffled = random.Random(1).sample(ASCENDING, len(ASCENDING))
    assert sorted(shuffled, key=version_of) == ASCENDING
    assert sorted(shuffled, key=lambda text: version_of(text).sort_key) == ASCENDING


def test_spelling_does_not_make_another_version():
    assert version_of("v1.2") == version_of("1.2.0") == version_of("V1.2.0")


@pytest.mark.parametrize(
    "text", ["v1", "latest", "20260301", "1.2.x", "1.2.3 ", "\u0661.\u0662", "1.2.3-", ""]
)
def test_what_is_no_version(text):
    assert parse_version(text) is None


@pytest.mark.parametrize(
    ("tag", "prefix", "version"),
    [
        ("helm-chart-0.9.0", "helm-chart-", "0.9.0"),
        ("api/v1.2.3", "api/", "v1.2.3"),
        ("v1.2.3-rc.1.2", "", "v1.2.3-rc.1.2"),
    ],
)
def test_tags_split_into_prefix_and_version(tag, prefix, version):
    assert split_tag(tag) == (prefix, version_of(version))


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("v1.2.0-rc.1.md", "v1.2.0-rc.1"),
        ("breaking-changes-v2.0.0-beta.4.md", "v2.0.0-beta.4"),
        ("v1.10-to-v1.11.md", "v1.11"),
        ("v1.2.0-release-notes.md", "v1.2.0"),
        ("README.md", ""),
    ],
)
def test_file_names(name, version):
    assert version_in_file_name(name) == parse_version(version)


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("", "0.1.0 9.0.0-rc.1", ""),
        (">=1.10.0", "1.10.0 2.0.0-rc.1", "1.9.9 1.10.0-rc.1"),
        (">= v1.10, < 2", "1.10.0 1.99.0", "1.9.0 2.0.0-rc.1 2.0.0"),
        (">1.2", "1.3.0", "1.2.9"),
        ("<=1.2", "1.2.9", "1.3.0-rc.1"),
        ("~1.4.2", "1.4.2 1.4.9", "1.4.1 1.5.0"),
        ("^1.2.3", "1.9.0", "2.0.0 1.2.2"),
        ("^0.4.1", "0.4.9", "0.5.0"),
        ("1.x || 3.1.*", "1.0.0 3.1.7", "2.0.0 3.2.0"),
        ("1.2.0 - 1.4", "1.2.0 1.4.7", "1.5.0"),
        (">=1.0.0-0 !=1.1.0", "1.0.0-rc.1 1.1.1", "1.1.0"),
        ("=2.0.0-rc.1", "2.0.0-rc.1", "2.0.0-rc.2 2.0.0"),
    ],
)
def test_ranges(text, inside, outside):
    candidates = [*inside.split(), *outside.split()]
    assert [each for each in candidates if parse_range(text)(version_of(each))] == inside.split()


@pytest.mark.parametrize("text", ["newest", ">=", "=>1.2", "1.2 ||", ">=1.2.3.4.5"])
def test_a_wrong_range_is_named(text):
    with pytest.raises(ValueError, match=r"range|side"):
        parse_range(text)


@pytest.mark.parametrize(
    ("installed", "upstream"),
    [
        ("1.2.0-debian-12-r3", "1.2.0"),
        ("v1.2.0-eks-a5ec690", "v1.2.0"),
        ("v1.2.0-eks-a737599", "v1.2.0"),
        ("v1.2.0-eks-a-45", "v1.2.0"),
        ("v1.2.0-gke.1", "v1.2.0"),
        ("v1.2.0-rancher1", "v1.2.0"),
        ("v1.2.0-alpine", "v1.2.0"),
        ("v1.2.0-3", "v1.2.0"),
        ("v1.2.0+k3s1", "v1.2.0"),
        ("v1.2.0-rc.1-debian-12-r3", "v1.2.0-rc.1"),
        ("v1.2.0-rc.1", "v1.2.0-rc.1"),
        ("v1.2.0-rc-1", "v1.2.0-rc-1"),
        ("1.2.0b2", "1.2.0b2"),
        ("v1.2.0-SNAPSHOT", "v1.2.0-SNAPSHOT"),
        ("v1.2.1-0.20260101000000-abcdef123456", "v1.2.1-0.20260101000000-abcdef123456"),
        ("v1.2.0", "v1.2.0"),
    ],
)
def test_a_vendors_suffix_is_no_prerelease(installed, upstream):
    assert upstream_version(version_of(installed)).text == upstream


def test_a_suffix_that_the_provider_released_stays():
    fork = version_of("v1.2.0-gs.1")
    assert upstream_version(fork, {fork}) == fork
    assert upstream_version(version_of("v1.2.0-gs.1+abc"), {fork}) == fork
