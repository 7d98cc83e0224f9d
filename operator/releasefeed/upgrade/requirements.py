"""What a hop needs of the cluster: a Kubernetes version, and a Cluster API contract."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from releasefeed.api.facts import ClusterFacts
from releasefeed.api.feed import FeedSpec
from releasefeed.api.finding import Basis, Finding
from releasefeed.api.ids import finding_id
from releasefeed.api.presets import all_presets, contracts_accepted_by, preset_named
from releasefeed.api.release import Release
from releasefeed.api.versions import Version, parse_version

_MINIMUM_WORD = re.compile(
    "this|the|release|now|is|has|been|to|of|at|least|or|and|later|newer|higher|above|k8s|kubernetes|version"
    "|management|cluster|minim(um|al)|supported|require[sd]?|needs|bump(ed)?|raised?|increased?"
)


@dataclass(frozen=True)
class Requirement:
    """One that is not known to be met."""

    release: Version
    finding: Finding
    blocks: bool


def requirements_of(
    spec: FeedSpec, hop: Sequence[Release], contract_before: str, cluster: ClusterFacts
) -> Iterator[Requirement]:
    """`hop` is in version order and ends with the release that gets applied."""
    yield from _kubernetes(hop, cluster)
    if hop[-1].compatibility.contract:
        check = _core_contract if _is_core(spec) else _provider_contract
        yield from check(hop[-1], contract_before, cluster)
    elif contract_before or hop[-1].compatibility.contract_unknown:
        yield _unknown_contract(hop[-1], cluster)


def restates_met_minimum(finding: Finding, release: Release, cluster: ClusterFacts) -> bool:
    """True for an unflagged entry that says no more than a Kubernetes minimum which this cluster meets."""
    minimum, running = _minimum(release), _running(cluster)
    if finding.basis != Basis.INFERRED or minimum is None or running is None or running < minimum:
        return False
    words = re.findall(r"v?\d+(?:\.\d+)+|\w+", finding.title.lower())
    others = {parse_version(word) for word in words if not _MINIMUM_WORD.fullmatch(word)}
    is_whole_entry = len(finding.description.splitlines()) <= 1 and ". " not in finding.description
    return is_whole_entry and others == {minimum}


def _minimum(release: Release) -> Version | None:
    return parse_version(release.compatibility.kubernetes.lstrip(">= "))


def _running(cluster: ClusterFacts) -> Version | None:
    # Vendors add suffixes, as in v1.30.0-eks-a737599, that would sort as prereleases.
    return parse_version((cluster.kubernetes or "").partition("-")[0].partition("+")[0])


def _kubernetes(hop: Sequence[Release], cluster: ClusterFacts) -> Iterator[Requirement]:
    stated = [(minimum, release) for release in hop if (minimum := _minimum(release))]
    if not stated:
        return
    minimum, release = max(stated, key=lambda pair: pair[0])
    running = _running(cluster)
    title = f"Needs Kubernetes {minimum.text.lstrip('v')} or later"
    if running is None:
        yield _requirement(release, title, "No cluster was looked at, so check its version.", blocks=False)
    elif running < minimum:
        yield _requirement(
            release, title, f"This cluster runs {cluster.kubernetes}. Upgrade it first.", blocks=True
        )


def _provider_contract(release: Release, before: str, cluster: ClusterFacts) -> Iterator[Requirement]:
    contract = release.compatibility.contract
    title = f"Needs a Cluster API that accepts contract {contract}"
    if cluster.core_contracts is None:
        yield from _unverified(release, title, contract != before, cluster)
    elif contract not in cluster.core_contracts:
        accepted = " and ".join(cluster.core_contracts)
        yield _requirement(release, title, f"Cluster API in this cluster accepts {accepted}.", blocks=True)


def _core_contract(release: Release, before: str, cluster: ClusterFacts) -> Iterator[Requirement]:
    contract = release.compatibility.contract
    accepted = contracts_accepted_by(release.semver)
    accepted = accepted if contract in accepted else [contract]
    title = f"Needs every provider on contract {' or '.join(accepted)}"
    if cluster.provider_contracts is None:
        yield from _unverified(release, title, before not in accepted, cluster)
        return
    moving = {component for preset in all_presets() if preset.core for component in preset.components}
    for provider, contracts in sorted(cluster.provider_contracts.items()):
        if provider not in moving and not set(contracts) & set(accepted):
            detail = f"{provider} implements {' and '.join(contracts)}. Upgrade it too."
            yield _requirement(release, f"{title}, and {provider} is not", detail, blocks=True)


def _unknown_contract(release: Release, cluster: ClusterFacts) -> Requirement:
    """It blocks wherever a known contract could have."""
    cause = release.compatibility.contract_unknown or "It has no metadata.yaml, as earlier releases do"
    title = f"The Cluster API contract of {release.version} is not known"
    could_block = cluster.core_contracts or cluster.provider_contracts or cluster.unreadable
    return _requirement(release, title, f"{cause}. Check the contract yourself.", blocks=bool(could_block))


def _unverified(release: Release, title: str, is_new: bool, cluster: ClusterFacts) -> Iterator[Requirement]:
    if is_new or cluster.unreadable:
        detail = cluster.unreadable or "No Cluster API installation was looked at, so check its contract."
        yield _requirement(release, title, detail, blocks=cluster.unreadable is not None)


def _requirement(release: Release, title: str, detail: str, *, blocks: bool) -> Requirement:
    finding = Finding(id=finding_id(title.lower()), title=title, description=detail, url=release.url)
    return Requirement(release.semver, finding, blocks)


def _is_core(spec: FeedSpec) -> bool:
    if spec.provider:
        return preset_named(spec.provider).core
    core = preset_named("cluster-api")
    record = spec.upgrade and spec.upgrade.installed and spec.upgrade.installed.from_
    if record and (record.kind == "CoreProvider" or record.name in core.components):
        return True
    return spec.source.forge is not None and spec.source.forge.repository == core.repository
