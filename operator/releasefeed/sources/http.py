"""One document at a URL."""

from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.session import Session
from releasefeed.net.urls import Url
from releasefeed.sources import filenames
from releasefeed.sources.remote import RemoteSource
from releasefeed.sources.source import Document


class HttpNotes(RemoteSource):
    def __init__(self, url: str, session: Session) -> None:
        super().__init__(session)
        self._resource = WebResource(Url.parse(url), MediaType.PAGE)
        session.expect(self._resource)

    def documents(self) -> list[Document]:
        url = self._resource.url
        read, name = partial(self._text, self._resource, str(url)), PurePosixPath(unquote(url.path)).name
        return filenames.named(Document(str(url), read, path=name, url=url.without_query))
