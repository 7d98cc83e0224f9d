"""Settings for glibc's malloc.

By default it gives each thread an arena, which keeps all that the thread's largest job ever took. It also
hands the top of the heap back after each document, only to ask for it again.
"""

import ctypes
import sys

from releasefeed.api.limits import MIB

# From malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def configure_allocator() -> None:
    """Call it before any thread starts. Only one runs Python at a time, so one arena costs no speed."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, 2 * MIB)  # A larger block goes back to the system when it is freed.
        libc.mallopt(_M_TRIM_THRESHOLD, 8 * MIB)
