"""The Cluster API contract of each release, from the metadata.yaml that a provider publishes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from releasefeed.api.compatibility import Compatibility
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import DOWNLOADS_AT_ONCE
from releasefeed.api.text import printable, shorten
from releasefeed.api.versions import Series, Version
from releasefeed.manifests.yamlio import load_documents
from releasefeed.pipeline.catalog import CatalogEntry
from releasefeed.sources.filenames import METADATA
from releasefeed.sources.source import Source

_LASTING = (Reason.NOT_FOUND, Reason.INVALID_CONTENT, Reason.TOO_LARGE)
_Metadata = dict[Series, str] | FeedError | None  # the contracts, why they cannot be read, or no such file


class Contracts:
    """From a release's own metadata.yaml, as clusterctl has it: a later patch may declare another.

    Only a release without one borrows: from the patch before it, or else from the next release that lists its
    series.
    """

    def __init__(self, source: Source, entries: list[CatalogEntry]) -> None:
        """`entries` are in version order."""
        self._source = source
        self._parse = cache(_parsed)  # Most releases of a series have the same file.
        own = self._read(entries)
        later: dict[Series, str] = {}
        borrowed: dict[Version, _Metadata] = {}
        for entry in reversed(entries):
            if isinstance(listed := own[entry.version], dict):
                later |= listed
            elif contract := later.get(entry.version.series):
                borrowed[entry.version] = {entry.version.series: contract}
        earlier: dict[Series, _Metadata] = {}
        self._metadata: dict[Version, _Metadata] = {}
        for version, listed in own.items():
            if listed is not None:
                earlier[version.series] = listed
            self._metadata[version] = earlier.get(version.series, borrowed.get(version))

    def fill_in(self, compatibility: Compatibility, version: Version) -> None:
        _fill_in(compatibility, version.series, self._metadata[version])

    def _read(self, entries: list[CatalogEntry]) -> dict[Version, _Metadata]:
        # One download serves all the releases whose listed digest is the same.
        first: dict[str, CatalogEntry] = {}
        keys = {entry.version: _asset_key(entry) for entry in entries}
        for entry in entries:
            first.setdefault(keys[entry.version], entry)
        with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
            read = dict(
                zip(first, (pool.map if len(first) > 1 else map)(self._own, first.values()), strict=True)
            )
        return {version: read[key] for version, key in keys.items()}

    def _own(self, entry: CatalogEntry) -> _Metadata:
        try:
            text = self._source.metadata(entry.assets)
        except FeedError as error:
            if error.reason not in _LASTING:
                raise
            return error
        return None if text is None else self._parse(text)


def take_contract_at_tag(source: Source, entry: CatalogEntry, compatibility: Compatibility) -> None:
    """For notes that are files on a branch, where the metadata.yaml beside them is the newest release's."""
    try:
        listed = _parsed(source.file_at(entry.tag, METADATA) or "{}")
    except FeedError as error:
        if error.reason not in _LASTING:
            raise
        listed = error
    if listed is not None:
        _fill_in(compatibility, entry.version.series, listed)


def _asset_key(entry: CatalogEntry) -> str:
    asset = entry.assets.get(METADATA)
    return asset.sha256 or asset.download_url if asset else ""


def _fill_in(compatibility: Compatibility, series: Series, listed: _Metadata) -> None:
    compatibility.contract, compatibility.contract_unknown = "", None
    if isinstance(listed, FeedError):
        compatibility.contract_unknown = shorten(printable(str(listed)), 300)
    elif listed is not None and series not in listed:
        compatibility.contract_unknown = f"{METADATA} gives no contract for {series[0]}.{series[1]}"
    elif listed:
        compatibility.contract = listed[series]


def _parsed(metadata: str) -> _Metadata:
    """The error is given, not raised, so that it is remembered too."""
    try:
        return _release_series(metadata)
    except FeedError as error:
        return error


def _release_series(metadata: str) -> dict[Series, str] | None:
    """None for another tool's file of the same name."""
    mappings = [each for each in load_documents(metadata, METADATA) if isinstance(each, dict)]
    if not mappings:
        raise FeedError(Reason.INVALID_CONTENT, f"{METADATA} holds no YAML object")
    listed = next((each["releaseSeries"] for each in mappings if "releaseSeries" in each), None)
    if listed is None:
        return None
    contracts = {}
    for series in listed if isinstance(listed, list) else []:
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            if series["contract"].isalnum() and len(series["contract"]) < 32:
                contracts[int(series["major"]), int(series["minor"])] = series["contract"]
    return contracts
