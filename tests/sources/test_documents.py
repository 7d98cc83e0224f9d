"""Sources without a forge: a URL, a ConfigMap and local files, and the rule for file names that all share."""

import io
import sys

import pytest

from hack.testbed.forges import faults
from hack.testbed.forges.server import Response, redirect
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import CrdLocation, GuideLocation
from releasefeed.api.limits import NOTES_BYTES
from releasefeed.sources.configmap import ConfigMapNotes
from releasefeed.sources.local import LocalNotes, local_crds
from releasefeed.sources.source import DocumentType

ANYWHERE = CrdLocation(asset="ignored.yaml")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def tags(source):
    return [document.tag for document in source.documents() if document.type is not DocumentType.INDEX]


@pytest.mark.parametrize(
    ("name", "text", "tag", "guide"),
    [
        ("v1.2.0.md", "", "v1.2.0", False),
        ("V1.2.0.MD", "", "V1.2.0", False),
        ("v1.2.0", "", "v1.2.0", False),
        ("v1.2.0-rc.1.txt", "", "v1.2.0-rc.1", False),
        ("CHANGELOG-1.2.3.md", "", "1.2.3", False),
        ("v1.2.0/index.md", "", "v1.2.0", False),
        ("v1.2.0/README.md", "", "v1.2.0", False),
        ("v1.2.0/CHANGELOG.md", "", None, False),
        ("CHANGELOG", "", None, False),
        ("CHANGELOG-1.2.md", "", None, False),
        ("v1.2.md", "# What is new\n\n- Needs Go 1.2.3\n", "v1.2", False),
        ("v1.2.md", "# 1.2\n\n## [v1.2.1] - 2026-01-01\n", None, False),
        ("release-1.2.txt", "Version 1.2.1\r\n", None, False),
        ("v1.2.html", "<body><h2 id=a>1.2.1</h2>", None, False),
        ("v1.10-to-v1.11.md", "## v1.11.1\n", "v1.11", True),
        ("breaking-changes-v2.1.0.md", "", "v2.1.0", True),
        ("upgrading/1.4.md", "", "1.4", True),
        ("upgrading-1.0-1.1.md", "", "1.1", True),
        ("1.0.x_1.1.x.md", "", "1.1", True),
        ("from-v1.0-to-v1.1.md", "", "v1.1", True),
        ("v1.0.0...v1.1.0-rc.1.md", "", "v1.1.0-rc.1", True),
        ("v1.2.0-2026.01.02.md", "", "v1.2.0-2026.01.02", False),
        ("upgrading-from-1.0.md", "", None, True),
        ("UPGRADING", "", None, True),
    ],
)
def test_what_a_name_says(tmp_path, name, text, tag, guide):
    (document,) = LocalNotes(str(write(tmp_path, {name: text}))).documents()
    assert (document.tag, document.type is DocumentType.GUIDE) == (tag, guide)


def test_a_folder_holds_only_its_notes(tmp_path):
    others = "README.md _index.md OWNERS TEMPLATE.md metadata.yaml v1.0.0.md~ v1.0.0.md.bak"
    others += " v1.0.0-rc.1.png changelog.go ._v1.0.0.md .git/v2.0.0.md"
    write(tmp_path, dict.fromkeys(["v1.0.0.md", *others.split()], b"\xff"))
    write(tmp_path, {"v1.0.0.yaml": "apiVersion: v1\nkind: List\n"})
    (tmp_path / "loop").symlink_to(tmp_path)
    assert tags(LocalNotes(str(tmp_path))) == ["v1.0.0"]


def test_a_readme_is_read_when_it_is_all_there_is(tmp_path):
    assert tags(LocalNotes(str(write(tmp_path, {"README.md": "## 1.0.0"})))) == [None]


def test_a_mounted_config_map_is_read_once(tmp_path):
    write(tmp_path, {"..data/v1.0.0.md": "notes"})
    (tmp_path / "v1.0.0.md").symlink_to("..data/v1.0.0.md")
    assert tags(LocalNotes(str(tmp_path))) == ["v1.0.0"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_encodings(tmp_path, encoding):
    write(tmp_path, {"notes.log": "## Né".encode(encoding)})
    assert LocalNotes(str(tmp_path / "notes.log")).documents()[0].read() == "## Né"


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"notes")))
    source = LocalNotes("-")
    assert [source.documents()[0].read() for _ in range(2)] == ["notes", "notes"]
    assert source.metadata({}) is None


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, Reason.NOT_FOUND),
        (b"caf\xe9 au lait", Reason.INVALID_CONTENT),
        (NOTES_BYTES + 1, Reason.TOO_LARGE),
    ],
)
def test_a_file_that_cannot_be_read(tmp_path, content, reason):
    if content:
        write(tmp_path, {"notes.md": bytes(content)})
    with pytest.raises(FeedError, match=r"notes\.md") as caught:
        LocalNotes(str(tmp_path / "notes.md")).documents()[0].read()
    assert caught.value.reason == reason


@pytest.mark.parametrize("path", ["", "notes"])
def test_metadata_and_guides_beside_local_notes(tmp_path, path):
    write(tmp_path, {"notes/v1.0.0.md": "", "metadata.yaml": "contracts", "guides/v1.1.md": "guide"})
    source = LocalNotes(str(tmp_path / path))
    assert source.metadata({}) == "contracts"
    assert [(each.tag, each.read()) for each in source.guides(GuideLocation(path="guides"))] == [
        ("v1.1", "guide")
    ]


