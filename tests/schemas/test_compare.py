"""Whole bundles: reading them, what changes about kinds and versions, and how findings are grouped."""

import json

import pytest
import yaml

from hack.bench.bundles import write_bundles
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import CRD_BYTES
from releasefeed.schemas.compare import compare_crds
from tests.schemas.builders import GROUP, compared, crd, fields, version, write

STRING = {"type": "string"}
V2 = version(name="v2", storage=False)
DEPLOYMENT = """
kind: Deployment
args: [${FLAG}, --port=${PORT:=8443}]
env:
- ${ SPACED }
- --address=${ADDRESS:=:8443}
- ${EMPTY:=""}
"""


def titles(findings):
    return [finding.title for finding in findings]


def with_root(**properties):
    return crd(version(schema={"openAPIV3Schema": fields(**properties)}))


def roles(*values):
    subnet = fields(role=STRING | {"enum": list(values)})
    spec = fields(subnets={"type": "array", "items": subnet}, bastion=fields(subnet=subnet))
    return [
        crd(version(spec), kind="Net"),
        crd(version(fields(template=fields(spec=spec))), kind="NetTemplate"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "change", "title"),
    [
        ([crd(), crd(kind="Gadget")], crd(), "CRDRemoved", "Gadget is removed"),
        (crd(), crd(names={"kind": "Widget", "plural": "others"}), "CRDRemoved", "Widget is removed"),
        (crd(version(), V2), crd(), "VersionRemoved", "API version v2 is removed from Widget"),
        (
            crd(version(), V2 | {"served": False}),
            crd(),
            "VersionRemoved",
            "API version v2 is removed from Widget",
        ),
        (
            crd(version(), V2),
            crd(version(), version(fields(), "v2", served=False, storage=False)),
            "VersionUnserved",
            "API version v2 of Widget is no longer served",
        ),
        (crd(), crd(scope="Cluster"), "ScopeChanged", "The scope of Widget changes to Cluster"),
        (
            crd(version(subresources={"status": {}})),
            crd(),
            "Unrecognized",
            "Widget changes subresources, which no longer include status",
        ),
        (crd(), crd(novelty=True), "Unrecognized", "Widget changes novelty"),
        (
            with_root(),
            with_root(metadata=fields(name=STRING | {"maxLength": 9})),
            "LimitTightened",
            "Widget tightens limits on the length of metadata.name",
        ),
        (
            with_root(status=fields(phase=STRING)),
            with_root(status=fields()),
            "FieldRemoved",
            "Widget no longer has status.phase",
        ),
    ],
)
def test_changes_to_kinds_and_versions(tmp_path, old, new, change, title):
    [finding] = compared(tmp_path, old, new).breaking_changes
    assert (finding.change, finding.title) == (change, title)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (crd(), [crd(), crd(kind="Gadget")]),
        (crd(), crd(version(), version(fields(moved=STRING), "v2", storage=False))),
        (
            crd(version(), V2 | {"served": False}),
            crd(version(), version(fields(), "v2", served=False, storage=False)),
        ),
        (with_root(status=fields(a=STRING)), with_root(status=fields(["a"], a=STRING | {"enum": ["a"]}))),
        (with_root(kind=STRING, metadata={"type": "object"}), with_root()),
        (
            crd(version(additionalPrinterColumns=[{"name": "Size"}])),
            crd(version(subresources={"status": {}})),
        ),
    ],
)
def test_changes_that_break_nobody(tmp_path, old, new):
    assert compared(tmp_path, old, new).breaking_changes == []


def test_a_new_storage_version_is_an_optional_migration_and_a_deprecation_is_no_break(tmp_path):
    new = crd(
        version(storage=False, deprecated=True, deprecationWarning="Use \x1b[31mv2."), version(name="v2")
    )
    comparison = compared(tmp_path, crd(), new)

    [move, migration], [deprecation] = comparison.migrations, comparison.deprecations
    assert (migration.title, migration.required, migration.timing) == (
        "Storage of Widget moves from v1 to v2",
        False,
        "After",
    )
    assert (move.title, move.required) == ("API version v2 is added to Widget", False)
    assert "Use v2." in deprecation.description
    assert (comparison.breaking_changes, comparison.groups) == ([], [GROUP])


def test_one_change_on_many_paths_is_one_finding(tmp_path):
    [finding] = compared(tmp_path, roles("node", "all"), roles("node", "cluster")).breaking_changes

    assert (finding.title, finding.constraint) == ('Net no longer accepts subnet role "all"', "node, cluster")
    assert [(each.kind, each.field) for each in finding.resources] == [
        ("Net", "spec.bastion.subnet.role"),
        ("Net", "spec.subnets[*].role"),
        ("NetTemplate", "spec.template.spec.bastion.subnet.role"),
        ("NetTemplate", "spec.template.spec.subnets[*].role"),
    ]


