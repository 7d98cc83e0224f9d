"""`check --git-diff`, in real git repositories."""

import json
from textwrap import dedent

import pytest
from markdown_it import MarkdownIt

from hack.testbed.checkout import Checkout
from hack.testbed.feeds import feed_manifest, releasefeed
from hack.testbed.forges.github import GitHubServer
from hack.testbed.widget import FIX, as_asset, breaking, crd_with_roles, instance

AZURE, ASO = "kubernetes-sigs/cluster-api-provider-azure", "Azure/azure-service-operator"
CORE = "kubernetes-sigs/cluster-api"
OLD, NEW = crd_with_roles("Subnet", "all", "node"), crd_with_roles("Subnet", "node")
OBJECTS = {
    "clusters/east.yaml": instance(OLD, "prod", "east", spec={"role": "node"}),
    "clusters/west.yaml": "# The first cluster.\n---\n"
    + json.dumps(instance(OLD, "prod", "west", spec={"role": "all"})),
}


def provider(version, kind="InfrastructureProvider", name="azure"):
    return dedent(f"""\
        apiVersion: operator.cluster.x-k8s.io/v1alpha2
        kind: {kind}
        metadata: {{name: {name}, namespace: system}}
        spec:
          version: {version}
        """)


def helm_release(chart, version, values=""):
    return dedent(f"""\
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: {{name: it}}
        spec:
          chart:
            spec:
              chart: {chart}
              sourceRef: {{kind: HelmRepository, name: charts}}
              version: {version}
          values: {values}
        """)


def application(source):
    return f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: it}}\nspec:\n{source}\n"


# Each has VERSION on the line that a bump is reported on.
FORMS = {
    "provider object": ("capz", provider("VERSION")),
    "chart values": ("capz", "core:\n  cluster-api: {}\ninfrastructure:\n  azure:\n    version: VERSION\n"),
    "older chart values": ("capz", "replicas: 1\ninfrastructure: 'aws;capz-system:azure:VERSION'\n"),
    "values in a HelmRelease": (
        "capz",
        helm_release("cluster-api-operator", "0.20.0", "{infrastructure: {azure: {version: VERSION}}}"),
    ),
    "values as text": (
        "capz",
        application("  helm:\n    values: |\n      infrastructure:\n        azure: {version: VERSION}"),
    ),
    "JSON patch": (
        "capz",
        "patches:\n- target: {kind: InfrastructureProvider, name: azure}\n"
        '  patch: \'[{"op": "replace", "path": "/spec/version", "value": "VERSION"}]\'\n',
    ),
    "Helm parameter": ("capz", "parameters:\n- name: infrastructure.azure.version\n  value: VERSION\n"),
    "older Helm parameter": ("capz", "parameters:\n- {name: infrastructure, value: 'azure:VERSION'}\n"),
    "Rancher Turtles": (
        "capz",
        "kind: CAPIProvider\nspec: {type: infrastructure, name: azure, version: VERSION}\n",
    ),
    "provider object of another name": (
        "capz",
        provider("VERSION", name="cloud")
        + f"  fetchConfig: {{url: 'https://github.com/{AZURE}/releases'}}\n",
    ),
    "Helm template": (
        "capz",
        "{{- if .Values.azure }}\n" + provider("VERSION") + "  x: {{ .Values.x }}\n{{- end }}\n",
    ),
    "HelmRelease": ("aso", helm_release("azure-service-operator", "VERSION")),
    "image in a HelmRelease": (
        "aso",
        helm_release("azure-service-operator", "v1.0.0", "{image: {tag: VERSION}}"),
    ),
    "OCIRepository": (
        "aso",
        "spec:\n  url: oci://example.com/charts/azure-service-operator\n  ref: {tag: VERSION}\n",
    ),
    "Application": (
        "aso",
        application(
            "  source:\n    repoURL: x\n    chart: azure-service-operator\n    targetRevision: VERSION"
        ),
    ),
    "Application of several sources": (
        "aso",
        application(
            "  sources:\n  - {repoURL: x.example, chart: azure-service-operator, targetRevision: VERSION}"
        ),
    ),
    "Chart.yaml": (
        "aso",
        "dependencies:\n- name: azure-service-operator\n  repository: x\n  version: VERSION\n",
    ),
    "release URL": (
        "capz",
        f"resources:\n- a.yaml\n- https://github.com/{AZURE}/releases/download/VERSION/infrastructure-components.yaml\n",
    ),
    "remote base": (
        "capz",
        f"resources:\n- https://github.com/{AZURE}.git//config/default?timeout=90&ref=VERSION\n",
    ),
    "remote base over SSH": ("capz", f"resources:\n- git@github.com:{AZURE}/config/default?ref=VERSION\n"),
    "raw file": (
        "capz",
        f"resources:\n- https://raw.githubusercontent.com/{AZURE}/VERSION/config/crd.yaml\n",
    ),
    "image": (
        "capz",
        "containers:\n- image: example.com:5000/cluster-api-azure-controller:VERSION@sha256:00\n",
    ),
    "kustomization's images": (
        "capz",
        "images:\n- name: example.com/cluster-api-azure-controller\n  newTag: VERSION\n",
    ),
    "ReleaseFeed": ("capz", None),
}


