"""`releasefeed parse`."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.model import Json
from releasefeed.api.objects import to_manifest, valid_name
from releasefeed.api.versions import split_tag
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import as_json, warn
from releasefeed.cli.parallel import in_batches
from releasefeed.cli.render.releases import emit_releases
from releasefeed.pipeline.catalog import Catalog, CatalogEntry
from releasefeed.pipeline.reading import ReleaseReader
from releasefeed.sources.local import LocalNotes
from releasefeed.sources.source import DocumentType

# What stands around the items in the output of `as_json`.
_OPENING, _CLOSING = b'{\n  "items": [\n', b"\n  ]\n}\n"


class _ParsedReleases(NamedTuple):
    """Releases, highest first. JSON is written where they are read, since text is far cheaper to hand on."""

    faults: list[str]
    manifests: list[Json]
    json: bytes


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
    is_json = scope.output == "json"

    def read(entries: list[CatalogEntry]) -> _ParsedReleases:
        releases = ReleaseReader(source, spec, catalog).read(entries, is_part=True)[::-1]
        faults = [release.notes_message for release in releases if release.notes_message]
        manifests = [to_manifest(release, feed) for release in releases]
        if is_json:
            return _ParsedReleases(faults, [], as_json({"items": manifests})[len(_OPENING) : -len(_CLOSING)])
        return _ParsedReleases(faults, manifests, b"")

    batches = in_batches(read, list(catalog.entries.values()))[::-1]
    faults = [fault for batch in batches for fault in batch.faults]
    if len(faults) == len(catalog.entries):
        raise FeedError(Reason.INVALID_CONTENT, faults[0])
    for message in (*faults, *catalog.unread):
        warn(message)
    if is_json:
        for number, batch in enumerate(batches):
            click.echo((b",\n" if number else _OPENING) + batch.json, nl=False)
        click.echo(_CLOSING, nl=False)
    else:
        manifests = [each for batch in batches for each in batch.manifests]
        emit_releases(scope.output, manifests, in_full=len(manifests) == 1 or scope.output == "markdown")
