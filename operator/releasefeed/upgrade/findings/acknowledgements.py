"""What a feed acknowledges, and which of that a plan had no use for."""

from collections.abc import Iterable

from releasefeed.api.feed import Acknowledgement, FeedSpec
from releasefeed.api.text import counted
from releasefeed.api.versions import Version, parse_version
from releasefeed.upgrade.findings.spelling import near_spellings

_NAMED = 5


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
        """A line for each one that looks mistyped, and one line for all that a finished upgrade left."""
        known = {id_ for id_, _ in self._asked if id_}
        by_typo = {typo: id_ for id_ in sorted(known) for typo in near_spellings(id_)}
        messages, left_over = [], []
        for id_, release in self._given:
            if (id_, release) in self._asked or (release and release > target):
                continue
            if release and release <= installed:
                left_over.append(id_ or f"release {release}")
            elif id_ is None:
                messages.append(f"the acknowledged release {release} is not a release of this feed")
            elif id_ in known:
                messages.append(f"the acknowledged id {id_} is not a finding of release {release}")
            elif meant := next(filter(None, map(by_typo.get, near_spellings(id_))), None):
                messages.append(f"the acknowledged id {id_} matches no finding; did you mean {meant}?")
            else:
                left_over.append(id_)
        if left_over:
            more = f" and {len(left_over) - _NAMED} more" if len(left_over) > _NAMED else ""
            messages.append(
                f"this plan has no use for {counted(len(left_over), 'acknowledgement')} (it needs none "
                f"for {installed} or an earlier release): {', '.join(left_over[:_NAMED])}{more}"
            )
        return messages

    def _find(self, id_: str | None, release: Version | None) -> Acknowledgement | None:
        self._asked.add((id_, release))
        return self._given.get((id_, release))