@pytest.fixture(scope="module")
def feeds():
    """Each preset's feed, at a local forge."""
    with GitHubServer() as github:
        for name in (AZURE, ASO):
            for version, definition in (("v1.0.0", OLD), ("v1.0.1", OLD), ("v1.1.0", NEW), ("v1.2.0", NEW)):
                github.repository(name).release(
                    version, f"{FIX}- Fix {version}.", assets=as_asset(definition)
                )
        built = "\n## Dependencies\n\n### Changed\n- sigs.k8s.io/cluster-api: v1.10.0 → v1.11.0\n"
        github.repository(AZURE).release("v1.3.0", FIX + built, assets=as_asset(NEW))
        many = breaking(*(f"The setting number{number} {'was removed, ' * 12}" for number in range(600)))
        github.repository(AZURE).release("v1.4.0", many, assets=as_asset(NEW))
        for version in ("v1.10.0", "v1.11.0"):
            github.repository(CORE).release(version, f"{FIX}- Fix {version}.", assets=as_asset(NEW))
        spec = {"crds": [{"asset": "crds.yaml"}], "guides": []}
        yield {
            f"feeds/{name}.yaml": feed_manifest(
                name, spec | {"provider": name, "source": github.source(repository)}
            )
            for name, repository in (("capz", AZURE), ("aso", ASO), ("capi", CORE))
        }


@pytest.fixture
def checkout(feeds, tmp_path, monkeypatch):
    def make(before, after):
        made = Checkout(tmp_path / "repository", feeds | OBJECTS | before)
        made.commit(after)
        monkeypatch.chdir(made.root)
        return made

    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
    return make


def check(*flags, output="json"):
    result = releasefeed("check", "--git-diff", "main", *flags, "-o", output)
    assert result.stdout, result.stderr
    return result.returncode, json.loads(result.stdout) if output in ("json", "sarif") else result.stdout


def spans(plan):
    return [(each["provider"], each["from"], each["to"], each["file"]) for each in plan["bumps"]]


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


@pytest.mark.parametrize(("name", "text"), FORMS.values(), ids=FORMS)
def test_a_bump_in_each_form(checkout, feeds, name, text):
    file = "infra/it.yaml" if text else "feeds/capz.yaml"
    if text is None:
        feed = feeds[file]
        text = json.dumps(feed | {"spec": feed["spec"] | {"upgrade": {"target": "VERSION"}}}, indent=2)
    line = text[: text.index("VERSION")].count("\n") + 1
    repository = checkout(
        {file: text.replace("VERSION", "v1.0.0")}, {file: text.replace("VERSION", "v1.1.0")}
    )
    code, plan = check()
    assert (code, spans(plan), plan["bumps"][0]["line"]) == (1, [(name, "v1.0.0", "v1.1.0", file)], line)
    (finding,) = [each for step in plan["steps"] for each in step["findings"] if each["state"] == "Open"]
    assert [(each["name"], each["file"], each["line"]) for each in finding["affected"]["objects"]] == [
        ("west", "clusters/west.yaml", 3)
    ]
    repository.write({"clusters/west.yaml": None})
    assert check()[0] == 0


