import io
import json
import sys

import pytest
import yaml

from releasefeed.api.affected import Stock
from releasefeed.api.finding import Finding
from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests
from tests.schemas.builders import GROUP, compared, crd, fields, version, widget, write

SMALL, LARGE = widget("small", {"size": 1}), widget("large", {"size": 9}, namespace="prod")


@pytest.fixture
def finding(tmp_path_factory):
    limited = crd(version(fields(size={"type": "integer", "maximum": 5})))
    return compared(tmp_path_factory.mktemp("crds"), crd(), limited).breaking_changes[0]


def examine_manifests(path, findings):
    return ManifestExaminer(Manifests(path)).examine(findings, Stock([GROUP]))


def impact(path, finding):
    return examine_manifests(path, [finding])[finding.id]


def test_each_object_hit_is_given_with_its_file_and_line(tmp_path, finding):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.yaml").write_text(f"{yaml.dump(SMALL)}---\n# A comment\n\n{yaml.dump(LARGE)}")
    listed = {"kind": "List", "items": [SMALL, LARGE]}
    (tmp_path / "deep" / "b.yml").write_text(yaml.dump(listed))
    (tmp_path / "deep" / "c.json").write_text(json.dumps(listed, indent=1))

    affected = impact(tmp_path, finding)

    assert (affected.count, affected.unproved) == (3, None)
    assert [(each.file, each.line, each.namespace, each.name) for each in affected.objects] == [
        (f"{tmp_path}/a.yaml", 10, "prod", "large"),
        (f"{tmp_path}/deep/b.yml", 8, "prod", "large"),
        (f"{tmp_path}/deep/c.json", 14, "prod", "large"),
    ]


def test_every_object_is_named_and_standard_input_is_read(tmp_path, finding, monkeypatch):
    file = write(tmp_path / "all.yaml", *(widget(f"w{n}", {"size": 9}) for n in range(30)))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(file.read_bytes())))
    assert [(each.file, each.line) for each in impact("-", finding).objects] == [
        ("-", 2 * n + 2) for n in range(30)
    ]


def test_objects_that_pass_prove_it(tmp_path, finding):
    strangers = (
        widget("a", {"size": 9}, group="other.test"),
        widget("b", {"size": 9}, kind="Gadget"),
        [1],
        "text",
    )
    assert impact(write(tmp_path / "a.yaml", SMALL, *strangers), finding).proved_none


@pytest.mark.parametrize(
    ("documents", "reason"),
    [
        ([], "holds no object of the provider's kinds"),
        ([{"apiVersion": "v1", "kind": "ConfigMap"}], "holds no object of the provider's kinds"),
        ([widget("w", {"size": 1}, version="v2")], "Widget is written in v2"),
        ([widget("w", {"size": "${SIZE}"})], "cannot be judged exactly"),
    ],
)
def test_what_proves_nothing(tmp_path, finding, documents, reason):
    assert reason in impact(write(tmp_path / "a.yaml", *documents), finding).unproved


def test_what_cannot_be_read_is_named_and_the_rest_is_still_examined(tmp_path, finding):
    (tmp_path / "a.yaml").write_text(f"password: hunter2: x\n---\n{yaml.dump(LARGE)}")
    (tmp_path / "b.yaml").symlink_to(tmp_path / "gone")
    (tmp_path / "c.yaml").write_bytes(b"name: \xe9\n")
    (tmp_path / "loop").symlink_to(tmp_path)

    affected = impact(tmp_path, finding)

    assert affected.count == 1
    assert all(part in affected.unproved for part in ("a.yaml is not valid YAML (line 1", "b.yaml", "c.yaml"))
    assert "hunter2" not in affected.unproved
    assert "cannot read" in impact(tmp_path / "absent", finding).unproved


