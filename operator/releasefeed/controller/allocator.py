"""Keeps the operator's memory close to what it uses.

By default glibc gives each thread an arena, and keeps in each all that its largest job ever took.
"""

import ctypes
import platform

from releasefeed.api.limits import MIB

# From malloc.h.
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def limit_allocator() -> None:
    """Call it before any thread starts. Only one runs Python at a time, so one arena costs no speed."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, MIB)  # A larger block goes back to the system when it is freed.