def overlay(base, *patches):
    return {"resources": [base], "patches": list(patches)}


def json_patch(version):
    return f"- op: replace\n  path: /spec/version\n  value: {version}\n"


BY_FILE = {"path": "version.yaml", "target": {"kind": "InfrastructureProvider", "name": "azure"}}
BASES = {
    f"{name}/{file}": content
    for name, version in (("old", "v1.0.0"), ("new", "v1.1.0"))
    for file, content in (
        ("azure.yaml", provider(version)),
        ("kustomization.yaml", {"resources": ["azure.yaml"]}),
    )
}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"prod/kustomization.yaml": overlay("../old")}, {"prod/kustomization.yaml": overlay("../new")}),
        ({"prod/Kustomization": overlay("../old")}, {"prod/Kustomization": overlay("../new/")}),
        ({"flux.yaml": {"spec": {"path": "./old"}}}, {"flux.yaml": {"spec": {"path": "./new"}}}),
        (
            {
                "prod/kustomization.yaml": overlay("../new", BY_FILE),
                "prod/version.yaml": json_patch("v1.0.0"),
            },
            {"prod/kustomization.yaml": overlay("../new"), "prod/version.yaml": None},
        ),
        (
            {
                "prod/kustomization.yaml": overlay("../old", BY_FILE),
                "prod/version.yaml": json_patch("v1.0.0"),
            },
            {"prod/version.yaml": json_patch("v1.1.0")},
        ),
        (
            {"prod/kustomization.yaml": overlay("../old")},
            {
                "prod/kustomization.yaml": overlay("../old", {"path": "a.yaml"}),
                "prod/a.yaml": provider("v1.1.0"),
            },
        ),
    ],
    ids=["base", "no suffix", "folder", "patch removed", "patch edited", "patch added"],
)
def test_an_overlay_is_bumped_by_what_it_builds(checkout, before, after):
    checkout(BASES | before, after)
    code, plan = check()
    assert (code, [each[:3] for each in spans(plan)]) == (1, [("capz", "v1.0.0", "v1.1.0")])


CHART = {
    "base/it.yaml": helm_release("azure-service-operator", "v1.0.0"),
    "base/kustomization.yaml": {"resources": ["it.yaml"]},
}
OF_THE_CHART = {"kind": "HelmRelease", "name": "it"}
CHART_PATCH = {
    "kind": "HelmRelease",
    "metadata": {"name": "it"},
    "spec": {"chart": {"spec": {"version": "v1.1.0"}}},
}
VALUES = {"values.yaml": "infrastructure: azure:v1.1.0\n", "prod.yaml": "infrastructure: azure:v1.0.0\n"}


def taking(*files):
    return {"app.yaml": {"spec": {"source": {"path": ".", "helm": {"valueFiles": list(files)}}}}}


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        (
            CHART | {"prod/kustomization.yaml": overlay("../base")},
            {"prod/kustomization.yaml": overlay("../base", {"path": "a.yaml"}), "prod/a.yaml": CHART_PATCH},
            "aso",
        ),
        (
            CHART | {"prod/kustomization.yaml": overlay("../base")},
            {
                "prod/kustomization.yaml": overlay(
                    "../base",
                    {
                        "target": OF_THE_CHART,
                        "patch": json_patch("v1.1.0").replace("/spec", "/spec/chart/spec"),
                    },
                )
            },
            "aso",
        ),
        (VALUES, {"prod.yaml": "replicas: 2\n"}, "capz"),
        (VALUES | taking("prod.yaml"), taking("values.yaml"), "capz"),
    ],
    ids=["merge patch", "JSON patch", "override removed", "other values file"],
)
def test_a_chart_is_bumped_by_what_overrides_it(checkout, before, after, name):
    checkout(before, after)
    code, plan = check()
    assert (code, [each[:3] for each in spans(plan)]) == (1, [(name, "v1.0.0", "v1.1.0")])