def test_a_cut_finding_proves_nothing_and_one_from_the_notes_is_left_alone(tmp_path, finding):
    cut, noted = (
        finding.model_copy(update={"truncated": True}),
        Finding(id="a0000000", title="From the notes"),
    )
    impacts = examine_manifests(str(write(tmp_path / "a.yaml", SMALL)), [cut, noted])
    assert list(impacts) == [cut.id]
    assert "cut for size" in impacts[cut.id].unproved


def test_removed_versions_and_kinds_hit_the_manifests_that_use_them(tmp_path):
    old = [crd(version(), version(name="v0", storage=False)), crd(kind="Gadget")]
    findings = compared(tmp_path, old, crd()).breaking_changes
    file = write(
        tmp_path / "a.yaml", SMALL, widget("aged", {}, version="v0"), widget("gone", {}, kind="Gadget")
    )

    impacts = examine_manifests(file, findings)

    named = {finding.change: [each.name for each in impacts[finding.id].objects] for finding in findings}
    assert named == {"CRDRemoved": ["gone"], "VersionRemoved": ["aged"]}


def listed(*items):
    return {"apiVersion": "v1", "kind": "List", "items": list(items)}


@pytest.mark.parametrize(
    "text",
    [
        yaml.dump(LARGE) + yaml.dump(SMALL),
        yaml.dump(LARGE) + yaml.dump({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}),
        yaml.dump(listed(LARGE)) + yaml.dump(listed(SMALL)),
        yaml.dump(listed(LARGE, SMALL)).replace("9\n- ", "9\n  "),
        yaml.dump(LARGE) + "  size: 1\n",
        json.dumps(LARGE).replace("9", '9, "size": 1'),
    ],
    ids=["cat", "cat with another kind", "cat of lists", "a lost dash", "a value", "a value in JSON"],
)
def test_a_repeated_key_that_hides_something_proves_nothing(tmp_path, finding, text):
    (tmp_path / "a.yaml").write_text(f"{yaml.dump(SMALL)}---\n{text}")
    assert "a key is given twice; put ---" in impact(tmp_path, finding).unproved


def test_a_repeated_key_inside_another_kind_is_harmless(tmp_path, finding):
    other = "apiVersion: v1\nkind: Service\nmetadata:\n  labels:\n    app: a\n    app: b\n"
    (tmp_path / "a.yaml").write_text(f"{yaml.dump(SMALL)}---\n{other}")
    assert impact(tmp_path, finding).proved_none


TEXT = {"type": "string"}
ROLE_CHANGES = {
    "enum": (fields(role=TEXT), fields(role=TEXT | {"enum": ["node"]})),
    "length": (fields(role=TEXT), fields(role=TEXT | {"maxLength": 50})),
    "required": (fields(role=TEXT), fields(["role"], role=TEXT)),
    "default": (fields(role=TEXT | {"default": "a"}), fields(role=TEXT | {"default": "b"})),
    "nullable": (fields(role=TEXT | {"nullable": True}), fields(role=TEXT)),
    "rule": (
        fields(role=TEXT),
        fields(role=TEXT) | {"x-kubernetes-validations": [{"rule": "self.role != 'all'"}]},
    ),
}


@pytest.mark.parametrize("change", ROLE_CHANGES.values(), ids=ROLE_CHANGES)
def test_nothing_unrendered_or_misshapen_on_the_way_to_a_field_proves_anything(tmp_path, change):
    sides = (crd(version(fields(subnets={"type": "array", "items": each}))) for each in change)
    (finding,) = compared(tmp_path, *sides).breaking_changes
    fine = {"role": "node"}
    unsure = [
        "${SPEC}",
        [{"subnets": [fine]}],
        {"${KEY}": [fine]},
        *({"subnets": each} for each in ("${SUBNETS}", "{{ .Values.subnets }}", "SUBNETS", 1, fine)),
        *({"subnets": [fine, each]} for each in ("${MORE}", [fine], fine | {"{{ .key }}": "all"})),
        *({"subnets": [{"role": each}]} for each in ("${R}", "$(ROLE)", "$role", "{{ .r }}", "ENC[AES]")),
    ]
    sure = [{"subnets": [fine], "other": "${OTHER}"}, {"subnets": None}, {"subnets": []}]

    def proved(spec):
        return impact(write(tmp_path / "a.yaml", widget("w", spec)), finding).proved_none

    assert [spec for spec in unsure + sure if proved(spec)] == sure


