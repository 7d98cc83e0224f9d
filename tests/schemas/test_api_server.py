"""What a real API server does to stored objects, where no validation error shows it."""

import time

import pytest

from tests.schemas.builders import compared, crd, fields, version, widget

STRING = {"type": "string"}
MAP = {"type": "object", "additionalProperties": STRING}
LIST = {"type": "array", "items": STRING}


def install(control_plane, definition):
    control_plane.apply(definition)
    control_plane.wait_until_established(definition["metadata"]["name"])


def upgrade(control_plane, namespace, definition):
    """Returns once the server fills in the new schema's `marker`."""
    install(control_plane, definition)
    deadline = time.monotonic() + 20
    while "marker" not in spec_of(control_plane, namespace):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def spec_of(control_plane, namespace):
    return control_plane.get(f"widgets.v1.{namespace}.test", "w", "-n", namespace)["spec"]


def marked(**properties):
    return fields(marker=STRING | {"default": "new"}, **properties)


@pytest.mark.parametrize(
    ("old", "new", "whole", "less"),
    [
        (LIST, LIST | {"x-kubernetes-list-type": "set"}, ["a", "b"], ["a"]),
        (MAP | {"x-kubernetes-map-type": "atomic"}, MAP, {"a": "1", "b": "2"}, {"a": "1"}),
    ],
    ids=["list", "map"],
)
def test_what_was_applied_atomically_cannot_be_taken_out(
    control_plane, namespace, tmp_path, old, new, whole, less
):
    group = f"{namespace}.test"
    before, after = crd(version(fields(x=old)), group=group), crd(version(marked(x=new)), group=group)
    install(control_plane, before)
    control_plane.apply(widget("w", {"x": whole}, group=group, namespace=namespace))
    upgrade(control_plane, namespace, after)

    control_plane.apply(widget("w", {"x": less}, group=group, namespace=namespace))

    assert spec_of(control_plane, namespace)["x"] == whole
    assert "once unchanged" in compared(tmp_path, before, after).breaking_changes[0].description


def test_without_a_webhook_the_storage_version_erases_a_field(control_plane, namespace, tmp_path):
    group = f"{namespace}.test"
    before = crd(version(fields(x=STRING)), group=group)
    after = crd(version(marked(x=STRING), storage=False), version(marked(), "v2"), group=group)
    manifest = widget("w", {"x": "precious"}, group=group, namespace=namespace)
    install(control_plane, before)
    control_plane.apply(manifest)
    upgrade(control_plane, namespace, after)

    control_plane.apply(manifest)

    assert "x" not in spec_of(control_plane, namespace)
    assert compared(tmp_path, before, after).breaking_changes[0].title == "Widget no longer has spec.x"
