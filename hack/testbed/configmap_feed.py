"""A small provider whose notes live in a ConfigMap, for tests that need a feed and no forge."""

from typing import Any

from hack.testbed.feeds import config_map, feed_manifest

# Up to v1.1.0 the upgrade is Clear. v1.2.0 makes it ActionRequired.
NOTES = """\
## v1.2.0

### Breaking changes

- The `--legacy` flag has been removed.

### Security

- Fix CVE-2026-12345 in the webhook server.

## v1.1.0

### Features

- Add a dry-run mode.

## v1.0.0

### Features

- First release.
"""


def widget_feed(namespace: str, name: str, target: str | None = None, **spec: Any) -> dict[str, Any]:
    """With a target, the feed plans an upgrade from v1.0.0."""
    if target:
        spec["upgrade"] = {"installed": {"version": "v1.0.0"}, "target": target, "notesOnly": True}
    return feed_manifest(name, {"source": {"configMap": {"name": "widget-notes"}}, **spec}, namespace)


def widget_notes(namespace: str) -> dict[str, Any]:
    return config_map("widget-notes", namespace, {"CHANGELOG.md": NOTES})
