"""A source as the operator opens it: able to tell whether anything changed since the last read."""

import hashlib
from collections.abc import Iterable, Mapping

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.ids import digest
from releasefeed.api.status import Checkpoint
from releasefeed.api.versions import Version
from releasefeed.net.session import Session
from releasefeed.pipeline.fetching import Fetched
from releasefeed.pipeline.revisions import reader_revision
from releasefeed.sources.configmap import ConfigMapNotes
from releasefeed.sources.factory import open_source
from releasefeed.sources.source import Source


class OpenSource:
    def __init__(self, spec: FeedSpec, session: Session, config_map: Mapping[str, bytes]) -> None:
        self._spec, self.session, self._config_map = spec, session, config_map
        location = spec.source.config_map
        self.source: Source = (
            ConfigMapNotes(location.name, config_map, location.key, session)
            if location
            else open_source(spec.source, session)
        )

    def is_unchanged_since(self, checkpoint: Checkpoint, installed: Version | None) -> bool:
        if checkpoint.inputs != self._inputs(installed):
            return False
        return self._spec.source.config_map is not None or self.session.unchanged(checkpoint.validators)

    def refuse_if_partial(self, fetched: Fetched, checkpoint: Checkpoint, stored: Iterable[Version]) -> None:
        """A release counts as withdrawn only on an answer that is sure to be whole."""
        lost = [version for version in stored if version not in fetched.known]
        if not lost or checkpoint.source != self._source_digest:
            return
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
        return digest([self._spec.source.to_json(), self._spec.versions.tag_prefix])

    def checkpoint(self, fetched: Fetched, installed: Version | None) -> Checkpoint:
        return Checkpoint(
            inputs="" if any(fault.transient for fault in fetched.faults) else self._inputs(installed),
            source=self._source_digest,
            validators=self.session.validators(),
            installed=installed.text if installed else None,
            highest=fetched.highest.text,
            gaps=fetched.gaps,
        )

    def _inputs(self, installed: Version | None) -> str:
        """All but the source's answers that decides which releases are stored, and how they read."""
        return digest(
            [
                reader_revision(self._spec),
                self._spec.model_dump(mode="json", include={"source", "versions", "crds", "guides"}),
                self._spec.upgrade and self._spec.upgrade.target,
                installed.text if installed else None,
                {key: hashlib.sha256(value).hexdigest() for key, value in self._config_map.items()},
            ]
        )
