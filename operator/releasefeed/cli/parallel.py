"""Sharing a long list among the machine's cores. Threads would not help, since the work is all Python."""

import os
from collections.abc import Callable
from itertools import zip_longest
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_ITEMS_A_CORE = 40
_MOST_CORES = 8
_BATCH = 20


def on_every_core(work: Callable[[list[Item]], Result], items: list[Item]) -> list[Result]:
    """The results of `work` on each batch of the items, in order. Workers are forked with the items."""
    batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
    cores = max(1, min(os.cpu_count() or 1, len(items) // _LEAST_ITEMS_A_CORE, _MOST_CORES))
    context = get_context("fork")

    def serve(share: list[list[Item]], pipe: Connection) -> None:
        try:
            pipe.send(list(map(work, share)))
        except Exception as error:
            pipe.send(error)

    pipes = []
    for core in range(1, cores):
        receiving, sending = context.Pipe(duplex=False)
        context.Process(target=serve, args=(batches[core::cores], sending), daemon=True).start()
        sending.close()
        pipes.append(receiving)
    shares = [list(map(work, batches[::cores])), *(pipe.recv() for pipe in pipes)]
    if failure := next((share for share in shares if isinstance(share, Exception)), None):
        raise failure
    return [result for turn in zip_longest(*shares) for result in turn][: len(batches)]
