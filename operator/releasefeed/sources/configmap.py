"""Notes kept in a ConfigMap, for clusters that reach no forge."""

from collections.abc import Mapping
from functools import partial

from releasefeed.api.errors import FeedError, Reason
from releasefeed.net.session import Session
from releasefeed.sources import filenames
from releasefeed.sources.remote import RemoteSource
from releasefeed.sources.source import Asset, Document


class ConfigMapNotes(RemoteSource):
    def __init__(self, name: str, data: Mapping[str, bytes], key: str | None, session: Session) -> None:
        super().__init__(session)
        self._name, self._data, self._key = name, data, key

    def documents(self) -> list[Document]:
        if self._key is None:
            keys = [key for key in sorted(self._data) if not filenames.is_hidden(key)]
            return filenames.notes_among(map(self._document, keys), any_suffix=True)
        if self._key not in self._data:
            raise FeedError(
                Reason.NOT_FOUND, f"ConfigMap {self._name} has no key {self._key}; add it or correct key"
            )
        return filenames.named(self._document(self._key))

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        return self._document(filenames.METADATA).read() if filenames.METADATA in self._data else None

    def _document(self, key: str) -> Document:
        name = f"{key} in ConfigMap {self._name}"
        return Document(name, partial(filenames.as_text, self._data[key], name), path=key)
