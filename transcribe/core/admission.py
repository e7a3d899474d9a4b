"""Admission control: requests start one at a time, in order of arrival.

The GIL runs one thread at a time. With many runnable threads, the one that holds SQLite's write
lock waits for all the others at every statement, and throughput collapses under load.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

# After this long, the next request starts although the current one has not finished.
LEASE_SECONDS = 0.05


class Lease:
    """One request's hold on the admission lock. Use it on the event loop only."""

    def __init__(self, lock: asyncio.Lock) -> None:
        self.loop = asyncio.get_running_loop()
        self._lock = lock
        self._expiry_timer: asyncio.TimerHandle | None = None

    async def acquire(self) -> None:
        self.release()
        await self._lock.acquire()
        self._expiry_timer = self.loop.call_later(LEASE_SECONDS, self.release)

    def release(self) -> None:
        if self._expiry_timer:
            self._expiry_timer.cancel()
            self._expiry_timer = None
            self._lock.release()


_current_lease: ContextVar[Lease | None] = ContextVar("current_lease", default=None)


@asynccontextmanager
async def hold_lease(lock: asyncio.Lock) -> AsyncIterator[Lease]:
    lease = Lease(lock)
    await lease.acquire()
    _current_lease.set(lease)
    try:
        yield lease
    finally:
        lease.release()


def release_lease() -> None:
    """Admit the next request. Call it in a view that is about to block."""
    if lease := _current_lease.get():
        lease.loop.call_soon_threadsafe(lease.release)


def reacquire_lease() -> None:
    """Block a view that called `release_lease` until it is first in the queue again."""
    if lease := _current_lease.get():
        asyncio.run_coroutine_threadsafe(lease.acquire(), lease.loop).result()
