"""How many requests the web process handles at once."""

import resource

MAX_CONCURRENT_VIEW_COUNT = 4000
# A running view holds a socket and a SQLite connection, which takes two file descriptors. The other
# descriptors are for queued requests, downloads and idle connections.
DESCRIPTORS_PER_VIEW = 16


def get_view_limit() -> int:
    """Return the number of views that may run at once. Further requests wait for a free slot."""
    descriptor_limit, _hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    return min(descriptor_limit // DESCRIPTORS_PER_VIEW, MAX_CONCURRENT_VIEW_COUNT)


def get_long_poll_limit() -> int:
    """Return the number of view slots that requests waiting for a verdict may occupy."""
    return get_view_limit() // 2


def get_upload_limit() -> int:
    """Return the number of view slots that large uploads may occupy."""
    return get_view_limit() // 4
