"""`releasefeed parse`."""

from dataclasses import replace
from pathlib import Path

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.model import Json
from releasefeed.api.objects import to_manifest, valid_name
from releasefeed.api.versions import split_tag
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import warn
from releasefeed.cli.parallel import on_every_core
from releasefeed.cli.render.releases import emit_releases
from releasefeed.pipeline.catalog import Catalog, CatalogEntry
from releasefeed.pipeline.reading import ReleaseReader
from releasefeed.sources.local import LocalNotes
from releasefeed.sources.source import DocumentType


def parse_notes(scope: Scope, path: str, version: str | None) -> None:
    source, spec = LocalNotes(path), FeedSpec()
    documents = source.documents()
    if version is not None:
        parts = split_tag(version.strip())
        if parts is None:
            raise FeedError(Reason.INVALID_SPEC, f"--version {version!r} is not a version such as v1.2.3")
        documents = [each for each in documents if each.type != DocumentType.INDEX] or documents
        if len(documents) > 1:
            raise FeedError(
                Reason.INVALID_SPEC, f"--version names one release, and {path} holds several files"
            )
        documents = [replace(document, tag=parts[1].text) for document in documents]
    catalog = Catalog(documents, spec)
    feed = "stdin" if path == "-" else valid_name(Path(path).absolute().stem.lower(), 63)

    def read(entries: list[CatalogEntry]) -> list[Json]:
        reader = ReleaseReader(source, spec, catalog)
        return [to_manifest(release, feed) for release in reader.read(entries, is_part=True)]

    batches = on_every_core(read, list(catalog.entries.values()))
    manifests = [each for batch in batches for each in batch][::-1]
    faults = [message for each in manifests if (message := each["status"].get("notesMessage"))]
    if len(faults) == len(manifests):
        raise FeedError(Reason.INVALID_CONTENT, faults[0])
    for message in (*faults, *catalog.unread):
        warn(message)
    emit_releases(scope.output, manifests, in_full=len(manifests) == 1 or scope.output == "markdown")
