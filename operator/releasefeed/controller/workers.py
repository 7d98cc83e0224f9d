"""The threads that do feeds' slow work between reconciles. They write nothing."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Workers:
    """A feed takes one thread of each pool at most, and most of them wait on a download.

    So the pools that a verdict waits for are large. `pipeline.comparing` limits the comparisons at work.
    """

    fetches: Executor = field(default_factory=lambda: ThreadPoolExecutor(256, "fetch"))
    hop_comparisons: Executor = field(default_factory=lambda: ThreadPoolExecutor(64, "compare-hop"))
    release_comparisons: Executor = field(default_factory=lambda: ThreadPoolExecutor(6, "compare-release"))
    wake: Callable[[], None] = lambda: None  # asks for a reconcile of the feed that the work is for
