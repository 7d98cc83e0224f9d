"""Sharing work among the machine's cores. Threads would not help, since the work is all Python."""

import os
import pickle
import signal
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, pairwise
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_ITEMS_A_CORE = 40
_MOST_CORES = 8
_LEAST_ITEMS_A_BATCH = 10
_MOST_BATCHES = 256  # so that a batch's number is one byte


def on_cores(work: Callable[[int, int], Result], most: int) -> list[Result]:
    """`work(index, count)` on each of `count` cores. Index 0 runs in this process, the others in forks."""
    count = _cores(most)
    with ExitStack() as forks:
        pipes = [forks.enter_context(_forked(partial(work, index, count))) for index in range(1, count)]
        results = [work(0, count), *map(pickle.load, pipes)]
    if failure := next((result for result in results if isinstance(result, Exception)), None):
        raise failure
    return results


def in_batches(work: Callable[[list[Item]], Result], items: list[Item]) -> list[Result]:
    """The results of `work` on each batch of the items, in order.

    Neighbours have much in common, so each core has a stretch of its own. Then it helps with the others.
    """
    size = max(_LEAST_ITEMS_A_BATCH, len(items) // _MOST_BATCHES + 1)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    cores = _cores(len(items) // _LEAST_ITEMS_A_CORE)
    bounds = [len(batches) * index // cores for index in range(cores + 1)]
    with ExitStack() as pipes:
        stretches = [pipes.enter_context(_queue_of(range(*ends))) for ends in pairwise(bounds)]

        def take_batches(index: int, _count: int) -> dict[int, Result]:
            queues = (iter(partial(each.read, 1), b"") for each in stretches[index:] + stretches[:index])
            return {number: work(batches[number]) for number in map(ord, chain.from_iterable(queues))}

        results = ChainMap(*on_cores(take_batches, cores))
    return [results[number] for number in range(len(batches))]


def _cores(most: int) -> int:
    return max(1, min(os.cpu_count() or 1, most, _MOST_CORES)) if hasattr(os, "fork") else 1


def _queue_of(numbers: range) -> BinaryIO:
    """A pipe gives each byte to one process only."""
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(bytes(numbers))
    return os.fdopen(reading, "rb", buffering=0)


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
