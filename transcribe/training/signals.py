"""Signals through which the apps above `training` react to its jobs."""

from django.dispatch import Signal

# Sent with `job` when an alignment job has finished, so the recording's words have their times.
recording_aligned = Signal()
