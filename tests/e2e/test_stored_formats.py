"""What any release of releasefeed stored opens whole in this one."""

from pathlib import Path

import pytest
import yaml

from releasefeed.api.objects import content_digest, from_manifest, recorded_digest, to_manifest
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.status import FeedStatus


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize(
    "file", sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda file: file.stem
)
def test_stored_objects_open_whole(plane, operator, file):
    feed, *releases = yaml.safe_load_all(file.read_text())
    plane.kubectl("create", "--dry-run=server", "--validate=strict", "-f", file)
    assert holds(resolve_spec(feed["spec"]).to_json(), feed["spec"])
    assert holds(FeedStatus.model_validate(feed["status"]).to_json(), feed["status"])
    for release in releases:
        assert recorded_digest(release["metadata"]) == content_digest(release)
        assert holds(to_manifest(from_manifest(release), "orchard")["status"], release["status"])
