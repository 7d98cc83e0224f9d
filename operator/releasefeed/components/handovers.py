"""Tells a CRD that is handed over from one that is removed. Pruning the first deletes objects in use."""

from releasefeed.api.presets import Handover, all_presets
from releasefeed.components.model import Components


class Successors:
    def __init__(self, new: Components, crds: set[tuple[str, str]]) -> None:
        """`crds` are the group and plural of each CRD that the new release ships."""
        self._readable = new.readable
        self._crds = crds
        self._groups = {group for group, _ in crds}

    def reason_to_keep(self, group: str, plural: str) -> str:
        """Empty if nothing shows that the CRD is still in use."""
        if (group, plural) in self._crds:
            return ""
        if handover := self._handover(group):
            return f"It now comes from {handover.to}."
        # A wildcard for a group that still has CRDs may well mean those.
        if (group, plural) in self._readable or (
            (group, "*") in self._readable and group not in self._groups
        ):
            return "The new release's roles still let it read these objects."
        return ""

    def _handover(self, group: str) -> Handover | None:
        """One of a preset whose groups these are, once no CRD that it covers is left."""
        for preset in all_presets():
            for handover in preset.handovers if self._groups.intersection(preset.groups) else ():
                if _covers(handover, group) and not any(_covers(handover, each) for each in self._groups):
                    return handover
        return None


def _covers(handover: Handover, group: str) -> bool:
    return any(f".{group}".endswith(f".{suffix}") for suffix in handover.groups)