def test_a_link_that_now_leads_to_another_provider_is_unchecked(checkout):
    repository = checkout(BASES, {})
    link = repository.root / "prod"
    repository.git("switch", "main")
    link.symlink_to("old")
    repository.commit({})
    link.unlink()
    link.symlink_to("new")
    code, plan = check()
    assert (code, [each[:3] for each in spans(plan)]) == (2, [("capz", "", "v1.1.0")])


def test_no_bump_passes_and_asks_no_forge(checkout):
    elsewhere = {"values.yaml": "core:\n  database: {version: v1.0.0}\nimage: nginx:1.0.0\n"}
    moved = {name: text.replace("1.0.0", "2.0.0") for name, text in elsewhere.items()}
    checkout(
        {"a.yaml": provider("v1.0.0"), "gone.yaml": provider("v1.0.0", name="aws"), **elsewhere},
        {"a.yaml": "# Azure.\n" + provider("v1.0.0"), "gone.yaml": None, "feeds/capz.yaml": None, **moved},
    )
    code, plan = check()
    assert (code, plan["verdict"], plan["bumps"]) == (0, "UpToDate", [])


def test_the_base_is_the_merge_base_and_a_moved_file_is_followed(checkout, monkeypatch):
    repository = checkout({"a.yaml": provider("v1.0.0")}, {})
    repository.git("switch", "main")
    repository.commit({"a.yaml": provider("v1.2.0")})
    repository.git("switch", "bump")
    repository.write({"a.yaml": None, "new/b.yaml": provider("v1.0.1")})
    monkeypatch.chdir("clusters")
    code, plan = check()
    assert (code, spans(plan)) == (0, [("capz", "v1.0.0", "v1.0.1", "new/b.yaml")])


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (
            helm_release("azure-service-operator", "1.0.0"),
            helm_release("azure-service-operator", "1.x"),
            "range 1.x",
        ),
        (
            helm_release("azure-service-operator", "~1.0"),
            helm_release("azure-service-operator", "1.1.0"),
            "was the range",
        ),
        (provider("v1.0.0"), provider("${AZURE_VERSION}"), "variable AZURE_VERSION"),
        (provider("v1.0.0"), provider(""), "without a version"),
        ("", provider("v1.0.1"), "newly added"),
        (provider("v1.0.0", name="acme"), provider("v1.0.1", name="acme"), "has no preset"),
        (provider("v1.0.0"), provider("v1.1.0") + "\t[", "not valid YAML"),
        (
            provider("${AZURE}") + "---\nAZURE: v1.0.0",
            provider("${AZURE}") + "---\nAZURE: v1.1.0",
            "variable AZURE",
        ),
        (provider("v1.0.1"), provider("v1.0.0"), "downgrades"),
    ],
)
def test_a_bump_that_cannot_be_planned_is_unchecked(checkout, before, after, words):
    checkout({"a.yaml": before}, {"a.yaml": after})
    code, plan = check()
    assert (code, plan["verdict"], len(plan["bumps"])) == (2, "Unknown", 1)
    assert words in plan["unchecked"][0]["message"]


