import time
from collections.abc import Callable

POLL_INTERVAL_SECONDS = 0.05


def wait_until[T](condition: Callable[[], T], timeout: float = 120) -> T:
    """Poll `condition` for up to `timeout` seconds, and return its first truthy value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition was still false after {timeout} s"
        time.sleep(POLL_INTERVAL_SECONDS)
    return value
