"""A plan straight from a source, with no operator and nothing stored."""

from collections.abc import Callable
from dataclasses import replace

from releasefeed.api.feed import FeedSpec
from releasefeed.api.versions import Version
from releasefeed.pipeline.comparing import Pair, hops_of, pairs_for_plan, record
from releasefeed.pipeline.fetching import Fetched, fetch_releases
from releasefeed.sources.source import Source


def releases_for_plan(
    source: Source, crd_source: Source, spec: FeedSpec, installed: Version, progress: Callable[[str], None]
) -> Fetched:
    """The releases that the plan needs, with the CRDs of each hop compared."""
    progress("Reading release notes")
    only_needed = spec.model_copy(update={"versions": spec.versions.model_copy(update={"limit": 1})})
    fetched = fetch_releases(source, only_needed, installed)
    if fetched.finder:
        finder = replace(fetched.finder, source=crd_source)
        finder.attach(fetched.releases, [])
        releases = {release.semver: release for release in fetched.releases}
        hops = hops_of(spec, fetched.releases, installed)
        quiet_hops: list[Pair] = []
        for pair in pairs_for_plan(releases, hops, retry_all=False):
            if any(start and start < pair.new <= end for start, end in quiet_hops):
                continue  # An x.y.0 is compared only to date its hop's findings.
            progress(f"Comparing the CRDs of {pair.old} and {pair.new}")
            outcome = finder.compare(pair)
            record(outcome, releases[pair.new], ends_hop=pair in hops)
            if pair in hops and not outcome.error and not outcome.comparison.findings:
                quiet_hops.append(pair)
    return fetched
