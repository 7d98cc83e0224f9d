"""A ReleaseFeed in a file, as `plan -f` and `--base` read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import click

from releasefeed.api.configdata import config_map_data
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import NOTES_BYTES
from releasefeed.api.model import Json
from releasefeed.api.objects import API_VERSION, FEED_KIND
from releasefeed.api.text import decode
from releasefeed.manifests.yamlio import load_documents


@dataclass(frozen=True)
class FeedFile:
    name: str
    namespace: str | None
    written_spec: object
    others: list[Json]

    def config_map(self, name: str) -> dict[str, bytes] | None:
        """The notes, where the file brings its ConfigMap along."""
        found = (each for each in self.others if each.get("kind") == "ConfigMap" and _name(each) == name)
        try:
            return next(map(config_map_data, found), None)
        except (AttributeError, TypeError, ValueError) as error:
            raise FeedError(Reason.INVALID_SPEC, f"the values of ConfigMap {name} must be text") from error


def read_feed_file(path: str, name: str | None) -> FeedFile:
    objects = list(_objects(load_documents(_read(path), path)))
    feeds = [each for each in objects if each.get("kind") == FEED_KIND]
    chosen = [each for each in feeds if name in (None, _name(each))]
    if not chosen:
        raise FeedError(Reason.NOT_FOUND, f"{path} holds no ReleaseFeed{f' named {name}' if name else ''}")
    if len(chosen) > 1:
        names = ", ".join(map(_name, chosen))
        raise FeedError(Reason.INVALID_SPEC, f"{path} holds several feeds ({names}); name one as FEED")
    (feed,) = chosen
    if feed.get("apiVersion") != API_VERSION:
        raise FeedError(Reason.INVALID_SPEC, f"the apiVersion of the feed in {path} must be {API_VERSION}")
    if misplaced := sorted(map(str, feed.keys() - {"apiVersion", "kind", "metadata", "spec", "status"})):
        raise FeedError(
            Reason.INVALID_SPEC, f"{misplaced[0]} in {path} is not a field of a feed; indent it under spec"
        )
    return FeedFile(_name(feed), _metadata(feed).get("namespace"), _without_nulls(feed.get("spec")), objects)


def _read(path: str) -> str:
    try:
        with click.open_file(path, "rb") as file:
            data = file.read(NOTES_BYTES + 1)
    except OSError as error:
        raise FeedError(Reason.NOT_FOUND, f"cannot read {path}: {error.strerror}") from error
    if len(data) > NOTES_BYTES:
        raise FeedError(Reason.TOO_LARGE, f"{path} is over 16 MiB, which is too large for a feed")
    return decode(data, path)


def _objects(documents: list[Any]) -> Iterator[Json]:
    for document in documents:
        if isinstance(document, dict):
            items = document.get("items")
            yield from _objects(items) if isinstance(items, list) else [document]


def _metadata(manifest: Json) -> Json:
    metadata = manifest.get("metadata")
    return metadata if isinstance(metadata, dict) else {}


def _name(manifest: Json) -> str:
    return str(_metadata(manifest).get("name", ""))


def _without_nulls(value: object) -> object:
    """The API server drops a key with nothing after it, such as an emptied `acknowledged:`."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value
