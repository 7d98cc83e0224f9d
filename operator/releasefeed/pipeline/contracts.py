"""The Cluster API contract of each series, from the metadata.yaml that a provider publishes."""

from contextlib import suppress
from functools import cache

from releasefeed.api.compatibility import Compatibility
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.text import printable, shorten
from releasefeed.api.versions import Series
from releasefeed.pipeline.catalog import CatalogEntry
from releasefeed.sources.filenames import METADATA
from releasefeed.sources.source import Source

_LASTING = (Reason.NOT_FOUND, Reason.INVALID_CONTENT, Reason.TOO_LARGE)


class Contracts:
    """From the highest release of each series that has a readable metadata.yaml, else from a later one's."""

    def __init__(self, source: Source, entries: list[CatalogEntry]) -> None:
        """`entries` are in version order."""
        self._stated: dict[Series, str] = {}
        self._problems: dict[Series, str] = {}
        answered: set[Series] = set()
        parse = cache(_parsed)  # A folder has one metadata.yaml for all of its releases.
        for entry in reversed(entries):
            series = entry.version.series
            try:
                if series in answered or (text := source.metadata(entry.assets)) is None:
                    continue
                listed = parse(text)
            except FeedError as error:
                if error.reason not in _LASTING:
                    raise
                listed = error
            if isinstance(listed, FeedError):
                self._problems.setdefault(series, shorten(printable(str(listed)), 300))
                continue
            answered.add(series)
            if listed is not None:
                self._stated |= {each: contract for each, contract in listed.items() if each <= series}
                self._problems[series] = f"{METADATA} gives no contract for {series[0]}.{series[1]}"

    def fill_in(self, compatibility: Compatibility, series: Series) -> None:
        compatibility.contract = self._stated.get(series, "")
        compatibility.contract_unknown = None if compatibility.contract else self._problems.get(series)


def _parsed(metadata: str) -> dict[Series, str] | FeedError | None:
    """The error is given, not raised, so that it is remembered too."""
    try:
        return _release_series(metadata)
    except FeedError as error:
        return error


def _release_series(metadata: str) -> dict[Series, str] | None:
    """None for another tool's file of the same name."""
    from releasefeed.manifests.yamlio import load_documents  # Most notes come without metadata.yaml.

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
