"""Sharing a long list among the machine's cores. Threads would not help, since the work is all Python."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import orjson

Item = TypeVar("Item")

_LEAST_ITEMS_A_CORE = 40
_MOST_CORES = 8
# Neighbouring releases repeat each other, and the reader remembers what it has seen.
_RUN = 20

# A forked worker inherits these. Sending them would mean pickling closures and a whole document.
_runs: list[Callable[[], list[Any]]] = []


def on_every_core(work: Callable[[list[Item]], list[Any]], items: list[Item]) -> list[Any]:
    """`work` gets a run of the items at a time, and gives JSON data."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    cores = min(available, len(items) // _LEAST_ITEMS_A_CORE, _MOST_CORES)
    _runs[:] = [partial(work, items[start : start + _RUN]) for start in range(0, len(items), _RUN)]
    if cores < 2:
        return [result for run in _runs for result in run()]
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(cores, get_context("fork")) as pool:
        return [result for answer in pool.map(_work_on, range(len(_runs))) for result in orjson.loads(answer)]


def _work_on(run: int) -> bytes:
    return orjson.dumps(_runs[run]())
