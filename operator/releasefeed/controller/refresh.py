"""Holding every verdict against the cluster, with one small request for each thing that any of them read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from releasefeed.cluster.client import Cluster
from releasefeed.cluster.reads import Fingerprints, Read, current_fingerprint

Key = TypeVar("Key")

_AT_ONCE = 8
_PATIENCE_SECONDS = 20


def outdated(cluster: Cluster, plans: Mapping[Key, Fingerprints]) -> Iterator[Key]:
    """Each once, as soon as it is known. A read that breaks, or gets no answer in time, counts as changed."""
    readers: dict[Read, list[Key]] = defaultdict(list)
    for key, fingerprints in plans.items():
        for read in fingerprints:
            readers[read].append(key)
    named: set[Key] = set()
    pool = ThreadPoolExecutor(_AT_ONCE, "refresh")
    asked = {pool.submit(current_fingerprint, cluster, read): read for read in readers}
    try:
        for answer in as_completed(asked, _PATIENCE_SECONDS):
            read = asked[answer]
            current = answer.exception() or answer.result()
            changed = {key for key in readers.pop(read) if plans[key][read] != current}
            yield from changed - named
            named |= changed
    except TimeoutError:
        yield from {key for keys in readers.values() for key in keys} - named
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