def test_local_crds_are_all_that_names_the_version(tmp_path):
    names = "v1.0.0.yaml v1.0.0.md v1.0.0-rc.1.yaml 1.1.0/a.yml v1.1.0-core.yaml v1.1.0.tar.gz v1.10.0.yaml"
    write(tmp_path, dict.fromkeys(names.split(), ""))
    assert local_crds(tmp_path, "1.0.0") == [tmp_path / "v1.0.0.yaml"]
    assert [path.name for path in local_crds(tmp_path, "v1.1.0")] == [
        "1.1.0",
        "v1.1.0-core.yaml",
        "v1.1.0.tar.gz",
    ]
    with pytest.raises(FeedError, match=r"no manifests for v1\.0\.1"):
        local_crds(tmp_path, "v1.0.1")


def test_the_corpus(corpus):
    assert tags(LocalNotes(str(corpus / "seeds"))) == [None, None, None, "v1.1.0", "v1.33.0"]
    history = corpus / "history" / "cluster-api"
    for folder, guides in ((history, 6), (history / "CHANGELOG", 0)):
        source = LocalNotes(str(folder))
        releases = {document.tag for document in source.documents() if document.type is DocumentType.NOTES}
        assert releases == {file.stem for file in (history / "CHANGELOG").iterdir()}
        assert sum(document.type is DocumentType.GUIDE for document in source.documents()) == guides
        assert "releaseSeries" in source.metadata({})


@pytest.fixture
def config_map(operator):
    data = {"v1.0.0.md": b"first", "history": b"older", "README.md": b"about", "metadata.yaml": b"contracts"}
    return lambda key=None: ConfigMapNotes("notes", data, key, operator.network.session(None))


def test_a_config_map(config_map):
    assert [(each.tag, each.type.name, each.read()) for each in config_map().documents()] == [
        (None, "INDEX", "about"),
        (None, "NOTES", "older"),
        ("v1.0.0", "NOTES", "first"),
    ]
    assert tags(config_map("v1.0.0.md")) == ["v1.0.0"]
    assert config_map("v1.0.0.md").metadata({}) == "contracts"
    with pytest.raises(FeedError, match="ConfigMap notes has no key gone"):
        config_map("gone").documents()


def test_a_config_map_has_crds_only_by_url(config_map, web, tmp_path):
    web.pages["/api%2Fv1.0.0%2B1%3F/crds.yaml"] = "crds"
    source, location = config_map(), CrdLocation(url=f"{web.url}/{{version}}/crds.yaml")
    (path,) = source.crds(location, "api/v1.0.0+1?", {}, tmp_path)
    assert (path.name, path.read_text()) == ("crds.yaml", "crds")
    for attempt in (
        lambda: source.crds(ANYWHERE, "v1.0.0", {}, tmp_path),
        lambda: source.crds(CrdLocation(path="crds"), "v1.0.0", {}, tmp_path),
        lambda: source.guides(GuideLocation(path="guides")),
    ):
        with pytest.raises(FeedError) as caught:
            attempt()
        assert caught.value.reason == Reason.INVALID_SPEC


@pytest.mark.parametrize(
    ("path", "tag"), [("/v1.2.0.md", "v1.2.0"), ("/v1.2.0/CHANGELOG.md", None), ("/", None)]
)
def test_a_url_may_name_its_version(operator, web, path, tag):
    web.pages[path] = "notes"
    assert operator.sync({"http": {"url": web.url + path}}).notes() == {tag: "notes"}


def test_a_page_of_releases_with_a_login_box_is_read(operator, web):
    page = faults.LOGIN_PAGE.replace("</body>", '<h2><a href="#x">v1.2.0</a></h2></body>')
    web.inject(faults.html(page))
    assert operator.sync({"http": {"url": web.url}}).notes() == {None: page}


def test_a_redirect_to_a_login_that_scripts_draw(operator, web):
    web.pages = {"/notes": redirect("/oauth2/start?state=1"), "/oauth2/start": "<!doctype html><div id=app>"}
    assert operator.sync({"http": {"url": f"{web.url}/notes"}}).failure().reason == Reason.UNAUTHORIZED


def test_markdown_that_starts_with_html_is_no_web_page(operator, github):
    notes = '<!-- generated -->\n<p align="center">Widget</p>\n\n## Sign in\n'
    github.repository("acme/widget").write("notes/v1.0.0.md", notes)
    assert operator.sync(github.source("acme/widget", path="notes")).notes() == {"v1.0.0": notes}


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [
        ("ISO-8859-1", "cp1252"),
        ('"windows-1252"', "cp1252"),
        ("utf-8", "utf-8-sig"),
        ("iso-8859-1", "utf-16"),
        ("punycode", "utf-8"),
    ],
)
def test_text_is_decoded_in_the_charset_that_the_server_states(operator, web, charset, encoding):
    text, headers = "Né, “soon”", {"Content-Type": f"text/plain; charset={charset}"}
    web.pages["/notes"] = Response(200, text.encode(encoding), headers)
    assert operator.sync({"http": {"url": f"{web.url}/notes"}}).notes() == {None: text}


def test_a_page_of_unstated_length_is_asked_for_twice(operator, web):
    source = {"http": {"url": f"{web.url}/notes"}}
    web.pages["/notes"] = "the whole notes"
    web.inject(faults.cut_body_of_unstated_length, times=1)
    assert operator.sync(source).failure().reason == Reason.UNREACHABLE
    web.inject(lambda _, right: Response(200, [b"the whole notes"]))
    assert operator.sync(source).notes() == {None: "the whole notes"}
