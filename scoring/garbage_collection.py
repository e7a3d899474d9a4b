import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def disable_garbage_collection() -> Iterator[None]:
    """Suspend the cycle collector, which doubles the time to allocate many acyclic lists."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