REPLACEMENT = {
    "source": {"kind": "ConfigMap", "name": "versions", "fieldPath": "data.azure"},
    "targets": [{"select": {"kind": "InfrastructureProvider"}, "fieldPaths": ["spec.version"]}],
}
REPLACED = {"a.yaml": provider("v0.0.0"), "kustomization.yaml": {"replacements": [REPLACEMENT]}}
VERSIONS = "kind: ConfigMap\nmetadata: {name: versions}\ndata:\n  azure: VERSION\n"
TEMPLATE = {"templates/a.yaml": provider("{{ .Values.azure.version }}")}
# What stays, the file that changes, its text, and the provider that this may bump.
INDIRECT = {
    "replacement": (REPLACED, "versions.yaml", VERSIONS, "capz"),
    "replacement from a generator": (REPLACED, "versions.env", "azure=VERSION\n", "capz"),
    "replacement in a file": (
        {**REPLACED, "kustomization.yaml": {}, "copy.yaml": json.dumps([REPLACEMENT])},
        "versions.yaml",
        VERSIONS,
        "capz",
    ),
    "variable": ({"a.yaml": provider("${AZURE}")}, "vars.env", "AZURE=VERSION\n", "capz"),
    "helmfile template": (
        {},
        "helmfile.yaml.gotmpl",
        "- chart: x/azure-service-operator\n  version: VERSION\n",
        "aso",
    ),
    "values template": (
        {},
        "my values.yaml.j2",
        "infrastructure:\n  azure:\n    namespace: a\n    version: VERSION",
        "capz",
    ),
    "Terraform": (
        {},
        "größe/main.tf",
        'chart = "azure-service-operator"\n\nwait = true\nversion = "VERSION"\n',
        "aso",
    ),
    "script": ({}, "init.sh", "clusterctl init --infrastructure azure:VERSION\r\n", "capz"),
    "address": (
        {},
        "apply",
        f"kubectl apply -f https://git.example/{AZURE}/releases/download/VERSION/a.yaml\n",
        "capz",
    ),
    "workflow": ({}, "ci.yaml", "run: |\n  clusterctl upgrade apply -i azure:VERSION\n", "capz"),
    "another installer": ({}, "a.yaml", "chartName: azure-service-operator\nchartVersion: VERSION\n", "aso"),
    "parent key": ({}, "values.yaml", "apps:\n  capz:\n    enabled: true\n    version: VERSION\n", "capz"),
    "object in a template": ({}, "a.yaml.j2", provider("VERSION"), "capz"),
    "one of two arguments": ({}, "a.sh", "clusterctl init -c cluster-api:v1.0.0 -i azure:VERSION\n", "capz"),
    "one of two variables": ({}, "a.mk", "capi_version = v1.0.0\ncapz_version = VERSION\n", "capz"),
    "lock file": ({}, "Chart.lock", "- name: azure-service-operator\n  version: VERSION\n", "aso"),
    "chart's value": (TEMPLATE, "values.yaml", "azure:\n  enabled: true\n  version: VERSION\n", "capz"),
    "Makefile": ({}, "Makefile", "capz_version ?= VERSION\n", "capz"),
}


@pytest.mark.parametrize(("staying", "file", "text", "name"), INDIRECT.values(), ids=INDIRECT)
def test_a_bump_that_no_manifest_spells_out_is_unchecked_each_time(
    checkout, feeds, staying, file, text, name
):
    repository = checkout({**staying, file: text.replace("VERSION", "v1.0.0")}, {})
    assert check()[0] == 0
    repository.write({file: text.replace("VERSION", "v1.1.0")})
    code, plan = check()
    assert (code, [each["provider"] for each in plan["bumps"]]) == (2, [name])
    feed, upgrade = feeds[f"feeds/{name}.yaml"], {"acknowledged": [{"id": plan["unchecked"][0]["id"]}]}
    repository.write({f"feeds/{name}.yaml": feed | {"spec": feed["spec"] | {"upgrade": upgrade}}})
    assert check()[0] == 0
    repository.write({file: text.replace("VERSION", "v1.2.0")})
    assert check()[0] == 2


def test_a_script_that_follows_a_manifests_bump_adds_none(checkout):
    before = {"a.yaml": provider("v1.0.0"), "init.sh": "clusterctl init -i azure:v1.0.0\n"}
    checkout(before, {name: text.replace("v1.0.0", "v1.0.1") for name, text in before.items()})
    code, plan = check()
    assert (code, spans(plan)) == (0, [("capz", "v1.0.0", "v1.0.1", "a.yaml")])


def test_a_script_that_starts_from_another_version_is_a_bump_of_its_own(checkout):
    before = {"a.yaml": provider("v1.0.0"), "init.sh": "clusterctl init -i azure:v0.9.0\n"}
    checkout(before, {"a.yaml": provider("v1.0.1"), "init.sh": "clusterctl init -i azure:v1.0.1\n"})
    code, plan = check()
    assert (code, spans(plan)[1]) == (2, ("capz", "v0.9.0", "v1.0.1", "init.sh"))


