"""Each way in which a forge misbehaves gives the right reason, no partial list, and heals by itself."""

import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hack.testbed.forges import faults
from hack.testbed.forges.server import Response, Server, json_response, redirect
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB, NOTES_BYTES

SIGNATURE = "signature=s1gned"

ON_ANY_REQUEST = {
    "500": (faults.status(500), Reason.UNREACHABLE),
    "502": (faults.status(502), Reason.UNREACHABLE),
    "503": (faults.status(503), Reason.UNREACHABLE),
    "400": (faults.status(400), Reason.INVALID_CONTENT),
    "401": (faults.status(401), Reason.UNAUTHORIZED),
    "403": (faults.status(403), Reason.UNAUTHORIZED),
    "partial content": (faults.answer(Response(206, b"[]")), Reason.UNREACHABLE),
    "no content": (faults.answer(Response(204)), Reason.UNREACHABLE),
    "hang-up": (faults.hang_up, Reason.UNREACHABLE),
    "not HTTP": (faults.not_http, Reason.UNREACHABLE),
    "cut body": (faults.cut_body, Reason.UNREACHABLE),
    "cut chunk": (
        faults.answer(Response(0, [b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n[]\r\n"])),
        Reason.UNREACHABLE,
    ),
    "compressed nothing without end": (faults.endless_empty_blocks, Reason.UNREACHABLE),
    "broken gzip": (faults.answer(Response(200, b"[] []", {"Content-Encoding": "gzip"})), Reason.UNREACHABLE),
    "endless body": (faults.endless_body, Reason.TOO_LARGE),
    "huge stated length": (
        faults.answer(Response(200, [], {"Content-Length": str(2**40)})),
        Reason.TOO_LARGE,
    ),
    "compression bomb": (faults.compression_bomb, Reason.TOO_LARGE),
    "login page": (faults.login_page, Reason.UNAUTHORIZED),
    "redirect loop": (faults.redirect_loop, Reason.UNREACHABLE),
    "redirect to no place": (faults.status(302), Reason.UNREACHABLE),
    "redirect out of HTTP": (faults.answer(redirect(f"data:,{faults.MARKER}")), Reason.INVALID_CONTENT),
}
ON_A_LISTING = {
    "cut body of unstated length": (faults.cut_body_of_unstated_length, Reason.UNREACHABLE),
    "web page": (faults.html(f"<html><body>{faults.MARKER}</body></html>"), Reason.INVALID_CONTENT),
    "not JSON": (faults.answer(Response(200, faults.MARKER.encode())), Reason.INVALID_CONTENT),
    "not a list": (faults.status(200), Reason.INVALID_CONTENT),
    "not releases": (faults.answer(json_response([{"name": faults.MARKER}])), Reason.INVALID_CONTENT),
    "deep nesting": (faults.answer(Response(200, b"[" * 50_000 + b"]" * 50_000)), Reason.TOO_LARGE),
    "countless values": (faults.answer(Response(200, b"[" + b"[]," * 2_000_000 + b"[]]")), Reason.TOO_LARGE),
}
SLOW = {"slow body": faults.slow_body, "slow headers": faults.slow_headers, "no answer": faults.delay(3)}
RATE_LIMITS = {
    "primary, 403": (faults.primary_rate_limit(900), 900),
    "primary, 429": (faults.primary_rate_limit(900, 429), 900),
    "secondary, 403": (faults.secondary_rate_limit(120), 120),
    "secondary, 429": (faults.secondary_rate_limit(120, 429), 120),
    "secondary, no wait stated": (faults.secondary_rate_limit(None), 60),
    "GitLab's": (faults.answer(Response(429, b"Retry later", {"Retry-After": "45"})), 45),
}
HEADERS = [
    *("Location", "Link", "ETag", "Last-Modified", "Date", "Set-Cookie", "Content-Type", "Content-Length"),
    *("Content-Encoding", "Transfer-Encoding", "Retry-After", "x-ratelimit-remaining", "x-ratelimit-reset"),
]
ODD_VALUES = [
    *("", "0", "-1", "9" * 30, "²", "nan", "ÿ\x7f", "gzip", "deflate", "gzip, gzip", "chunked", "text/html"),
    *("http://[", "//", "http://a..test/", "http://%00/", "?page=x", "/%zz", f"http://{'a' * 300}.test/"),
    *('<http://[>; rel="next"', '<>; rel="next"', '<?page=9>; rel="last"', "<;;==", "a=b; Expires=x"),
    *("Mon, 01 Jan 0001 00:00:00 +2359", "Fri, 31 Dec 9999 23:59:59", "Mon, 01 Jan 2001 00:00:00 GMT"),
]
NOTES = {f"v1.{minor}.0": f"notes of {minor}" for minor in range(5)}


@pytest.fixture
def widget(forge):
    forge.largest_page = 2
    repository = forge.repository("acme/widget")
    for tag, notes in NOTES.items():
        repository.release(tag, notes)
    return forge.source("acme/widget")


def assert_fit_to_show(error):
    assert "\n" not in str(error)
    assert "; " in str(error), "no remedy"
    logged = "".join(traceback.format_exception(error))
    assert not any(secret in logged for secret in (faults.MARKER, "s3cret", SIGNATURE))


@pytest.mark.parametrize("name", ON_ANY_REQUEST | ON_A_LISTING)
def test_a_fault_on_the_second_page(operator, forge, widget, secret_for, name):
    fault, reason = (ON_ANY_REQUEST | ON_A_LISTING)[name]
    secret = secret_for(forge)
    forge.inject(fault, match="page=2")
    sync = operator.sync(widget, secret)
    error = sync.failure()
    assert error.reason == reason
    assert_fit_to_show(error)
    assert str(operator.sync(widget, secret).failure()) == str(error)
    forge.heal()
    assert not operator.sync(widget, secret).session.unchanged(sync.session.validators())
    assert operator.sync(widget, secret).notes() == NOTES


@pytest.mark.parametrize("name", ON_ANY_REQUEST)
def test_a_fault_on_a_document(operator, web, name):
    fault, reason = ON_ANY_REQUEST[name]
    web.pages["/CHANGELOG.md"] = "whole"
    source = {"http": {"url": f"{web.url}/CHANGELOG.md?{SIGNATURE}"}}
    record = operator.sync(source).record()
    web.inject(fault)
    sync = operator.sync(source)
    assert not sync.session.unchanged(record)
    asked = len(web.requests)
    error = sync.failure()
    assert len(web.requests) == asked
    assert error.reason == reason
    assert_fit_to_show(error)
    web.heal()
    assert operator.sync(source).notes() == {None: "whole"}


@pytest.mark.parametrize("name", ["500", "cut body", "login page", "web page", "compression bomb"])
def test_a_spoilt_asset_is_not_kept(operator, github, name):
    fault, reason = (ON_ANY_REQUEST | ON_A_LISTING)[name]
    github.repository("acme/widget").release("v1.0.0", assets={"crds.yaml": "whole"})
    github.downloads.inject(fault, match="/storage/", times=1)
    sync = operator.sync(github.source("acme/widget"))
    with pytest.raises(FeedError) as caught:
        sync.crds("v1.0.0", asset="crds.yaml")
    assert caught.value.reason == reason
    assert "signature" not in str(caught.value)
    assert sync.crds("v1.0.0", asset="crds.yaml") == ["whole"]


def test_an_asset_of_unstated_length_is_held_to_its_listed_size(operator, github):
    github.repository("acme/widget").release("v1.0.0", assets={"crds.yaml": "first\n---\nsecond"})
    github.downloads.inject(faults.cut_body_of_unstated_length, match="/storage/", times=1)
    sync = operator.sync(github.source("acme/widget"))
    with pytest.raises(FeedError, match="cut short"):
        sync.crds("v1.0.0", asset="crds.yaml")
    assert sync.crds("v1.0.0", asset="crds.yaml") == ["first\n---\nsecond"]


def test_a_cut_compressed_stream_is_noticed(operator, web):
    web.pages["/notes"] = "\n".join(f"## 1.{minor}.0" for minor in range(5000))
    source = {"http": {"url": f"{web.url}/notes"}}
    web.inject(faults.cut_compressed_stream, times=1)
    assert operator.sync(source).failure().reason == Reason.UNREACHABLE
    web.inject(faults.compressed)
    assert operator.sync(source).notes() == {None: web.pages["/notes"]}


@pytest.mark.parametrize("name", SLOW)
@pytest.mark.parametrize("secure", [False, True])
def test_a_slow_server_meets_the_deadline(start, running, private_ca, name, secure):
    server = running(Server(tls=private_ca.serving("127.0.0.1") if secure else None))
    server.pages["/notes"] = "late"
    server.inject(SLOW[name])
    source, secret = {"http": {"url": f"{server.url}/notes"}}, {"host": server.host, "ca.crt": private_ca.pem}
    error = start(patience=0.5).sync(source, secret).failure()
    assert error.reason == Reason.UNREACHABLE
    assert "too slowly" in str(error)


def test_a_server_that_is_down_and_comes_back(operator, running):
    with Server() as server:
        source = {"http": {"url": f"{server.url}/notes"}}
    assert "cannot connect" in str(operator.sync(source).failure())
    running(Server(port=server.port)).pages["/notes"] = "back"
    assert operator.sync(source).notes() == {None: "back"}


def test_a_kept_connection_that_the_server_gave_up(operator, forge, widget):
    forge.inject(faults.hang_up, match="page=2", times=1)
    assert operator.sync(widget).notes() == NOTES


def test_a_stalled_feed_delays_no_other(operator, forge, widget):
    def stall(_, right):
        arrived.set()
        assert finished.wait(30)
        return right

    def read(source):
        sync = operator.sync(source)
        return sync.notes(), sync.source.metadata({})

    arrived, finished = threading.Event(), threading.Event()
    for name in ("acme/slow", "acme/quick"):
        forge.repository(name).write("CHANGELOG.md", name)
    forge.inject(stall, match="metadata.yaml", times=1)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(read, forge.source("acme/slow", path="CHANGELOG.md"))
        assert arrived.wait(30)
        assert read(forge.source("acme/quick", path="CHANGELOG.md")) == ({None: "acme/quick"}, None)
        assert not slow.done()
        finished.set()
        assert slow.result() == ({None: "acme/slow"}, None)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    status=st.sampled_from([200, 302, 304, 403, 429, 503]),
    headers=st.dictionaries(st.sampled_from(HEADERS), st.sampled_from(ODD_VALUES), max_size=5),
    body=st.sampled_from(
        [b"", b"[]", b"null", b'[{"tag_name": "v1.0.0", "published_at": "0001-01-01T00:00+09"}]']
    ),
)
def test_odd_headers_give_an_answer_or_a_feed_error(start, web, status, headers, body):
    web.pages["/repos/acme/widget/releases"] = Response(status, body, headers)
    operator = start(patience=0.3)
    for _ in range(2):  # the second time from the cache
        try:
            outcome = set(operator.sync({"github": {"repository": "acme/widget", "apiURL": web.url}}).notes())
        except FeedError as error:
            assert_fit_to_show(error)
        else:
            assert outcome <= {"v1.0.0"}


def test_a_name_that_does_not_resolve(operator):
    error = operator.sync({"http": {"url": "https://nowhere.test/notes"}}).failure()
    assert (error.reason, "does not resolve" in str(error)) == (Reason.UNREACHABLE, True)


def test_an_unasked_304(operator, forge, widget):
    forge.inject(faults.answer(Response(304)), times=1)
    assert operator.sync(widget).failure().reason == Reason.UNREACHABLE
    assert operator.sync(widget).notes() == NOTES


def test_an_empty_list_is_passed_on_and_not_remembered(operator, forge, widget):
    forge.inject(faults.empty_list, times=1)
    assert operator.sync(widget).notes() == {}
    assert operator.sync(widget).notes() == NOTES


@pytest.mark.parametrize("fault", [faults.status(404), faults.empty_list], ids=["missing", "empty"])
def test_a_promised_page_that_is_not_there(operator, forge, widget, fault):
    forge.inject(fault, match="page=2", times=1)
    assert operator.sync(widget).failure().reason == Reason.UNREACHABLE
    assert operator.sync(widget).notes() == NOTES


def test_a_page_that_links_to_itself(operator, forge, widget):
    link = {"Link": '<?page=2>; rel="next"'}
    forge.inject(faults.answer(json_response([{"tag_name": "v1.0.0"}], headers=link)))
    assert operator.sync(widget).failure().reason == Reason.UNREACHABLE


def test_the_limit_of_pages(operator, gitlab):
    gitlab.largest_page = 1
    repository = gitlab.repository("acme/widget")
    for patch in range(200):
        repository.release(f"v1.0.{patch}")
    assert len(operator.sync(gitlab.source("acme/widget")).documents()) == 200
    repository.release("v1.1.0")
    assert operator.sync(gitlab.source("acme/widget")).failure().reason == Reason.TOO_LARGE


def test_the_limit_of_notes_is_exact_and_spares_other_releases(operator, github):
    repository = github.repository("acme/widget")
    repository.release("v1.0.0", "x" * (NOTES_BYTES + 1))
    repository.release("v1.1.0", "small")
    repository.write("CHANGELOG.md", "x" * NOTES_BYTES)
    documents = operator.sync(github.source("acme/widget")).documents()
    assert documents["v1.1.0"].read() == "small"
    with pytest.raises(FeedError, match="16 MiB"):
        documents["v1.0.0"].read()
    assert len(operator.sync(github.source("acme/widget", path="CHANGELOG.md")).notes()[None]) == NOTES_BYTES


def test_the_limit_of_crds_is_for_the_whole_release(operator, web):
    web.pages["/a"] = web.pages["/b"] = b"#" * (65 * MIB)
    web.etags = False
    sync = operator.sync({"http": {"url": web.url}})
    assert len(sync.crds("v1.0.0", url=f"{web.url}/a")[0]) == 65 * MIB
    with pytest.raises(FeedError, match="128 MiB"):
        sync.crds("v1.0.0", url=f"{web.url}/b")


def test_a_missing_repository(operator, forge):
    error = operator.sync(forge.source("acme/gone")).failure()
    assert error.reason == Reason.NOT_FOUND
    assert "acme/gone" in str(error)
    assert "token" in str(error)


def test_a_token_that_is_revoked_and_replaced(operator, forge, widget, secret_for):
    secret = secret_for(forge)
    assert operator.sync(widget, secret).notes() == NOTES
    forge.tokens.clear()
    error = operator.sync(widget, secret).failure()
    assert (error.reason, "Secret forge" in str(error)) == (Reason.UNAUTHORIZED, True)
    assert operator.sync(widget, secret_for(forge, "new-token")).notes() == NOTES


@pytest.mark.parametrize("name", RATE_LIMITS)
def test_a_rate_limit_holds_every_feed_with_that_host_and_token(
    operator, forge, widget, web, secret_for, name
):
    fault, seconds = RATE_LIMITS[name]
    secret = secret_for(forge)
    forge.repository("acme/other").release("v2.0.0", "other")
    forge.inject(fault, times=1)
    first = operator.sync(widget, secret).failure()
    held = operator.sync(forge.source("acme/other"), secret).failure()
    assert len(forge.requests) == 1
    assert first.reason == held.reason == Reason.RATE_LIMITED
    assert str(first) == str(held)
    assert first.retry_after == pytest.approx(seconds, abs=2)
    assert 0 < held.retry_after <= first.retry_after
    assert_fit_to_show(first)

    web.pages["/notes"] = "elsewhere"
    assert operator.sync({"http": {"url": f"{web.url}/notes"}}).notes() == {None: "elsewhere"}
    assert operator.sync(widget, secret_for(forge, "another")).notes() == NOTES
    assert operator.sync(widget).notes() == NOTES


def test_an_outage_that_says_how_long_it_lasts(operator, forge, widget):
    forge.inject(faults.status(503, {"Retry-After": "300"}))
    assert operator.sync(widget).failure().retry_after == 300


def test_a_cache_that_cannot_be_written_says_where_it_is(start, web):
    operator = start()
    (operator.folder / "downloads").write_text("in the way")
    web.pages["/notes"] = "notes"
    error = operator.sync({"http": {"url": f"{web.url}/notes"}}).failure()
    assert (error.reason, str(operator.folder) in str(error)) == (Reason.INTERNAL_ERROR, True)
