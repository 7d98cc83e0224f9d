import pytest

from hack.testbed.forges.github import GitHubServer
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import GuideLocation
from releasefeed.sources import github as client
from releasefeed.sources import sites

PUBLIC = {"github": {"repository": "acme/widget"}}


@pytest.fixture
def public(running, monkeypatch):
    """Stands in for github.com."""
    server = running(GitHubServer(anonymous_quota=60))
    monkeypatch.setitem(sites.PUBLIC_APIS, "github", server.api_url)
    monkeypatch.setattr(client, "PUBLIC_RAW", f"{server.downloads.url}/raw")
    return server


def test_a_preset_needs_five_of_the_sixty_anonymous_requests(operator, public):
    repository = public.repository("acme/widget")
    names = ["core.yaml", "bootstrap.yaml", "control-plane.yaml"]
    for minor in range(301):
        assets = {name: f"{name} {minor}" for name in [*names, "metadata.yaml"]}
        repository.release(f"v1.{minor}.0", "notes", assets=assets)
    for minor in range(12):
        repository.write(f"migrations/v1.{minor}-to-v1.{minor + 1}.md", f"guide {minor}")
    sync = operator.sync(PUBLIC)
    documents = sync.documents()
    assert len({guide.read() for guide in sync.source.guides(GuideLocation(path="migrations"))}) == 12
    for minor in range(50):
        assert sync.source.metadata(documents[f"v1.{minor}.0"].assets) == f"metadata.yaml {minor}"
        for name in names:
            assert sync.crds(f"v1.{minor}.0", asset=name) == [f"{name} {minor}"]
    assert operator.network.quotas() == {public.host: 55}


def test_single_public_files_need_no_api_request(operator, public):
    repository = public.repository("acme/widget")
    repository.write("CHANGELOG.md", "notes")
    repository.write("metadata.yaml", "contracts")
    repository.write("crds.yaml", "crds", ref="v1.0.0")
    sync = operator.sync({"github": {"repository": "acme/widget.git", "path": "CHANGELOG.md"}})
    assert sync.notes() == {None: "notes"}
    assert sync.source.metadata({}) == "contracts"
    assert sync.crds("v1.0.0", path="crds.yaml") == ["crds"]
    assert (len(public.requests), len(public.downloads.requests)) == (0, 3)


def test_a_spent_quota_costs_no_further_request_and_leaves_downloads_working(operator, public):
    public.anonymous_quota = 1
    public.repository("acme/widget").release("v1.0.0", assets={"crds.yaml": "crds"})
    assert operator.sync(PUBLIC).crds("v1.0.0", asset="crds.yaml") == ["crds"]
    error = operator.sync(PUBLIC).failure()
    assert (error.reason, "give a token" in str(error)) == (Reason.RATE_LIMITED, True)
    assert len(public.requests) == 1


def test_requests_are_as_the_api_asks(operator, github, secret_for):
    github.repository("acme/widget").release("v1.0.0-rc.1", prerelease=True)
    source = {"github": {"repository": "acme/widget", "apiURL": f"{github.api_url}/"}}
    assert operator.sync(source, secret_for(github, "abc")).documents()["v1.0.0-rc.1"].prerelease
    (request,) = github.requests
    assert request.target == "/api/v3/repos/acme/widget/releases?per_page=100"
    assert request.headers["Authorization"] == "Bearer abc"
    assert request.headers["Accept"] == "application/vnd.github+json"


def test_a_file_too_large_to_come_inline(operator, github, secret_for):
    github.repository("acme/widget", private=True).write("CHANGELOG.md", "x" * 2_000_000)
    sync = operator.sync(github.source("acme/widget", path="CHANGELOG.md"), secret_for(github))
    assert sync.notes() == {None: "x" * 2_000_000}


@pytest.fixture
def crowded(github):
    repository = github.repository("acme/widget")
    for patch in range(1001):
        repository.write(f"docs/notes/v1.0.{patch}.md", f"notes {patch}")
    for number in range(100):
        repository.write(f"docs/notes-old/v0.0.{number}.md", "elsewhere")
    return github.source("acme/widget", path="docs/notes")


@pytest.mark.parametrize("most_in_tree", [100_000, 1050])
def test_a_folder_past_the_thousand_that_github_lists(operator, github, crowded, most_in_tree):
    github.most_in_tree = most_in_tree
    documents = operator.sync(crowded).documents()
    assert set(documents) == {f"v1.0.{patch}" for patch in range(1001)}
    assert documents["v1.0.999"].read() == "notes 999"


def test_a_folder_that_even_a_tree_cuts_short(operator, github, crowded):
    github.most_in_tree = 1000
    with pytest.raises(FeedError, match="more files than GitHub will list"):
        operator.sync(crowded).documents()


def test_many_folders_cost_two_requests(operator, public):
    for minor in range(80):
        public.repository("acme/widget").write(f"notes/v1.{minor}.0/index.md", f"notes {minor}")
    notes = operator.sync({"github": {"repository": "acme/widget", "path": "notes"}}).notes()
    assert notes == {f"v1.{minor}.0": f"notes {minor}" for minor in range(80)}
    assert len(public.requests) == 2
