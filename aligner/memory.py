"""Returns freed memory to the operating system."""

import ctypes


def release_free_memory() -> None:
    """glibc retains the free pages of a fragmented heap. Other C libraries lack this function."""
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
