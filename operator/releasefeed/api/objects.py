"""Releases as Kubernetes objects: their names, labels and content."""

import re

from releasefeed.api.ids import digest
from releasefeed.api.model import Json
from releasefeed.api.release import Release

GROUP = "releasefeed.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"
FEED_KIND, FEEDS = "ReleaseFeed", "releasefeeds"
RELEASE_KIND, RELEASES = "ProviderRelease", "providerreleases"
FEED_LABEL = f"{GROUP}/feed"
DIGEST_ANNOTATION = f"{GROUP}/digest"
REQUEST_ANNOTATION = f"{GROUP}/requested-at"
PROGRESS_ANNOTATION = f"{GROUP}/progress"
DEFAULT_OPERATOR_NAMESPACE = "releasefeed-system"


def release_name(feed: str, version: str) -> str:
    return valid_name(f"{feed}-{version}", 253)


def feed_label(feed: str) -> str:
    return valid_name(feed, 63)


def to_manifest(release: Release, feed: str) -> Json:
    status = release.to_json()
    return {
        "apiVersion": API_VERSION,
        "kind": RELEASE_KIND,
        "metadata": {"name": release_name(feed, release.version), "labels": {FEED_LABEL: feed_label(feed)}},
        "spec": {"feed": feed, "version": status.pop("version")},
        "status": status,
    }


def from_manifest(manifest: Json) -> Release:
    return Release.model_validate({**manifest["status"], "version": manifest["spec"]["version"]})


def content_digest(manifest: Json) -> str:
    return digest([manifest.get("spec"), manifest.get("status")])


def recorded_digest(metadata: Json) -> str | None:
    """Equal to `content_digest` while the content is what the operator wrote."""
    recorded: str | None = metadata.get("annotations", {}).get(DIGEST_ANNOTATION)
    return recorded


def valid_name(text: str, length: int) -> str:
    parts = (re.sub(r"[^a-z0-9]", "-", part).strip("-") for part in text.lower().split("."))
    name = ".".join(part for part in parts if part)
    if name == text and len(name) <= length:
        return name
    return f"{name[: length - 9].rstrip('-.')}-{digest(text)[:8]}".lstrip("-")
