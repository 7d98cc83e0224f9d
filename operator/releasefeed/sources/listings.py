"""A forge's JSON, typed on arrival, and its paged lists, which never end early unnoticed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from pydantic import Field, TypeAdapter, ValidationError

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import LISTING_PAGES, MIB
from releasefeed.net.content import WebResource
from releasefeed.net.http_errors import TRY_AGAIN, StatusError, cut_short
from releasefeed.net.session import Session
from releasefeed.net.urls import Url

T = TypeVar("T")
Items = Annotated[list[T], Field(fail_fast=True)]

_LISTING_BYTES = 128 * MIB
# A page of releases with many assets can take the forge too long. Each size divides the one before it,
# so the listing goes on from where it is.
_TIMED_OUT = (502, 504)
_SMALLER_PAGE = {100: 50, 50: 25, 25: 5}
# Parsed JSON takes memory by its count of values, not by its length.
_MOST_VALUES = 1_000_000
# Notes that were cut in the middle of an emoji must not cost the other releases on their page.
_HALF_CHARACTER = re.compile(rb"(\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..)|\\u[dD][89a-fA-F]..")


def read_json(session: Session, resource: WebResource, shape: Any, *, watch: bool = True) -> Any:
    """None if there is no such thing."""
    answer = session.read(resource, watch=watch)
    return None if answer is None else _parse(session, resource, answer[0], shape)


class ListingCapError(FeedError):
    """The forge lists no further, as GitHub does after 1,000 releases. What came before it is sound."""


def read_pages(
    session: Session,
    resource: WebResource,
    shape: type[T],
    size_parameter: str,
    missing: FeedError,
    *,
    watch: bool = True,
) -> Iterator[T]:
    """`size_parameter` is the one in the resource's query that sets how many items a page holds."""
    first, size, count = resource.url, 0, 0
    page_size = int(dict(parse_qsl(first.query))[size_parameter])
    pages: list[WebResource] = []
    previous_body, page_count = b"", 0
    while True:
        number = _page_number(resource) or len(pages) + 1
        try:
            answer = session.read(resource, watch=watch)
        except StatusError as error:
            if error.status == 422 and pages:
                session.forget(resource)
                raise ListingCapError(
                    Reason.TOO_LARGE, f"{first} lists only {count} results; narrow the path"
                ) from error
            if error.status not in _TIMED_OUT or page_size not in _SMALLER_PAGE:
                raise
            session.forget(resource)
            page_size, page_count = _SMALLER_PAGE[page_size], 0
            resource = _with_query(resource, {size_parameter: page_size, "page": count // page_size + 1})
            continue
        if answer is None:
            raise _broken_off(first) if pages else missing
        body, headers = answer
        items = _parse(session, resource, body, Items[shape])  # type: ignore[valid-type]
        if watch and pages:
            session.note_pages([pages[-1], resource])
        if not items and not headers.next_page:
            if number <= page_count and _still_counts(session, pages[-1], number):
                raise _broken_off(first)
            return
        if not items or body == previous_body:
            raise _broken_off(first)
        pages.append(resource)
        size, count = size + len(body), count + len(items)
        if len(pages) > LISTING_PAGES or size > _LISTING_BYTES:
            raise FeedError(
                Reason.TOO_LARGE,
                f"{first} runs past the limit of {LISTING_PAGES} pages or {_LISTING_BYTES // MIB} MiB; "
                "read a changelog with the source's path",
            )
        yield from items
        previous_body, page_count = body, headers.page_count
        if headers.next_page:
            page_size = len(items)  # the server may cap it below what was asked
            resource = replace(resource, url=Url.parse(headers.next_page))
        elif len(items) == page_size:
            # An ETag does not cover the Link header, so a page can appear behind a full, unchanged one.
            resource = _with_query(resource, {"page": number + 1})
        else:
            return


def _still_counts(session: Session, page: WebResource, number: int) -> bool:
    """The count of pages may have come from the cache, and the list have shrunk since."""
    session.reject(page)
    answer = session.read(page)
    return answer is None or answer[1].page_count >= number


def _page_number(resource: WebResource) -> int | None:
    number = dict(parse_qsl(resource.url.query)).get("page", "")
    return int(number) if number.isdecimal() and len(number) < 10 else None


def _with_query(resource: WebResource, changes: dict[str, int]) -> WebResource:
    query = urlencode({**dict(parse_qsl(resource.url.query)), **changes})
    return replace(resource, url=replace(resource.url, query=query))


def _broken_off(url: Url) -> FeedError:
    return FeedError(Reason.UNREACHABLE, f"{url} lost or repeated a page of its list; {TRY_AGAIN}")


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _parse(session: Session, resource: WebResource, body: bytes, shape: Any) -> Any:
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