@pytest.mark.parametrize(
    ("file", "before", "after", "to"),
    [
        ("a.yaml", provider("v1.0.0"), "{% if azure %}\n" + provider("${V}") + "{% endif %}\n", "${V}"),
        ("a.yaml", provider("v1.0.0"), provider("latest") + "\tname: a\n", "latest"),
        ("a.yaml", provider("v1.0.0"), provider("v1.1.0", kind="infrastructureprovider"), "v1.1.0"),
        ("init.sh", "clusterctl init -i azure:v1.0.0\n", "clusterctl init -i azure:$V\n", "$V"),
        ("a.tf", 'capz_version = "v1.0.0"\n', "capz_version = var.newest\n", "var.newest"),
        ("Dockerfile", "ENV CAPZ_VERSION v1.0.0\n", "ENV CAPZ_VERSION main\n", "main"),
    ],
)
def test_a_version_that_gives_way_to_what_is_not_read_is_unchecked(checkout, file, before, after, to):
    checkout({file: before}, {file: after})
    code, plan = check()
    assert (code, [(name, where) for name, _, _, where in spans(plan)]) == (2, [("capz", file)])
    assert plan["bumps"][0]["to"] == to


def test_a_provider_that_is_taken_out_is_no_bump(checkout):
    other = "kind: ConfigMap\nmetadata: {name: other}\n"
    checkout({"a.yaml": provider("v1.0.0") + "---\n" + other}, {"a.yaml": other})
    assert check()[0] == 0


def test_a_version_that_is_no_providers_passes_in_any_file(checkout):
    before = {
        "README.md": "We run azure-service-operator v1.0.0.\n",
        "go.mod": f"require github.com/{ASO} v1.0.0\n",
        "Makefile": "HELM_VERSION = v1.0.0\n\ndocker:\n\tdocker build --tag app:1.0.0 .\n",
        "main.tf": 'chart = "azure-service-operator"\nversion = "2.0.0"\n' + "\n" * 9 + 'nginx = "1.0.0"\n',
        "app.yaml": helm_release("nginx", "1.0.0") + "  dependsOn: [{name: azure-service-operator}]\n",
        "ingress.tf": 'annotations = {"cert-manager.io/issuer" = "a"}\nversion = "1.0.0"\n',
        "why.yaml": f"size: 1 # since https://git.example/{ASO}/releases/v1.0.0\n",
        "versions.mk": "CAPZ_VERSION ?= v2.0.0\nKUSTOMIZE_VERSION ?= v1.0.0\n",
        "Dockerfile": f"ADD https://git.example/{CORE}/releases/download/v1.0.0/clusterctl-linux-amd64 /\n",
        "ci.yaml": f"run: curl https://git.example/{CORE}/releases/download/v1.0.0/clusterctl-linux-amd64\n",
        "package.json": '{\n  "version": "1.0.0"\n}\n',
        "providers.tf": 'provider "aws" {\n  version = "1.0.0"\n}\n',
        "other.yaml": "kind: ConfigMap\nmetadata: {name: other}\ndata:\n  azure: v1.0.0\n",
    }
    checkout(
        REPLACED | TEMPLATE | before, {name: text.replace("1.0.0", "1.1.0") for name, text in before.items()}
    )
    code, plan = check()
    assert (code, plan["bumps"]) == (0, [])


def test_the_repositorys_feed_acknowledges(checkout, feeds):
    repository = checkout(
        {"a.yaml": provider("v1.0.0")}, {"a.yaml": provider("v1.1.0"), "b.yaml": provider("v1.x")}
    )
    _, plan = check()
    ids = [plan["steps"][0]["findings"][0]["id"], plan["unchecked"][0]["id"]]
    feed = feeds["feeds/capz.yaml"]
    upgrade = {"acknowledged": [{"id": each} for each in ids]}
    repository.write({"feeds/capz.yaml": feed | {"spec": feed["spec"] | {"upgrade": upgrade}}})
    assert check()[0] == 0


def test_a_bump_of_two_hops_fails_since_it_is_applied_at_once(checkout):
    checkout({"a.yaml": provider("v1.0.0")}, {"a.yaml": provider("v1.2.0"), "clusters/west.yaml": None})
    code, text = check(output="table")
    assert (code, "v1.1.0 first" in text) == (1, True)


