"""Long polling for verdicts.

One background thread queries the pending edits for all waiting requests, so the query rate does
not grow with their number.
"""

import time
from contextlib import suppress
from threading import Event, Lock, Thread

from django.db import Error, close_old_connections

from transcribe.core.admission import reacquire_lease, release_lease
from transcribe.core.concurrency import get_long_poll_limit
from transcribe.corrections.selectors.edits import list_pending_edit_ids

# The interval grows with the number of waiters, because a backlog dominates the latency anyway.
MIN_POLL_INTERVAL_SECONDS = 0.01
MAX_POLL_INTERVAL_SECONDS = 0.1
POLL_INTERVAL_PER_WAITER_SECONDS = 0.001
# Further waiters queue for admission again when they wake, so that they do not all run at once.
MAX_UNQUEUED_WAITER_COUNT = 32

# The id of the edit that each request waits for, by the event that wakes the request.
_waiters: dict[Event, int] = {}
_waiters_lock = Lock()
_has_waiters = Event()


def _poll_pending_edits() -> None:
    while _has_waiters.wait():
        with _waiters_lock:
            if not (waiters := dict(_waiters)):
                _has_waiters.clear()
                continue
        interval = MIN_POLL_INTERVAL_SECONDS + POLL_INTERVAL_PER_WAITER_SECONDS * len(waiters)
        time.sleep(min(interval, MAX_POLL_INTERVAL_SECONDS))
        with suppress(Error):
            pending_ids = set(list_pending_edit_ids())
            for verdict_event, edit_id in waiters.items():
                if edit_id not in pending_ids:
                    verdict_event.set()
        close_old_connections()


_polling_thread = Thread(target=_poll_pending_edits, daemon=True)


def wait_for_verdict(edit_id: int, timeout_seconds: float) -> None:
    """Block until the edit is no longer pending, or for `timeout_seconds`.

    Return immediately if the process has reached its long-poll limit. The client then polls again.
    """
    verdict_event = Event()
    with _waiters_lock:
        if (waiter_count := len(_waiters)) >= get_long_poll_limit():
            return
        _waiters[verdict_event] = edit_id
        _has_waiters.set()
        if _polling_thread.ident is None:
            _polling_thread.start()
    try:
        # Return a PostgreSQL connection to its pool during the wait. SQLite's stays open.
        close_old_connections()
        release_lease()
        verdict_event.wait(timeout_seconds)
        if waiter_count >= MAX_UNQUEUED_WAITER_COUNT:
            reacquire_lease()
    finally:
        with _waiters_lock:
            del _waiters[verdict_event]
