"""Stored releases are read again when a reader changes, and only then."""

import random
import tomllib
from importlib import metadata

from hack.testbed import REPOSITORY
from releasefeed.api.ids import digest
from releasefeed.api.resolve import resolve_spec
from releasefeed.notes.reader import read_guide, read_notes
from releasefeed.pipeline import revisions
from releasefeed.pipeline.fetching import fetch_releases
from releasefeed.sources.local import LocalNotes
from tests.schemas import generator
from tests.schemas.builders import compared, crd, version

CASES = REPOSITORY / "tests" / "notes" / "cases"
SPEC = resolve_spec({"source": {"configMap": {"name": "notes"}}})


def read_samples():
    """The reader's own cases, so that a fix which comes with a case shows here."""
    for file in sorted(CASES.glob("*.toml")):
        for case in tomllib.loads(file.read_text())["case"]:
            yield from read_notes(case["notes"], version=case.get("version"))
            yield read_guide(case["notes"], version="v1.0.0")
    for file in sorted(CASES.glob("*.txt")):
        lines = [line for line in file.read_text().splitlines() if not line.startswith("# ")]
        entries = (f"- {line.partition(' | ')[2]}" if " | " in line else line for line in lines)
        yield from read_notes("\n".join(entries), version="v1.0.0")


def compare_samples(folder):
    rng = random.Random(0)
    for _ in range(100):
        old = generator.schema(rng)
        yield compared(folder, crd(version(old)), crd(version(generator.changed(rng, old))))
    yield compared(
        folder, [crd(), controller("false", 8080, "--old")], [crd(), controller("true", 8443, "${NEW}")]
    )


def controller(gate, port, argument):
    arguments = [f"--feature-gates=Zones=${{ZONES:={gate}}}", argument]
    container = {
        "name": "manager",
        "image": "widget:v1",
        "args": arguments,
        "ports": [{"containerPort": port}],
    }
    spec = {"template": {"spec": {"containers": [container]}}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "widget"}, "spec": spec}


def test_the_declared_revision_is_that_of_the_readers_output(tmp_path):
    demo = fetch_releases(LocalNotes(str(REPOSITORY / "examples" / "demo" / "notes")), SPEC, None).releases
    output = [each.model_dump_json() for each in (*read_samples(), *compare_samples(tmp_path), *demo)]
    revision = digest([each.replace(str(REPOSITORY), "") for each in output])
    assert revision == revisions.OUTPUT_REVISION, (
        f'set OUTPUT_REVISION = "{revision}" in {revisions.__file__}'
    )


def test_another_version_of_a_library_is_another_revision(monkeypatch):
    before, installed = revisions.reader_revision(SPEC), metadata.version
    monkeypatch.setattr(revisions, "_versions", revisions._versions.__wrapped__)
    assert revisions.reader_revision(SPEC) == before
    monkeypatch.setattr(metadata, "version", lambda name: "99" if name == "pyromark" else installed(name))
    assert revisions.reader_revision(SPEC) != before
