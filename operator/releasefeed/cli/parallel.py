"""Sharing work among the machine's cores. Threads would not help, since the work is all Python."""

import os
import pickle
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_ITEMS_A_CORE = 40
_MOST_CORES = 8
_LEAST_ITEMS_A_BATCH = 10
_MOST_ITEMS_A_BATCH = 64
_MOST_BATCHES = 256  # so that a batch's number is one byte


def on_cores(work: Callable[[int, int], Result], most: int) -> list[Result]:
    """`work(index, count)` on each of `count` cores. Index 0 runs in this process, the others in forks."""
    count = max(1, min(os.cpu_count() or 1, most, _MOST_CORES)) if hasattr(os, "fork") else 1
    with ExitStack() as forks:
        pipes = [forks.enter_context(_forked(partial(work, index, count))) for index in range(1, count)]
        results = [work(0, count), *map(pickle.load, pipes)]
    if failure := next((result for result in results if isinstance(result, Exception)), None):
        raise failure
    return results


def in_batches(work: Callable[[list[Item]], Result], items: list[Item]) -> list[Result]:
    """The results of `work` on each batch of the items, in order. A core that is free takes the next one."""
    batches = list(_batches(items))
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as numbers:
        numbers.write(bytes(range(len(batches))))
    with os.fdopen(reading, "rb", buffering=0) as waiting:

        def take_batches(_index: int, _count: int) -> dict[int, Result]:
            return {number: work(batches[number]) for number in map(ord, iter(partial(waiting.read, 1), b""))}

        shares = on_cores(take_batches, len(items) // _LEAST_ITEMS_A_CORE)
    results = {number: result for share in shares for number, result in share.items()}
    return [results[number] for number in range(len(batches))]


def _batches(items: list[Item]) -> Iterator[list[Item]]:
    """Long at first, since neighbours have much in common, and short at the end, so that all end together."""
    least, start = max(_LEAST_ITEMS_A_BATCH, len(items) // _MOST_BATCHES + 1), 0
    while start < len(items):
        size = max(least, min((len(items) - start) // _MOST_CORES, _MOST_ITEMS_A_BATCH))
        yield items[start : start + size]
        start += size


@contextmanager
def _forked(work: Callable[[], object]) -> Iterator[BinaryIO]:
    """Gives the pipe on which the fork sends its result or its error, pickled."""
    reading, writing = os.pipe()
    if (process := os.fork()) == 0:
        try:
            os.close(reading)
            try:
                result = work()
            except Exception as error:
                result = error
            with os.fdopen(writing, "wb") as sending:
                pickle.dump(result, sending)
        finally:
            os._exit(0)  # What is left to do at the end is the parent's.
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as pipe:
            yield pipe
    finally:
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
