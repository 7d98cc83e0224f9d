"""Small CRDs and objects for tests."""

import json

from releasefeed.api.comparison import Comparison
from releasefeed.schemas.compare import compare_crds

GROUP = "example.test"


def fields(required=(), **properties):
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def version(spec=None, name="v1", **settings):
    schema = fields(spec=spec or fields(size={"type": "integer"}))
    return {"name": name, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}} | settings


def crd(*versions, kind="Widget", group=GROUP, **settings):
    plural = f"{kind.lower()}s"
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": spec | {"versions": list(versions or [version()])} | settings,
    }


def widget(name, spec, *, kind="Widget", group=GROUP, version="v1", **metadata):
    return {
        "apiVersion": f"{group}/{version}",
        "kind": kind,
        "metadata": {"name": name, **metadata},
        "spec": spec,
    }


def write(path, *documents):
    """One document a line, after a line with `---`."""
    path.write_text("".join(f"---\n{json.dumps(document)}\n" for document in documents))
    return path


def compared(folder, old, new):
    """As it comes back from a stored release, so that no test leans on anything but the findings."""
    sides = [old if isinstance(old, list) else [old], new if isinstance(new, list) else [new]]
    comparison = compare_crds(
        [write(folder / "old.yaml", *sides[0])], [write(folder / "new.yaml", *sides[1])]
    )
    return Comparison.model_validate_json(json.dumps(comparison.to_json()))
