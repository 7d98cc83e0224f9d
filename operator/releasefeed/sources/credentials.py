"""A source's credentials, from a Secret or from the environment.

The Secret names the host that may see them, not the feed: whoever can write a feed could otherwise send any
token in the namespace to a server of their own.
"""

import os
import re
import ssl
from collections.abc import Mapping

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import SourceSpec
from releasefeed.api.text import decode
from releasefeed.net.credentials import Credentials, GitHubApp, is_token
from releasefeed.net.urls import Url
from releasefeed.sources.hosts import api_url, github_api_host, source_url
from releasefeed.sources.sites import PUBLIC_APIS

_APP_KEYS = ("githubAppID", "githubAppInstallationID", "githubAppPrivateKey")
_KEYS = ("token", "host", "ca.crt", *_APP_KEYS)
_ISSUERS = {"github": re.compile(r"gh[opsur]_|github_pat_"), "gitlab": re.compile(r"glpat-")}


def credentials_from_secret(data: Mapping[str, bytes], name: str, spec: SourceSpec) -> Credentials:
    origin = f"Secret {name}"
    values = {key: decode(data[key], f"{key} in {origin}").strip() for key in _KEYS if key in data}
    token, authorities = values.get("token", ""), values.get("ca.crt", "")
    app = _app(values, origin, spec)
    if not (token or app or (authorities and "token" not in values)):
        raise _refused(f"{origin} has no token; add the key token, or {', '.join(_APP_KEYS)}")
    if token and app:
        raise _refused(f"{origin} has both a token and a GitHub App; keep one")
    if token:
        _check_token(token, f"the token in {origin}")
    if authorities:
        _check_certificates(authorities, origin)
    host = values.get("host") or _public_host(token, origin, spec)
    return Credentials(origin, _bind(host, origin, spec), token, app, authorities)


def credentials_from_environment(spec: SourceSpec) -> Credentials | None:
    url = source_url(spec) if spec.github else None
    if url is None:
        return None
    variables = ["GITHUB_TOKEN", "GH_TOKEN"]
    if url.authority != Url.parse(PUBLIC_APIS["github"]).authority:
        if not _names(os.environ.get("GH_HOST", ""), url, spec):
            return None
        variables = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", *variables]
    for variable in variables:
        if token := os.environ.get(variable, "").strip():
            _check_token(token, variable)
            return Credentials(variable, url.authority, token, ambient=True)
    return None


def _app(values: Mapping[str, str], origin: str, spec: SourceSpec) -> GitHubApp | None:
    missing = [key for key in _APP_KEYS if not values.get(key)]
    if len(missing) == len(_APP_KEYS):
        return None
    if missing:
        raise _refused(f"{origin} describes a GitHub App in part; add {' and '.join(missing)}")
    if not spec.github:
        raise _refused(f"{origin} holds a GitHub App, which works only with source.github; use a token")
    app_id, installation, key = (values[key] for key in _APP_KEYS)
    if not re.fullmatch(r"[0-9]{1,20}", installation):
        raise _refused(f"githubAppInstallationID in {origin} is not a number; correct it")
    token_url = Url.parse(f"{api_url(spec)}/app/installations/{installation}/access_tokens")
    return GitHubApp(app_id, token_url, key)


def _public_host(token: str, origin: str, spec: SourceSpec) -> str:
    kind = spec.kinds[0]
    if kind not in PUBLIC_APIS:
        raise _refused(f"{origin} does not say which host it is for; add the key host")
    for issuer, prefix in _ISSUERS.items():
        if issuer != kind and prefix.match(token):
            raise _refused(f"{origin} holds a {issuer} token, which is not sent to {kind}; use another")
    return PUBLIC_APIS[kind]


def _bind(host: str, origin: str, spec: SourceSpec) -> str:
    named, url = _parse_host(host), source_url(spec)
    if named is None:
        raise _refused(f"host in {origin} is not a host name such as git.example.com; correct it")
    if url is None:
        return named.authority
    if not _names(host, url, spec):
        raise _refused(
            f"{origin} is not for {url.authority}, so it is not sent there; "
            f"if it is meant to be, set the Secret's key host to {url.authority}"
        )
    return url.authority


def _names(host: str, url: Url, spec: SourceSpec) -> bool:
    """A host without a port stands for the source's port."""
    named = _parse_host(host)
    if named is None:
        return False
    name = github_api_host(named.host) if spec.github else named.host
    has_port = re.search(r":[0-9]+(/|$)", host)
    return name == url.host and (not has_port or named.port == url.port)


def _parse_host(host: str) -> Url | None:
    try:
        return Url.parse(host if "://" in host else f"https://{host}")
    except FeedError:
        return None


def _check_token(token: str, name: str) -> None:
    if not is_token(token):
        raise _refused(f"{name} has spaces, line breaks or other odd characters; store the bare token")


def _check_certificates(pem: str, origin: str) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, TypeError) as error:
        raise _refused(f"ca.crt in {origin} is not a PEM certificate; correct it") from error


def _refused(message: str) -> FeedError:
    return FeedError(Reason.UNAUTHORIZED, message)
