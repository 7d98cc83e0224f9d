"""An invented provider for tests: its notes, CRDs and objects."""

import json

from hack.testbed.controlplane import ControlPlane

FIX = "## Bug fixes\n\n- Retry when the disk is busy.\n"
# The shipped role may read this group, as it may every preset's.
GROUP = "infrastructure.cluster.x-k8s.io"


def breaking(*entries: str) -> str:
    return "## Breaking changes\n\n" + "".join(f"- {entry}\n" for entry in entries)


def crd(kind: str, spec: dict | None = None, *, group: str = GROUP, version: str = "v1beta1") -> dict:
    """With no `spec` schema, it takes any object."""
    schema = {"properties": {"spec": spec}} if spec else {"x-kubernetes-preserve-unknown-fields": True}
    served = {"name": version, "served": True, "storage": True}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [served | {"schema": {"openAPIV3Schema": {"type": "object", **schema}}}],
        },
    }


def crd_with_roles(kind: str, *roles: str, group: str = GROUP) -> dict:
    role = {"type": "string", "enum": list(roles)}
    return crd(kind, {"type": "object", "properties": {"role": role}}, group=group)


def as_asset(*crds: dict) -> dict[str, str]:
    return {"crds.yaml": "\n---\n".join(map(json.dumps, crds))}


def instance(definition: dict, namespace: str, name: str, **fields) -> dict:
    spec = definition["spec"]
    return {
        "apiVersion": f"{spec['group']}/{spec['versions'][0]['name']}",
        "kind": spec["names"]["kind"],
        "metadata": {"name": name, "namespace": namespace},
        **fields,
    }


def install_crds(plane: ControlPlane, *crds: dict) -> None:
    plane.apply(*crds)
    plane.wait_until_established(*(each["metadata"]["name"] for each in crds))