def test_a_provider_is_held_against_the_core_of_its_own_cluster(checkout):
    cores = {
        f"{name}/core.yaml": provider(version, "CoreProvider", "cluster-api")
        for name, version in (("prod", "v1.10.0"), ("test", "v1.11.0"))
    }
    azure = dict.fromkeys(("prod/azure.yaml", "test/azure.yaml"), provider("v1.2.0"))
    repository = checkout(cores | azure, {"test/azure.yaml": provider("v1.3.0")})
    assert check()[0] == 0
    repository.write({"prod/azure.yaml": provider("v1.3.0")})
    code, text = check(output="table")
    assert (code, "v1beta2" in text) == (1, True)
    repository.write({"prod/core.yaml": cores["test/core.yaml"]})
    code, plan = check()
    assert (code, [step["feed"] for step in plan["steps"]][:2]) == (0, ["capi", "capz"])


def test_a_feed_may_give_the_version_of_the_core(checkout, feeds):
    feed = feeds["feeds/capi.yaml"]
    core = feed | {"spec": feed["spec"] | {"upgrade": {"installed": {"version": "v1.10.0"}}}}
    checkout({"feeds/capi.yaml": core, "a.yaml": provider("v1.2.0")}, {"a.yaml": provider("v1.3.0")})
    assert check()[0] == 1


def test_core_may_not_leave_kubeadm_behind(checkout):
    kinds = {"CoreProvider": "cluster-api", "BootstrapProvider": "kubeadm", "ControlPlaneProvider": "kubeadm"}
    repository = checkout(
        {f"{kind}.yaml": provider("v1.10.0", kind, name) for kind, name in kinds.items()}, {}
    )
    codes = []
    for kind, name in kinds.items():
        repository.write({f"{kind}.yaml": provider("v1.11.0", kind, name)})
        codes.append(check()[0])
    assert codes == [1, 1, 0]


def test_a_shallow_clone_or_an_unknown_base_gets_the_remedy(checkout, tmp_path, monkeypatch):
    repository = checkout({"a.yaml": provider("v1.0.0")}, {"a.yaml": provider("v1.1.0")})
    errors = [releasefeed("check", "--git-diff", "origin/main")]
    repository.git("clone", "--depth=1", "--no-single-branch", repository.root.as_uri(), tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    errors += [releasefeed("check", "--git-diff", base) for base in ("origin/main", "trunk")]
    assert [(each.returncode, each.stdout) for each in errors] == [(2, "")] * 3
    assert ["git fetch" in each.stderr for each in errors] == [True] * 3
    assert ["fetch-depth: 0" in each.stderr for each in errors] == [False, True, True]


def test_sarif_is_on_the_object_or_else_on_the_bump(checkout, monkeypatch):
    repository = checkout({"my infra/a.yaml": provider("v1.0.0")}, {"my infra/a.yaml": provider("v1.1.0")})
    monkeypatch.chdir("feeds")
    code, log = check(output="sarif")
    assert (code, [place(each) for each in log["runs"][0]["results"]]) == (1, [("clusters/west.yaml", 3)])
    repository.write(dict.fromkeys(OBJECTS))
    assert [place(each) for each in check(output="sarif")[1]["runs"][0]["results"]] == [
        ("my%20infra/a.yaml", 5)
    ]


def test_markdown_fits_a_comment_with_the_steps_folded(checkout):
    repository = checkout({"a.yaml": provider("v1.0.0")}, {"a.yaml": provider("v1.1.0")})
    shown, _, folded = check(output="markdown")[1].partition("<details>")
    assert ("prod/west" in shown, "a.yaml:5" in shown, "acknowledged:" in folded) == (True, True, True)
    repository.write({"a.yaml": provider("v1.4.0")})
    text = check(output="markdown")[1]
    assert 60_000 < len(text.encode()) < 65_536
    assert text.count("<details>") == text.count("</details>")
    assert "cut to fit a comment" in MarkdownIt().parse(text)[-2].content


def test_a_bump_that_cannot_be_planned_has_a_line_to_acknowledge(checkout):
    checkout({"a.yaml": provider("v1.0.0")}, {"a.yaml": provider("${VERSION}")})
    (unplanned,) = check()[1]["unchecked"]
    assert f"- {{id: {unplanned['id']}, reason" in check(output="markdown")[1]
