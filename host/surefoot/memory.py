"""Keeps the process from holding on to the memory of large arrays that are gone."""

import ctypes
import gc
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
LARGE = 4 * 2**20  # bytes
HAS_GLIBC = platform.libc_ver()[0] == "glibc"


def return_large_blocks() -> None:
    """Have glibc give each large block back to the system when it is freed.

    Left alone, it comes to put blocks of up to 32 MB in its heap, where a large course's maps and
    pictures leave holes of over 100 MB.
    """
    if HAS_GLIBC:
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, LARGE)
        mallopt(M_TRIM_THRESHOLD, 4 * LARGE)


def return_garbage() -> None:
    """Free what is held only by cycles, and give the heap's free pages back to the system."""
    gc.collect()
    if HAS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
