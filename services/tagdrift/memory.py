"""Tunes a process's memory for work on batches: large arrays that live briefly, and no cycles."""

import ctypes
import gc
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # of glibc's malloc.h
_LARGEST_REUSED_BYTES = 32 << 20  # the most that glibc allows
_KEPT_FREE_BYTES = 256 << 20


def reuse_memory() -> None:
    """Left alone, each freed array goes back to the system, and the next pays for every page anew.

    It must come before Arrow is imported.
    """
    gc.set_threshold(100_000)
    if platform.libc_ver()[0] == "glibc":
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, _KEPT_FREE_BYTES)
