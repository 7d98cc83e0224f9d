"""Finds what the names in a hop's notes stand for, in the CRDs and components of the hop's two ends."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from releasefeed.api.changes import StockContainer
from releasefeed.api.subjects import ResolvedName


class NameResolver:
    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def add_crd(self, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None) -> None:
        """The `spec` of one CRD in each release that has it."""

    def add_containers(self, old: Sequence[StockContainer], new: Sequence[StockContainer]) -> None:
        """Every container of each release."""

    def resolved(self) -> list[ResolvedName]:
        return []
