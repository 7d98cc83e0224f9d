"""Settings for the interpreter and for glibc's malloc. Only the program's entry point applies them."""

import ctypes
import enum
import os
import sys

from releasefeed.api.limits import MIB

# From malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# After each read or write of a socket, a thread waits this long for every other one that is computing.
_THREAD_TURN_SECONDS = 0.001


def configure_runtime() -> None:
    """Call it before any thread starts."""
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Looking for them reads every package's metadata.
    if sys.version_info < (3, 12):
        # Python 3.12 dropped this fallback, which no member needs, and which slows every use of one fivefold.
        delattr(enum.EnumType, "__getattr__")
    _configure_allocator()


def _configure_allocator() -> None:
    """By default, malloc gives each thread an arena, which keeps all that its largest job ever took.

    It also hands the top of the heap back after each document, only to ask for it again. Only one thread runs
    Python at a time, so one arena costs no speed.
    """
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, 2 * MIB)  # A larger block goes back to the system when it is freed.
        libc.mallopt(_M_TRIM_THRESHOLD, 8 * MIB)
