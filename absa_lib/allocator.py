"""Reusing memory between steps, on Linux.

glibc hands every large freed block back to the kernel, which must then fault it in again, page
by page, at the next step: tens of thousands of faults for each update of T5-small.
"""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # see mallopt(3)
_NEVER = 2**31 - 1
_CEILING = 32 * 2**20  # where glibc's own sliding threshold comes to rest
_in_force = threading.Lock()


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """Keep freed blocks for reuse, and hand them all back when the outermost use ends."""
    if platform.libc_ver()[0] != "glibc" or not _in_force.acquire(blocking=False):
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, _NEVER)
    libc.mallopt(_M_TRIM_THRESHOLD, _NEVER)
    try:
        yield
    finally:
        libc.mallopt(_M_MMAP_THRESHOLD, _CEILING)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _CEILING)
        libc.malloc_trim(0)
        _in_force.release()
