"""The Cluster API that a provider was built against, and the cert-manager that clusterctl installs.

Notes state these only when they move. For the other releases they are carried forward, or read from the code
at the tag. That takes a request, so it is done only for the releases that a plan may start or end on.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from releasefeed.api.compatibility import Compatibility
from releasefeed.api.errors import FeedError
from releasefeed.api.presets import Preset
from releasefeed.api.release import Release
from releasefeed.api.versions import Version, parse_version
from releasefeed.pipeline.catalog import Catalog, CatalogEntry
from releasefeed.sources.source import Source

_FURTHEST_BACK = 20  # releases that are not kept, read only for this


@dataclass(frozen=True)
class _Pin:
    field: str  # of Compatibility
    path: str
    patterns: tuple[str, ...]  # the first that matches counts


# A pseudo-version of 0.0.0 names no release.
_CORE_MODULE = r"sigs\.k8s\.io/cluster-api(?:/api)? (v(?!0\.0\.0)\S+)"
_CORE = _Pin("built_against", "go.mod", (rf"=> {_CORE_MODULE}", rf"(?m)^[ \t]*(?:require )?{_CORE_MODULE}"))
_CERT_MANAGER = _Pin(
    "cert_manager",
    "cmd/clusterctl/client/config/cert_manager_client.go",
    (r'CertManagerDefaultVersion\s{0,9}=\s{0,9}"(v[^"]{1,64})"',),
)


class BuiltWith:
    def __init__(
        self, source: Source, catalog: Catalog, preset: Preset | None, read: Callable[[CatalogEntry], Release]
    ) -> None:
        self._source, self._entries, self._preset, self._read = source, catalog.entries, preset, read
        self._pin = _CERT_MANAGER if preset and preset.core else _CORE
        self._releases: dict[Version, Release] = {}

    def fill_in(self, releases: list[Release], ends: Collection[Version]) -> None:
        """`releases` are in version order."""
        if not self._is_provider(releases):
            return
        self._releases = {release.semver: release for release in releases}
        for release in releases:
            if self._stated(release.compatibility):
                continue
            is_end = release.semver in ends
            value = self._carried(release, across_series=False, reads=is_end)
            if is_end:
                # An x.y.0 may well have moved it without a word, so the code comes before an earlier series.
                value = (
                    value
                    or self._in_code(release.semver)
                    or self._carried(release, across_series=True, reads=True)
                )
            setattr(release.compatibility, self._pin.field, value)

    def _is_provider(self, releases: list[Release]) -> bool:
        return bool(self._preset and (self._preset.core or self._preset.components)) or any(
            each.compatibility.contract or each.compatibility.built_against for each in releases
        )

    def _stated(self, compatibility: Compatibility) -> str | None:
        value: str | None = getattr(compatibility, self._pin.field)
        return value

    def _carried(self, release: Release, *, across_series: bool, reads: bool) -> str | None:
        """From earlier releases of its line, for as long as the notes list dependencies and none moves it."""
        for _ in range(_FURTHEST_BACK):
            version = release.semver
            earlier = self._before(version) if version.is_patch or across_series else None
            if earlier is None or not release.dependencies:
                return None
            if earlier not in self._releases:
                if not reads:
                    return None
                self._releases[earlier] = self._read(self._entries[earlier])
            release = self._releases[earlier]
            if value := self._stated(release.compatibility):
                return value
        return None

    def _before(self, version: Version) -> Version | None:
        """A patch follows the patch before it, and an x.y.0 the x.y.0 before it. None across a gap."""
        major, minor, patch = (*version.numbers, 0)[:3]
        earlier = parse_version(f"{major}.{minor}.{patch - 1}" if patch else f"{major}.{minor - 1}.0")
        return earlier if earlier in self._entries else None

    def _in_code(self, version: Version) -> str | None:
        try:
            text = self._source.file_at(self._entries[version].tag, self._pin.path)
        except FeedError as error:
            if error.transient:
                raise
            return None
        found = next(filter(None, (re.search(pattern, text or "") for pattern in self._pin.patterns)), None)
        return found[1] if found and parse_version(found[1]) else None