def test_what_is_filled_in_on_the_machine_is_judged_as_it_stands(tmp_path):
    old = fields(name=TEXT, commands={"type": "array", "items": TEXT})
    new = fields(name=TEXT | {"maxLength": 50}, commands={"type": "array", "items": TEXT, "maxItems": 5})
    findings = compared(tmp_path, crd(version(old)), crd(version(new))).breaking_changes
    spec = {"name": "{{ ds.meta_data.hostname }}", "commands": ["echo ${HOME}"]}
    file = write(tmp_path / "a.yaml", widget("w", spec))
    assert [impact(file, finding).proved_none for finding in findings] == [True, True]


@pytest.mark.parametrize(
    "document",
    [
        LARGE | {"kind": "${KIND}"},
        LARGE | {"apiVersion": "{{ .Values.api }}"},
        LARGE | {"apiVersion": f"{GROUP}/${{VERSION}}"},
        LARGE | {"apiVersion": GROUP},
        LARGE | {"apiVersion": None},
        LARGE | {"kind": None},
        "${MORE_OBJECTS}",
        listed("${MORE_OBJECTS}"),
        listed() | {"items": "${ITEMS}"},
        {"apiVersion": "v1", "kind": "ConfigMap", "data": {"w.yaml": "{{ if .on }}\n" + yaml.dump(LARGE)}},
        {"apiVersion": "v1", "kind": "Secret", "stringData": {"w.yaml": yaml.dump(SMALL)}},
        {"apiVersion": "other.test/v1", "kind": "Template", "objects": [LARGE | {"apiVersion": None}]},
        {"kind": "Kustomization", "patches": [{"target": {"kind": "Widget"}, "path": "larger.yaml"}]},
    ],
)
def test_an_object_in_disguise_proves_nothing(tmp_path, finding, document):
    affected = impact(write(tmp_path / "a.yaml", SMALL, document), finding)
    assert "a.yaml (line 4) " in affected.unproved


def test_a_reference_or_a_definition_is_no_object_in_disguise(tmp_path, finding):
    referring = widget("g", {"ref": {"apiVersion": f"{GROUP}/v1", "kind": "Widget"}}, kind="Gadget")
    referring["metadata"]["annotations"] = {"last-applied": json.dumps(referring)}
    assert impact(write(tmp_path / "a.yaml", SMALL, referring, crd()), finding).proved_none


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["w.yaml.tmpl", "w"])
def test_a_file_with_another_suffix_is_read_if_it_names_the_kind(tmp_path, finding, name, encoding):
    write(tmp_path / "a.yaml", SMALL)
    (tmp_path / "README.md").write_text("Our Widget: small: very.\n")
    (tmp_path / "logo.png").write_bytes(bytes(range(256)))
    assert impact(tmp_path, finding).proved_none

    (tmp_path / name).write_text(yaml.dump(LARGE), encoding)
    assert [each.file for each in impact(tmp_path, finding).objects] == [str(tmp_path / name)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.tpl", "{{- if .Values.on }}\n" + yaml.dump(LARGE) + "{{- end }}\n"),
        ("w.tf", 'manifest = {\n  kind = "Widget"\n}\n'),
        ("w.yaml", yaml.dump(LARGE).replace("9", "#@ data.values.size")),
    ],
)
def test_a_template_in_the_folder_proves_nothing(tmp_path, finding, name, text):
    write(tmp_path / "a.yaml", SMALL)
    (tmp_path / name).write_text(text)
    assert name in impact(tmp_path, finding).unproved