def test_an_id_follows_the_paths_and_the_constraint_and_not_their_order(tmp_path):
    def id_of(old, new):
        return compared(tmp_path, old, new).breaking_changes[0].id

    old = roles("a", "b", "c")
    first = id_of(old, roles("a", "b"))

    # Users keep ids in Git, so this value must never change.
    assert first == "a9b1a8ef"
    assert first == id_of(old[::-1], roles("b", "a")[::-1])
    assert first not in (id_of(old, roles("a")), id_of(old[:1], roles("a", "b")[:1]))


def test_hundreds_of_changes_read_as_a_few_findings(tmp_path):
    old = fields(**{f"f{n}": STRING for n in range(300)})
    new = fields(**{f"f{n}": STRING | {"minLength": 1, "maxLength": n + 1} for n in range(200)})

    found = compared(tmp_path, crd(version(old)), crd(version(new))).breaking_changes

    assert titles(found) == ["Widget loses 100 fields", "Widget tightens limits on the length of 200 fields"]
    assert found[1].resources[0].constraint == "minLength: 1, maxLength: 1"


def test_a_finding_with_too_many_paths_says_that_it_was_cut(tmp_path):
    old = fields(**{f"f{n}": STRING for n in range(5001)})
    comparison = compared(tmp_path, crd(version(old)), crd(version(fields())))
    [finding] = comparison.breaking_changes
    assert (len(finding.resources), finding.truncated, comparison.truncated) == (5000, True, True)


def test_differences_that_would_not_fit_in_memory_are_refused(tmp_path):
    name, many = "n" * 100_000, fields(**{f"f{n}": STRING for n in range(2000)})
    with pytest.raises(FeedError, match="differ too much"):
        compared(tmp_path, crd(version(fields(**{name: many}))), crd(version(fields(**{name: fields()}))))


def test_bundles_load_as_they_are_published(tmp_path):
    kinds = ["Listed", "Plain", "Nested", "Typed"]
    old = write(tmp_path / "old.yaml", *(crd(kind=kind) for kind in kinds))
    listed, plain, nested, typed = (crd(version(fields()), kind=kind) for kind in kinds)
    folder = tmp_path / "new"
    (folder / "deeper").mkdir(parents=True)
    patch = {"kind": plain["kind"], "metadata": plain["metadata"], "spec": {"conversion": {}}}
    documents = [{"kind": "List", "items": [listed]}, patch, plain, "text"]
    (folder / "components.yaml").write_text(f"{DEPLOYMENT}---\n{yaml.dump_all(documents)}")
    (folder / "deeper" / "crd.YML").write_text(yaml.dump(nested), encoding="utf-16", newline="\r\n")
    del typed["kind"]
    (folder / "list.json").write_text(json.dumps({"kind": "CustomResourceDefinitionList", "items": [typed]}))
    (folder / "README.md").write_text("not: yaml: at all")

    comparison = compare_crds([old], [folder])

    finding, required = comparison.breaking_changes
    assert [each.name for each in required.subjects] == ["FLAG", "SPACED"]
    assert (finding.change, [each.kind for each in finding.resources]) == ("FieldRemoved", sorted(kinds))


def test_the_last_of_two_definitions_counts(tmp_path):
    narrow = crd(version(fields()))
    assert compared(tmp_path, [crd(), narrow], [crd(), narrow]).breaking_changes == []
    assert titles(compared(tmp_path, [narrow, crd()], [narrow]).breaking_changes) == [
        "Widget no longer has spec.size"
    ]


def test_a_key_that_is_repeated_inside_a_crd_is_read_as_kubectl_reads_it(tmp_path):
    new = tmp_path / "new.yaml"
    new.write_text(yaml.dump(crd()).replace("  scope:", "  scope: Cluster\n  scope:"))
    assert compare_crds([write(tmp_path / "old.yaml", crd())], [new]).breaking_changes == []


