"""A forge's JSON, typed on arrival, and its paged lists, which are read to the end or not at all."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from pydantic import Field, TypeAdapter, ValidationError

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import LISTING_PAGES, MIB
from releasefeed.net.content import Resource
from releasefeed.net.http_errors import TRY_AGAIN, cut_short
from releasefeed.net.session import Session
from releasefeed.net.urls import Url

T = TypeVar("T")
Items = Annotated[list[T], Field(fail_fast=True)]

_LISTING_BYTES = 128 * MIB
# Parsed JSON takes memory by its count of values, not by its length.
_MOST_VALUES = 1_000_000
# Notes that were cut in the middle of an emoji must not cost the other releases on their page.
_HALF_CHARACTER = re.compile(rb"(\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..)|\\u[dD][89a-fA-F]..")


def read_json(session: Session, resource: Resource, shape: Any, *, watch: bool = True) -> Any:
    """None if there is no such thing."""
    answer = session.read(resource, watch=watch)
    return None if answer is None else _parse(session, resource, answer[0], shape)


def read_pages(
    session: Session,
    resource: Resource,
    shape: type[T],
    page_size: int,
    missing: FeedError,
    *,
    watch: bool = True,
) -> Iterator[T]:
    first, size = resource.url, 0
    previous, previous_body, page_count = resource, b"", 0
    # One more than the limit, for the empty page that may follow a full one.
    for number in range(1, LISTING_PAGES + 2):
        answer = session.read(resource, watch=watch)
        if answer is None:
            raise missing if number == 1 else _broken_off(first)
        body, facts = answer
        items = _parse(session, resource, body, Items[shape])  # type: ignore[valid-type]
        size, following = size + len(body), facts.next_page
        if not items and not following:
            if number <= page_count and _still_counts(session, previous, number):
                raise _broken_off(first)
            return
        if not items or body == previous_body:
            raise _broken_off(first)
        if number > LISTING_PAGES or size > _LISTING_BYTES:
            break
        yield from items
        if following:
            page_size = len(items)  # the server may cap it below what was asked
        elif len(items) == page_size:
            # An ETag does not cover the Link header, so a page can appear behind a full, unchanged one.
            following = _page(resource.url, number + 1)
        else:
            return
        previous, previous_body, page_count = resource, body, facts.page_count
        resource = replace(resource, url=Url.parse(following))
    raise FeedError(
        Reason.TOO_LARGE,
        f"{first} runs past the limit of {LISTING_PAGES} pages or {_LISTING_BYTES // MIB} MiB; "
        "read a changelog with the source's path",
    )


def _still_counts(session: Session, page: Resource, number: int) -> bool:
    """The count of pages may have come from the cache, and the list have shrunk since."""
    session.reject(page)
    answer = session.read(page)
    return answer is None or answer[1].page_count >= number


def _page(url: Url, number: int) -> str:
    return replace(url, query=urlencode({**dict(parse_qsl(url.query)), "page": number})).text


def _broken_off(url: Url) -> FeedError:
    return FeedError(Reason.UNREACHABLE, f"{url} lost or repeated a page of its list; {TRY_AGAIN}")


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _parse(session: Session, resource: Resource, body: bytes, shape: Any) -> Any:
    if body.count(b",") + body.count(b"[") > _MOST_VALUES:
        raise FeedError(Reason.TOO_LARGE, f"{resource.url} holds too many values for one page; check apiURL")
    if re.search(rb"\\u[dD]", body):  # rare, and far quicker to find than to mend
        body = _HALF_CHARACTER.sub(rb"\1", body)
    try:
        return _adapter(shape).validate_json(body)
    except ValidationError as error:
        session.reject(resource)
        problem = error.errors(include_input=False)[0]["msg"]
    # Raised out here, since pydantic's error quotes the body.
    if "EOF while parsing" in problem:
        raise cut_short(resource.url)
    if "recursion limit" in problem:
        raise FeedError(Reason.TOO_LARGE, f"{resource.url} is nested too deeply; check apiURL")
    raise FeedError(
        Reason.INVALID_CONTENT, f"{resource.url} did not answer as this kind of forge does; check apiURL"
    )
