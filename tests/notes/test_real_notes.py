"""Real providers' notes, from the corpus. Skipped without it."""

import json
import runpy
from collections import Counter

from releasefeed.notes.reader import read_guide, read_notes


def seed(corpus, name):
    return {release.version: release for release in read_notes((corpus / "seeds" / name).read_text())}


def history(corpus, folder, version):
    return read_notes((corpus / "history" / folder / f"{version}.md").read_text(), version=version)[0]


def declared(release):
    return [finding for finding in release.breaking_changes if finding.basis == "Declared"]


FLOORS = {
    "releases.recall": 0.99,
    "releases.precision": 0.99,
    "dates.recall": 0.99,
    "marked.recall": 0.98,
    "breaking.recall": 0.90,
    "breaking.precision": 0.90,
    "deprecations.recall": 0.90,
    "deprecations.precision": 0.90,
    "migrations.recall": 0.85,
    "migrations.precision": 0.85,
}


def test_accuracy_on_the_labelled_notes(corpus):
    def parse(folder):
        version = json.loads((folder / "labels.json").read_text())["version_from_name"]
        releases = read_notes((folder / "notes.md").read_text(), version=version)
        return [{"spec": {"version": release.version}, "status": release.to_json()} for release in releases]

    score = runpy.run_path(str(corpus.parent / "tools" / "score"))["score"]
    figures, _ = score(corpus / "labelled", parse)
    print(figures)
    assert {name: figures[name] for name, floor in FLOORS.items() if figures[name] < floor} == {}


def test_the_azure_providers_page(corpus):
    (release,) = seed(corpus, "capz-v1.1.0.txt").values()
    assert (release.breaking_changes, release.counts.features, release.counts.fixes) == ([], 10, 6)
    assert len(release.dependencies) == 19
    assert sum(dependency.change == "Downgraded" for dependency in release.dependencies) == 1


def test_cluster_apis_page(corpus):
    releases = seed(corpus, "capi-releases-page.txt")
    assert len(releases) == 10
    counts = {version: len(declared(release)) for version, release in releases.items() if declared(release)}
    assert counts == {"v0.4.2": 2, "v0.4.1": 1, "v0.3.21": 1, "v0.4.0": 59}
    findings = releases["v0.4.0"].breaking_changes
    assert Counter(finding.audience for finding in findings) == {
        "Operators": 19,
        "Developers": 35,
        "CommandLine": 5,
    }
    assert sum(finding.component == "Kubeadm Control Plane" for finding in findings) == 4
    assert sum(bool(finding.impact) for finding in findings) == 11
    assert ("--metrics-addr", "--metrics-bind-addr") in [(r.from_, r.to) for f in findings for r in f.renames]


def test_azure_service_operators_page(corpus):
    releases = seed(corpus, "aso-releases-page.txt")
    assert len(releases) == 10
    sixth, fourth = releases["v2.0.0-alpha.6"], releases["v2.0.0-alpha.4"]
    assert [len(finding.resources) for finding in declared(sixth)] == [4]
    assert [len(migration.steps) for migration in sixth.migrations] == [6]
    assert len(declared(fourth)) == 2
    commands = [[bool(step.command) for step in migration.steps] for migration in fourth.migrations]
    assert commands == [[False, False, False, True, True], []]
    assert releases["v2.0.0-alpha.0"].migrations == []


def test_cloud_provider_azures_page(corpus):
    (release,) = seed(corpus, "cloud-provider-azure-v1.33.0.txt").values()
    assert len(declared(release)) == 1
    assert [migration.required for migration in release.migrations] == [False]
    changes = Counter(dependency.change for dependency in release.dependencies)
    assert (changes.pop("Added"), changes.pop("Removed"), changes.total()) == (7, 25, 92)


def test_capa_iam_operators_page(corpus):
    releases = seed(corpus, "capa-iam-operator-changelog.txt")
    assert len(releases) == sum(bool(release.released_at) for release in releases.values()) == 42


def test_a_backport_and_a_copied_page_share_the_id(corpus):
    printings = [
        history(corpus, "cloud-provider-azure/releases", version) for version in ("v1.32.1", "v1.33.0")
    ]
    printings += seed(corpus, "cloud-provider-azure-v1.33.0.txt").values()
    first, second, third = ([finding.id for finding in declared(release)] for release in printings)
    assert len(first) == 1
    assert first == second == third


def test_the_bundled_operators_move_is_a_dependency(corpus):
    release = history(corpus, "cluster-api-provider-azure/CHANGELOG", "v1.26.0")
    moves = {dependency.name: (dependency.from_, dependency.to) for dependency in release.dependencies}
    assert moves["github.com/Azure/azure-service-operator/v2"] == ("v2.17.0", "v2.18.0")


def test_a_guides_future_breaks_are_deprecations(corpus):
    path = corpus / "history/azure-service-operator/breaking-changes/breaking-changes-v2.17.0.md"
    counts = read_guide(path.read_text(), version="v2.17.0").counts
    assert (counts.breaking_changes, counts.migrations, counts.deprecations) == (1, 1, 2)


def test_few_stable_releases_count_as_unread(corpus):
    files = {
        path: path.stem if path.stem.startswith("v") else None
        for path in corpus.glob("history/**/*.md")
        if path.parent.name in ("CHANGELOG", "releases") or path.stem == "CHANGELOG"
        if path.stem.startswith(("v", "CHANGELOG"))
    }
    for labels in corpus.glob("labelled/*/labels.json"):
        files[labels.with_name("notes.md")] = json.loads(labels.read_text())["version_from_name"]
    releases = [
        each for path, version in files.items() for each in read_notes(path.read_text(), version=version)
    ]
    stable = [release for release in releases if not release.prerelease]
    unread = [release.version for release in stable if release.notes == "Missing"]
    print(unread, "of", len(stable))
    assert len(unread) <= 0.02 * len(stable)
