"""Size limits and timeouts of edits."""

from datetime import timedelta

MAX_EDIT_CHARACTER_COUNT = 2000
MAX_EDIT_DURATION_SECONDS = 120
MAX_EDIT_SEGMENT_COUNT = 20
MAX_OPERATION_SEGMENT_COUNT = 500
# After this many exceptions or worker crashes, an edit or an operation fails.
MAX_ATTEMPT_COUNT = 5
# The longest time that one request may long-poll for a verdict.
MAX_WAIT_SECONDS = 10
# An edit that stays pending for longer than this is queued again.
STALL_TIMEOUT = timedelta(seconds=5)
