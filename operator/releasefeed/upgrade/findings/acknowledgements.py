"""What a feed acknowledges, and which of that a plan had no use for."""

import difflib
from collections.abc import Iterable

from releasefeed.api.feed import Acknowledgement, FeedSpec
from releasefeed.api.versions import Version, parse_version


class Acknowledgements:
    """Remembers what it was asked, so make one for each plan."""

    def __init__(self, spec: FeedSpec) -> None:
        given = spec.upgrade.acknowledged if spec.upgrade else []
        self._given = {(each.id, parse_version(each.release or "")): each for each in given}
        self._asked: set[tuple[str | None, Version | None]] = set()

    def of_release(self, release: Version) -> Acknowledgement | None:
        """It waives what could not be read of the release, and no finding."""
        return self._find(None, release)

    def of_id(self, id_: str, releases: Iterable[Version] = ()) -> Acknowledgement | None:
        """One that names `id_`, with no release or with one of `releases`."""
        matches = [self._find(id_, release) for release in (None, *releases)]
        return next(filter(None, matches), None)

    def unused(self, installed: Version, target: Version) -> list[str]:
        """A message for each one that matched nothing, and so may be mistyped."""
        known = sorted({id_ for id_, _ in self._asked if id_})
        messages = []
        for id_, release in self._given:
            if (id_, release) in self._asked or (release and not installed < release <= target):
                continue
            if id_ is None:
                messages.append(f"the acknowledged release {release} is not a release of this feed")
            elif id_ in known:
                messages.append(f"the acknowledged id {id_} is not a finding of release {release}")
            else:
                similar = difflib.get_close_matches(id_, known[:2000], 1, 0.7)
                hint = f"did you mean {similar[0]}?" if similar else "it is mistyped, or no longer needed"
                messages.append(f"the acknowledged id {id_} matches no finding of this plan; {hint}")
        return messages

    def _find(self, id_: str | None, release: Version | None) -> Acknowledgement | None:
        self._asked.add((id_, release))
        return self._given.get((id_, release))
