"""The operator, and the commands that read a cluster."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

from hack.bench.inputs import Inputs
from hack.bench.measuring import Report, Timing, median, side_by_side, time_once
from hack.bench.rig import WRITES, Rig, running_rig
from hack.testbed.controlplane import wait_until
from hack.testbed.feeds import API_VERSION, Feed, findings_of
from hack.testbed.operator import NAMESPACE
from hack.testbed.widget import FIX, as_asset, breaking, crd, install_crds, instance

_POSTERS = 16


def _widget_crd(*roles: str) -> dict:
    properties = {"role": {"type": "string", "enum": list(roles)}}
    return crd(
        "Widget", {"type": "object", "properties": properties, "x-kubernetes-preserve-unknown-fields": True}
    )


# One finding from the CRDs, and two from the notes whose subjects are looked up.
_OLD_WIDGET = _widget_crd("node", "all")
_WIDGET_NOTES = breaking(
    "The annotation `widgets.example/pin` has been removed.",
    "The label `widgets.example/tier` has been removed.",
)
_WIDGET_RELEASES = {"v1.0.0": (FIX, _OLD_WIDGET), "v1.1.0": (_WIDGET_NOTES, _widget_crd("node"))}


def first_sync(inputs: Inputs, report: Report) -> None:
    report.heading("First sync of 40 feeds of 50 releases, from apply to all Ready")
    rounds = []
    for _ in range(3):
        with running_rig() as rig:
            seconds = rig.seconds_until_ready(rig.publish("ours", inputs.windows(40, 50)))
            ours = Timing(seconds, rig.peak_megabytes)
            rig.operator.stop()
            objects = rig.plane.get("providerreleases", "-n", "ours")["items"]
            assert len(objects) == 2000
            for each in objects:
                each["metadata"] = {key: each["metadata"][key] for key in ("name", "labels", "annotations")}
            manifest = inputs.scratch / "releases.json"
            manifest.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
            rig.publish("applied", []), rig.publish("posted", [])
            ceiling = Timing(
                _post_all(rig, f"/apis/{API_VERSION}/namespaces/posted/providerreleases", objects)
            )
            rounds.append((ours, time_once(rig.kubectl("apply", "-n", "applied", "-f", manifest)), ceiling))
    ours, applied, ceiling = map(median, zip(*rounds, strict=True))
    report.ratio("beside kubectl apply of the same objects", ours, applied, floor=2)
    report.ratio(f"beside bare POSTs on {_POSTERS} threads", ours, ceiling, goal=0.8)


def growth(inputs: Inputs, report: Report) -> None:
    report.heading("Growth of the operator")
    with running_rig() as rig:
        few = rig.seconds_until_ready(rig.publish("few", inputs.windows(20, 50))) / 1000
    with running_rig() as rig, ThreadPoolExecutor(1) as background:
        feeds, small = rig.publish("many", inputs.windows(200, 50)), rig.publish("small", [{"v1.0.0": FIX}])
        first = background.submit(rig.seconds_until_ready, feeds)
        time.sleep(10)
        report.bound("a small feed during a first sync", rig.seconds_until_ready(small), 5, "s")
        assert not first.done()
        many = first.result() / 10_000
        report.fact("a release, with 20 feeds and with 200", f"{few * 1000:.1f} ms and {many * 1000:.1f} ms")
        report.bound("the second against the first", many / few, 1.25, "times as long")
        _idle_costs(rig, feeds, report)


def _idle_costs(rig: Rig, feeds: list[dict], report: Report) -> None:
    def report_costs(work: str, writes_allowed: int, answers_allowed: int) -> None:
        answers = sum(request.status != 304 for request in rig.github.requests)
        report.bound(f"{work}: release writes", rig.release_writes() - writes, writes_allowed, "writes")
        report.bound(f"{work}: answers not 304", answers, answers_allowed, f"of {len(rig.github.requests)}")
        rig.github.requests.clear()

    writes = rig.release_writes()
    rig.github.requests.clear()
    report.fact("a round of 200 feeds, asked for with kubectl", f"{rig.request_round(feeds):.1f} s")
    report_costs("nothing new", 0, 0)
    report.bound("memory with 10,000 releases", rig.peak_megabytes, 200, "MB")
    rig.operator.stop()
    start = time.perf_counter()
    rig.start_operator()
    wait_until(lambda: rig.operator.log.count("Synced") > len(feeds), 600)
    report.fact("a restart, until every feed is checked", f"{time.perf_counter() - start:.1f} s")
    report_costs("a restart", 0, 0)
    rig.github.repository("many/feed-0").release("v9.0.0", FIX)
    rig.request_round(feeds[:1])
    report_costs("one new release", 1, 1)


def large_crds(inputs: Inputs, report: Report) -> None:
    report.heading("Two bundles of 60 MB in the operator")
    old, new, expected = inputs.generated_bundles(60)
    with running_rig() as rig:
        (large,), small = (
            rig.publish("large", [{}], crds=[{"asset": "crds.yaml"}]),
            rig.publish("small", [{"v1.0.0": FIX}]),
        )
        for version, bundle in (("v1.0.0", old), ("v1.1.0", new)):
            rig.github.repository("large/feed-0").release(
                version, FIX, assets={"crds.yaml": bundle.read_bytes()}
            )
        large["spec"]["upgrade"] = {"installed": {"version": "v1.0.0"}}
        start, feed = time.perf_counter(), Feed(rig.plane, "large", "feed-0")
        rig.seconds_until_ready([large])
        wait_until(lambda: sum(each.status == 200 for each in rig.github.downloads.requests) >= 2)
        time.sleep(2)
        report.bound("a small feed meanwhile", rig.seconds_until_ready(small), 5, "s")
        assert len(findings_of(feed.verdict("ActionRequired", 600))) >= len(expected)
        report.fact("from apply to the verdict", f"{time.perf_counter() - start:.1f} s")
        feed.compared(600)
        report.bound("memory", rig.peak_megabytes, 300, "MB")


def costly_feeds(inputs: Inputs, report: Report) -> None:
    report.heading("Eight feeds, each with one release of 5 MB of notes")
    bodies = inputs.long_history(900).values()
    entries = "".join(line for body in bodies for line in body.splitlines(True) if line.startswith("- "))
    with running_rig() as rig, ThreadPoolExecutor(1) as background:
        rig.github.downloads.pages["/notes.md"] = f"# v1.0.0\n\n## Changes\n\n{(entries * 9)[:5_000_000]}"
        source = {"http": {"url": f"{rig.github.downloads.url}/notes.md"}}
        feeds, small = rig.publish("costly", [{}] * 8, source=source), rig.publish("small", [{"v1.0.0": FIX}])
        costly = background.submit(rig.seconds_until_ready, feeds)
        wait_until(lambda: len(rig.github.downloads.requests) >= len(feeds))
        report.bound("a small feed meanwhile", rig.seconds_until_ready(small), 5, "s")
        report.fact("until all eight are Ready", f"{costly.result():.1f} s")
        report.bound("memory", rig.peak_megabytes, 512, "MB")


def impact(inputs: Inputs, report: Report) -> None:
    report.heading("Impact over live objects, subjects included, beside kubectl get -o json of them")
    folder = inputs.scratch / "widget"
    folder.mkdir()
    for version, (notes, definition) in _WIDGET_RELEASES.items():
        (folder / f"{version}.md").write_text(notes)
        (folder / f"{version}.json").write_text(json.dumps(definition))
    with running_rig() as rig:
        (feed,) = _widget_feeds(rig, 1)
        rig.seconds_until_ready([feed])
        for first, count in ((0, 100), (100, 10_000)):
            _post_widgets(rig, [_widget(number, is_hit=number % 10 == 0) for number in range(first, count)])
            ours, theirs = side_by_side(
                rig.releasefeed("plan", "--notes", folder, "--crds", folder, "--from=v1.0.0", "-o", "json"),
                rig.kubectl("get", "widgets", "-A", "-o", "json"),
            )
            targets = (2, 4) if count > 100 else ()
            assert _hit_counts(ours.json()) == [count // 10] * 3
            report.ratio(f"plan, {count} objects", ours, theirs, *targets)
            synced = median([Timing(rig.request_round([feed]), rig.peak_megabytes) for _ in range(3)])
            assert (
                _hit_counts(Feed(rig.plane, NAMESPACE, "feed-0").get()["status"]["upgrade"])
                == [count // 10] * 3
            )
            report.ratio(f"a requested sync, {count} objects", synced, theirs, *targets)


def freshness(inputs: Inputs, report: Report) -> None:
    report.heading("Keeping 200 verdicts fresh over 1,000 objects")
    with running_rig() as rig:
        feeds = _widget_feeds(rig, 200)
        _post_widgets(rig, [_widget(number, is_hit=False) for number in range(1000)])
        rig.apply(feeds)
        rig.wait(feeds, lambda status: status.get("upgrade", {}).get("verdict") == "Clear")
        wait_until(lambda: "Pending" not in rig.plane.kubectl("get", "providerreleases", "-A"), 300)
        time.sleep(30)
        ours = 'group="(releasefeed.dev|[a-z.]*cluster.x-k8s.io|apiextensions.k8s.io)"|resource="events"'
        counters = (
            ("apiserver_request_total", ours, WRITES),
            ("apiserver_request_total", ours, 'verb="(GET|LIST)"'),
            ("process_cpu_seconds_total",),
        )
        before = [rig.counted(*each) for each in counters]
        time.sleep(60)
        writes, reads, cpu = (
            rig.counted(*each) - start for each, start in zip(counters, before, strict=True)
        )
        report.bound("a quiet minute: writes", writes, 0, "writes")
        report.bound("a quiet minute: reads", reads, 100, "requests")
        report.fact("a quiet minute: all of the API server's CPU", f"{cpu:.1f} s")
        start = time.perf_counter()
        _post_widgets(rig, [_widget(1000, is_hit=True)])
        rig.wait(feeds, lambda status: status["upgrade"]["verdict"] == "ActionRequired")
        report.bound("from a new object to the last verdict", time.perf_counter() - start, 60, "s")
        report.bound("memory", rig.peak_megabytes, 200, "MB")


def browsing(inputs: Inputs, report: Report) -> None:
    report.heading("list and plan FEED, beside kubectl get providerreleases -o json")
    with running_rig() as rig:
        for releases in (50, 300, 900):
            namespace = f"of-{releases}"
            upgrade = {"installed": {"version": "v1.0.0"}, "maxMinorStep": 1, "notesOnly": True}
            rig.seconds_until_ready(rig.publish(namespace, [inputs.long_history(releases)], upgrade=upgrade))
            listed, planned, theirs = side_by_side(
                rig.releasefeed("list", "feed-0", "-n", namespace, "-o", "json"),
                rig.releasefeed("plan", "feed-0", "-n", namespace, "-o", "json"),
                rig.kubectl("get", "providerreleases", "-n", namespace, "-o", "json"),
            )
            assert len(listed.json()["items"]) == releases
            assert len(planned.json()["hops"]) == releases // 10 - 1
            targets = (1, 2) if releases > 50 else ()
            report.ratio(f"list, {releases} releases", listed, theirs, *targets)
            report.ratio(f"plan, {releases} releases", planned, theirs, *targets)


def failover(inputs: Inputs, report: Report) -> None:
    report.heading("Failover, from the leader's end to the other replica's first sync")
    with running_rig() as rig:
        rig.seconds_until_ready(rig.publish("small", [{"v1.0.0": FIX}]))
        for how in ("stop", "kill", "kill", "kill"):
            leader, rig.operator = rig.operator, rig.new_operator()
            time.sleep(4)
            start = time.perf_counter()
            getattr(leader, how)()
            wait_until(lambda: "Synced" in rig.operator.log, 60)
            report.bound(
                "after SIGTERM" if how == "stop" else "after SIGKILL", time.perf_counter() - start, 20, "s"
            )


def _post_all(rig: Rig, path: str, objects: list[dict]) -> float:
    bodies = [json.dumps(each).encode() for each in objects]

    def post_share(first: int) -> None:
        with rig.connect() as connection:
            for body in bodies[first::_POSTERS]:
                connection.request("POST", path, body, rig.headers)
                answer = connection.getresponse()
                assert (answer.read() and answer.status) == 201

    start = time.perf_counter()
    with ThreadPoolExecutor(_POSTERS) as posters:
        list(posters.map(post_share, range(_POSTERS)))
    return time.perf_counter() - start


def _widget_feeds(rig: Rig, count: int) -> list[dict]:
    """Not yet applied. They are in the operator's namespace, so they examine all the others."""
    install_crds(rig.plane, _OLD_WIDGET)
    upgrade = {"installed": {"version": "v1.0.0"}}
    feeds = rig.publish(NAMESPACE, [{}] * count, crds=[{"asset": "crds.yaml"}], upgrade=upgrade)
    for feed in feeds:
        repository = rig.github.repository(f"{NAMESPACE}/{feed['metadata']['name']}")
        for version, (notes, definition) in _WIDGET_RELEASES.items():
            repository.release(version, notes, assets=as_asset(definition))
    return feeds


def _widget(number: int, *, is_hit: bool) -> dict:
    pools = [{"name": f"pool-{size}", "size": size, "zones": ["1", "2", "3"]} for size in range(10)]
    spec = {"role": "all" if is_hit else "node", "pools": pools}
    widget = instance(_OLD_WIDGET, "default", f"widget-{number}", spec=spec)
    if is_hit:
        widget["metadata"] |= {
            "annotations": {"widgets.example/pin": ""},
            "labels": {"widgets.example/tier": ""},
        }
    return widget


def _post_widgets(rig: Rig, widgets: list[dict]) -> None:
    _post_all(rig, f"/apis/{widgets[0]['apiVersion']}/namespaces/default/widgets", widgets)


def _hit_counts(plan: dict) -> list[int]:
    return [finding["affected"]["count"] for finding in findings_of(plan)]
