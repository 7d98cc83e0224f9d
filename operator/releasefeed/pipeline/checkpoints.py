"""A source as the operator opens it: able to tell whether anything changed since the last read."""

import hashlib
from collections.abc import Mapping

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.ids import digest
from releasefeed.api.release import Release
from releasefeed.api.status import Checkpoint
from releasefeed.api.versions import Version
from releasefeed.net.session import Session
from releasefeed.pipeline.fetching import Fetched
from releasefeed.pipeline.revisions import reader_revision
from releasefeed.sources.factory import open_source
from releasefeed.upgrade.route import find_route, stability_of


def config_map_digest(data: Mapping[str, bytes]) -> str | None:
    return digest({key: hashlib.sha256(value).hexdigest() for key, value in data.items()}) if data else None


def outage_in(fetched: Fetched) -> FeedError | None:
    """One that cost only a guide, or a release's notes."""
    return next((fault for fault in fetched.faults if fault.transient), None)


class OpenSource:
    def __init__(self, spec: FeedSpec, session: Session, config_map: Mapping[str, bytes]) -> None:
        self.spec, self.session, self._config_map = spec, session, config_map
        self.source = open_source(spec.source, session, config_map)

    def is_unchanged_since(self, checkpoint: Checkpoint, installed: Version | None) -> bool:
        if checkpoint.inputs != self._inputs(installed):
            return False
        return self.spec.source.config_map is not None or self.session.unchanged(checkpoint.validators)

    def lost_and_needed(
        self,
        fetched: Fetched,
        checkpoint: Checkpoint,
        stored: Mapping[Version, Release],
        installed: Version | None,
    ) -> list[Release]:
        """Stored releases that the source has lost and the plan crosses. Later ones carry their changes."""
        lost = [version for version in stored if version not in fetched.known]
        if not lost or checkpoint.source != self._source_digest:
            return []
        self._require_whole_answer(lost)
        if installed is None:
            return []
        route = find_route(self.spec, stability_of(fetched.releases), installed)
        # One that may be among what was left out is kept as it is.
        return [
            stored[each].model_copy(update={"withdrawn": fetched.lacks(each) or stored[each].withdrawn})
            for each in lost
            if route.needs(each)
        ]

    def _require_whole_answer(self, lost: list[Version]) -> None:
        if self.session.may_be_cut:
            raise FeedError(
                Reason.UNREACHABLE,
                f"the notes lack {max(lost)} and state no length, so they may be cut short; "
                "delete the ProviderReleases that are gone for good",
            )
        if self.session.listing_has_moved():
            raise FeedError(
                Reason.UNREACHABLE, "the list of releases changed while it was read; trying again"
            )

    @property
    def _source_digest(self) -> str:
        place = self.spec.source.model_dump(mode="json", exclude_none=True, exclude={"secret_ref"})
        return digest([place, self.spec.versions.tag_prefix])

    def checkpoint(self, fetched: Fetched, installed: Version | None) -> Checkpoint:
        return Checkpoint(
            inputs="" if outage_in(fetched) else self._inputs(installed),
            source=self._source_digest,
            config_map=config_map_digest(self._config_map),
            validators=self.session.validators(),
            installed=installed.text if installed else None,
            highest=fetched.highest.text,
            gaps=fetched.gaps,
            left_out=fetched.left_out,
        )

    def _inputs(self, installed: Version | None) -> str:
        """All but the source's answers that decides which releases are stored, and how they read."""
        return digest(
            [
                reader_revision(self.spec),
                self.spec.model_dump(mode="json", include={"source", "versions", "crds", "guides"}),
                self.spec.upgrade and self.spec.upgrade.target,
                installed.text if installed else None,
                config_map_digest(self._config_map),
            ]
        )
