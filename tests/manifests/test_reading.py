import io
import json
import os
import sys

import pytest

from releasefeed.manifests.files import list_files
from releasefeed.manifests.reading import Manifests

POOL = """\
apiVersion: example.test/v1
kind: Pool
metadata: {name: west, namespace: prod}
spec:
  zones:
    - name: a
    - name: b
      size: 3
"""
SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"


def test_objects_come_with_their_file_and_line(tmp_path):
    (tmp_path / "a.yaml").write_text(f"{SERVICE}---\n# The pool\n{POOL}")
    objects, left_out = Manifests(tmp_path).read()
    assert [
        (each.group, each.version, each.kind, each.namespace, each.name, each.line) for each in objects
    ] == [
        ("", "v1", "Service", "", "web", 1),
        ("example.test", "v1", "Pool", "prod", "west", 6),
    ]
    assert ({each.file for each in objects}, left_out) == ({f"{tmp_path}/a.yaml"}, [])


def test_a_document_without_any_of_the_words_is_not_parsed():
    manifests = Manifests.of_bytes({"a.yaml": f"broken: a: b\n---\n{SERVICE}---\n{POOL}".encode()})
    objects, left_out = manifests.read({"Pool"})
    assert ([each.name for each in objects], left_out) == (["west"], [])
    assert "a.yaml is not valid YAML (line 1" in manifests.read().left_out[0].message


@pytest.mark.parametrize(
    ("path", "line"),
    [((), 1), (("spec", "zones"), 5), (("spec", "zones", 1, "size"), 8), (("spec", "zones", 7, "size"), 5)],
)
def test_the_line_of_a_path(path, line):
    listed = "kind: List\nitems:\n- " + POOL.replace("\n", "\n  ")
    files = {"alone": POOL, "second": f"{SERVICE}---\n{POOL}", "listed": listed}
    pools = Manifests.of_bytes({name: text.encode() for name, text in files.items()}).read({"Pool"}).objects
    assert [each.line_of(path) for each in pools] == [line, line + 4, line + 2]


def test_standard_input_serves_several_readers(monkeypatch):
    stream = json.dumps({"kind": "Pool"}) + "\n" + json.dumps({"kind": "Service"})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stream.encode())))
    manifests = Manifests("-")
    for _ in range(2):
        assert [(each.file, each.line_of(["kind"])) for each in manifests.read().objects] == [
            ("-", 1),
            ("-", 2),
        ]


def test_what_a_folder_leaves_out_is_reported(tmp_path):
    for name in ("a.yaml", "b.txt", "chart.tgz", "node_modules/c.yaml", ".git/d.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(POOL)
    (tmp_path / "link").symlink_to(tmp_path / "gone")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.yaml")

    files, others, left_out = list_files(tmp_path)

    assert (files, others) == ([tmp_path / "a.yaml"], [tmp_path / "b.txt"])
    assert [each.file for each in left_out] == [
        f"{tmp_path}/{name}" for name in ("chart.tgz", "link", "pipe.yaml")
    ]
    assert len(Manifests(tmp_path).read({"Pool"}).objects) == 2
