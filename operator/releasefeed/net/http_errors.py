"""What an answer other than the one asked for means to the user."""

import re

import requests

from releasefeed.api.errors import FeedError, Reason
from releasefeed.net.credentials import Credentials
from releasefeed.net.quota import retry_after
from releasefeed.net.urls import Url

TRY_AGAIN = "try again, and check the server if it lasts"

_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<!--.{0,500}?-->\s*)?<(?:!doctype\s+html|html|head|body)\b", re.I | re.S
)
_LOGIN_FORM = re.compile(
    rb"<input\b[^<>]{0,500}\btype\s{0,5}=\s{0,5}[\"']?password"
    rb"|<(?:title|h1)\b[^<>]{0,200}>[^<]{0,200}\b(?:sign|log)[ -]?(?:in|on)\b"
    rb"|\bname=[\"']?SAMLRequest",
    re.I,
)
_VERSION_HEADING = re.compile(
    rb"<h[1-6]\b[^<>]{0,300}>(?:[^<]{0,80}<[^<>]{0,300}>){0,3}?[^<]{0,80}?\d\.\d", re.I
)
_LOGIN_PATH = re.compile(r"/(?:log[-_]?in|sign[-_]?in|sso|saml2?|oauth2?|authorize)(?:[/.]|$)", re.I)


class StatusError(FeedError):
    """An answer whose status a caller may know a way around."""

    def __init__(
        self, status: int, reason: Reason, message: str, *, retry_after: float | None = None
    ) -> None:
        super().__init__(reason, message, retry_after=retry_after)
        self.status = status


def is_html(start: bytes) -> bool:
    return bool(_HTML_START.match(start[:4096]))


def is_login_page(start: bytes, redirected_to: Url | None) -> bool:
    """A page of releases may have a login box in its corner, so one with a version as heading is not."""
    asks = _LOGIN_FORM.search(start) or (redirected_to and _LOGIN_PATH.search(redirected_to.path))
    return bool(asks) and not _VERSION_HEADING.search(start)


def login_page(url: Url) -> FeedError:
    return FeedError(
        Reason.UNAUTHORIZED,
        f"{url} answered with a login page; give a valid token in source.secretRef, "
        "or use an address that needs no browser",
    )


def web_page(url: Url) -> FeedError:
    return FeedError(
        Reason.INVALID_CONTENT,
        f"{url} answered with a web page in place of its content; check the address, apiURL and any proxy",
    )


def cut_short(url: Url) -> FeedError:
    return FeedError(Reason.UNREACHABLE, f"the answer from {url} was cut short or garbled; {TRY_AGAIN}")


def refusal(response: requests.Response, url: Url, credentials: Credentials | None) -> FeedError:
    """`credentials` are those that were sent."""
    status = response.status_code
    if status in (401, 403):
        if credentials is None:
            remedy = "give a token for that host in source.secretRef"
        elif status == 401:
            remedy = f"the credentials in {credentials.origin} are wrong, expired or revoked; replace them"
        else:
            remedy = f"give the credentials in {credentials.origin} read access to the repository"
        return FeedError(Reason.UNAUTHORIZED, f"{url} answered {status}; {remedy}")
    if status == 407:
        return FeedError(
            Reason.UNREACHABLE, "the proxy wants credentials; put them in HTTP_PROXY as user:password@host"
        )
    if 400 <= status < 500 and status != 408:
        return StatusError(
            status, Reason.INVALID_CONTENT, f"{url} answered {status}; check the source's address"
        )
    return StatusError(
        status,
        Reason.UNREACHABLE,
        f"{url} answered {status}; {TRY_AGAIN}",
        retry_after=retry_after(response.headers),
    )