def test_the_old_crd_api_is_read(tmp_path):
    old = crd(version="v1", versions=None, validation=version()["schema"], preserveUnknownFields=False)
    old["apiVersion"] = "apiextensions.k8s.io/v1beta1"
    assert titles(compared(tmp_path, old, crd(version(fields()))).breaking_changes) == [
        "Widget no longer has spec.size"
    ]


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    ("text", "reason", "message"),
    [
        ("a: b: c", Reason.INVALID_CONTENT, "is not valid YAML (line 1"),
        (json.dumps(crd()) + "\n---\nkind: [Deployment", Reason.INVALID_CONTENT, "is not valid YAML (line"),
        ("\n<!DOCTYPE html>\n<html>a: b: c</html>", Reason.INVALID_CONTENT, "is an HTML page"),
        ("404: Not Found", Reason.INVALID_CONTENT, "holds no CustomResourceDefinition"),
        ("", Reason.INVALID_CONTENT, "holds no CustomResourceDefinition"),
        (DEPLOYMENT, Reason.INVALID_CONTENT, "holds no CustomResourceDefinition"),
        (
            "kind: CustomResourceDefinition\nspec:\n  group: a",
            Reason.INVALID_CONTENT,
            "is the file complete?",
        ),
        (
            json.dumps(crd(version({"type": "object", "properties": ["a"]}))),
            Reason.INVALID_CONTENT,
            "malformed",
        ),
        ("[" * 1000, Reason.TOO_LARGE, "100 levels"),
        ("a: &a [x]\n" + "a: &a [*a, *a]\n" * 60, Reason.TOO_LARGE, "aliases"),
        (yaml.dump(crd()) + yaml.dump(crd(kind="Gadget")), Reason.INVALID_CONTENT, "put --- between"),
        (json.dumps(crd(*(version(name=f"v{n}") for n in range(65)))), Reason.TOO_LARGE, "64 API versions"),
    ],
    ids=range(12),
)
def test_bad_input_is_an_error_and_never_a_result(tmp_path, side, text, reason, message):
    sides = [[write(tmp_path / "good.yaml", crd())]] * 2
    sides[side] = [tmp_path / "cached"]
    sides[side][0].write_text(text)

    with pytest.raises(FeedError) as caught:
        compare_crds(*sides, names=("release 1", "release 2"))

    assert caught.value.reason is reason
    assert message in str(caught.value)
    assert f"release {side + 1}" in str(caught.value)
    assert "cached" not in str(caught.value)


def test_missing_and_oversized_files_are_refused(tmp_path):
    good = write(tmp_path / "good.yaml", crd())
    with pytest.raises(FeedError, match=r"cannot read .*absent\.yaml: No such file"):
        compare_crds([good], [tmp_path / "absent.yaml"])
    with (tmp_path / "huge.yaml").open("wb") as huge:
        huge.truncate(CRD_BYTES + 1)
    with pytest.raises(FeedError, match="over 128 MiB"):
        compare_crds([good], [tmp_path / "huge.yaml"])


def test_everything_planted_in_generated_bundles_is_found(tmp_path):
    old, new, expected = write_bundles(tmp_path, megabytes=13)
    found = compare_crds([old], [new]).breaking_changes
    assert {finding.change: len(finding.resources or finding.subjects) for finding in found} == expected
    assert len(expected) == 6


WIDE, NARROW = fields(size=STRING, legacy=STRING), fields(size=STRING)
WEBHOOK = {"conversion": {"strategy": "Webhook"}}


def stored_as_v2(**settings):
    return crd(version(WIDE, storage=False), version(NARROW, "v2"), **settings)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        (crd(version(WIDE)), stored_as_v2(), [("v1", "spec.legacy")]),
        (crd(version(WIDE), version(NARROW, "v2", storage=False)), stored_as_v2(), [("v1", "spec.legacy")]),
        (stored_as_v2(**WEBHOOK), stored_as_v2(), [("v1", "spec.legacy")]),
        (crd(version(WIDE)), stored_as_v2(**WEBHOOK), []),
        (stored_as_v2(), stored_as_v2(novelty=None), []),
        (
            crd(version(WIDE)),
            crd(version(NARROW, storage=False), version(NARROW, "v2")),
            [("v1", "spec.legacy")],
        ),
    ],
    ids=["new", "served already", "webhook goes", "converted", "lost already", "told once"],
)
def test_without_a_webhook_a_field_that_the_storage_version_lacks_is_removed(tmp_path, old, new, lost):
    found = [each for each in compared(tmp_path, old, new).breaking_changes if each.change == "FieldRemoved"]
    assert [(each.version, each.field) for finding in found for each in finding.resources] == lost


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("more.tgz", "", "more.tgz is an archive"),
        ("gadget.yaml.tmpl", "kind: CustomResourceDefinition\n{{ .spec }}", "may hold a CRD"),
        ("gone.yaml", None, "leads to no file"),
        ("kustomization.yaml", "resources: [crd.yaml]\npatches: [{path: a.json}]", "has patches"),
        ("kustomization.yaml", "resources: [crd.yaml, ../base]", "has resources elsewhere"),
        ("patch.yaml", json.dumps(crd() | {"spec": WEBHOOK}), "patches a CRD"),
        ("patch.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}", "Deployment a"),
        ("kustomization.yaml", "resources: [./crd.yaml]", None),
        ("README.md", "kind: CustomResourceDefinition", None),
    ],
)
def test_what_is_not_compared_is_listed(tmp_path, name, text, reason):
    good = write(tmp_path / "crd.yaml", crd())
    if text is None:
        (tmp_path / name).symlink_to("nowhere")
    else:
        (tmp_path / name).write_text(text)

    for sides in ([good], [tmp_path]), ([tmp_path], [good]):
        left_out = compare_crds(*sides).left_out
        assert [reason in each for each in left_out] == [True] if reason else left_out is None
