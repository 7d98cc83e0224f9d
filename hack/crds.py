"""Generates crds/ from the pydantic models. Run it with `make crds`."""

from pathlib import Path

import yaml

from releasefeed.api import feed, objects
from releasefeed.api.model import Json, Model
from releasefeed.api.release import ReleaseSpec, ReleaseStatus
from releasefeed.api.status import FeedStatus

FOLDER = Path(__file__).parent.parent / "crds"
_KEPT = ("description", "type", "format", "enum", "pattern", "required")
_LIMITS = ("minLength", "maxLength", "minimum", "maximum", "minItems", "maxItems")


def structural(model: type[Model], description: str) -> Json:
    """Pydantic's schema in the subset that the API server takes."""
    root = model.model_json_schema()

    def convert(node: Json) -> Json:
        if "anyOf" in node:
            (option,) = [option for option in node["anyOf"] if option.get("type") != "null"]
            return convert(option | {key: value for key, value in node.items() if key != "anyOf"})
        if "$ref" in node:
            definition = root["$defs"][node["$ref"].rpartition("/")[2]]
            return convert(
                definition | {key: value for key, value in node.items() if key != "$ref"} | _name(definition)
            )
        schema = {key: node[key] for key in (*_KEPT, *_LIMITS) if key in node}
        if "x-default" in node:
            schema["default"] = node["x-default"]
        if "properties" in node:
            schema["properties"] = {name: convert(child) for name, child in node["properties"].items()}
            if rules := _cel_rules(node["title"]):
                schema["x-kubernetes-validations"] = rules
        if "items" in node:
            schema["items"] = convert(node["items"])
        if isinstance(node.get("additionalProperties"), dict):
            schema["additionalProperties"] = convert(node["additionalProperties"])
            schema["x-kubernetes-map-type"] = "atomic"
        return schema

    return convert(root | {"description": description})


def _name(definition: Json) -> Json:
    return {"title": definition["title"]}


def _cel_rules(model_name: str) -> list[Json]:
    model = getattr(feed, model_name, None)
    if model is None:
        return []
    rules = dict(model.cel_rules)
    if model.exactly_one_of:
        present = ", ".join(f"has(self.{name})" for name in model.exactly_one_of)
        rules[f"[{present}].exists_one(present, present)"] = model.exactly_one_message()
    return [{"rule": rule, "message": message} for rule, message in rules.items()]


def _column(name: str, path: str, kind: str = "string", *, wide: bool = False) -> Json:
    return {"name": name, "type": kind, "jsonPath": path} | ({"priority": 1} if wide else {})


def _crd(
    kind: str, plural: str, short_names: list[str], description: str, properties: Json, version: Json
) -> Json:
    envelope = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}
    schema = {
        "description": description,
        "type": "object",
        "required": ["spec"],
        "properties": envelope | properties,
    }
    names = {"kind": kind, "listKind": f"{kind}List", "plural": plural, "singular": kind.lower()}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{objects.GROUP}"},
        "spec": {
            "group": objects.GROUP,
            "scope": "Namespaced",
            "names": names | {"shortNames": short_names},
            "versions": [
                {"name": objects.VERSION, "served": True, "storage": True}
                | version
                | {"schema": {"openAPIV3Schema": schema}}
            ],
        },
    }


def feed_crd() -> Json:
    ready = '.status.conditions[?(@.type=="Ready")]'
    # Without a status, kstatus would call a feed healthy before the operator has seen it.
    status = structural(FeedStatus, "What the operator found.") | {"default": {"observedGeneration": -1}}
    return _crd(
        objects.FEED_KIND,
        objects.FEEDS,
        ["feed", "feeds", "rf"],
        "Follows one provider's releases, and plans the upgrade from the version that runs.",
        {"spec": structural(feed.FeedSpec, "What to follow, and which upgrade to plan."), "status": status},
        {
            "subresources": {"status": {}},
            "additionalPrinterColumns": [
                _column("Ready", f"{ready}.status"),
                _column("Releases", ".status.releases", "integer"),
                _column("Installed", ".status.installedVersion"),
                _column("Latest", ".status.latestVersion"),
                _column("Next", ".status.upgrade.next"),
                _column("Verdict", ".status.upgrade.verdict"),
                _column("Open", ".status.upgrade.open", "integer"),
                _column("Age", ".metadata.creationTimestamp", "date"),
                _column("Target", ".status.upgrade.target", wide=True),
                _column("Reason", f"{ready}.reason", wide=True),
                _column("Message", f"{ready}.message", wide=True),
            ],
            "selectableFields": [{"jsonPath": ".spec.provider"}, {"jsonPath": ".status.upgrade.verdict"}],
        },
    )


def release_crd() -> Json:
    """It has no status subresource, so that one write stores a release whole."""
    selectable = (".spec.feed", ".spec.version", ".status.prerelease", ".status.notes", ".status.crds")
    return _crd(
        objects.RELEASE_KIND,
        objects.RELEASES,
        ["prel", "prels"],
        "One release of a provider, with what breaks in it. Only the operator writes these.",
        {
            "spec": structural(ReleaseSpec, "Which release this is."),
            "status": structural(ReleaseStatus, "What its notes and CRDs say."),
        },
        {
            "additionalPrinterColumns": [
                _column("Feed", ".spec.feed"),
                _column("Version", ".spec.version"),
                _column("Date", ".status.releasedAt"),
                _column("Breaking", ".status.counts.breakingChanges", "integer"),
                _column("Migrations", ".status.counts.migrations", "integer"),
                _column("Notes", ".status.notes"),
                _column("CRDs", ".status.crds"),
                _column("Deprecations", ".status.counts.deprecations", "integer", wide=True),
                _column("URL", ".status.url", wide=True),
            ],
            "selectableFields": [{"jsonPath": path} for path in selectable],
        },
    )


class _WithoutAliases(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def files() -> dict[str, str]:
    crds = {f"{objects.FEEDS}.yaml": feed_crd(), f"{objects.RELEASES}.yaml": release_crd()}
    kustomization = {
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "resources": list(crds),
    }
    return {
        name: "# Generated by `make crds` from operator/releasefeed/api.\n"
        + yaml.dump(content, Dumper=_WithoutAliases, sort_keys=False, width=110)
        for name, content in (crds | {"kustomization.yaml": kustomization}).items()
    }


if __name__ == "__main__":
    for name, text in files().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
