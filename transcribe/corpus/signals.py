"""Signals through which the apps above `corpus` react to the change log."""

from django.dispatch import Signal

# `ChangeWriter.save_staged` sends these inside its transaction, once for all its changes.

# Before the segments are saved. `changes` is a non-empty list of one recording's new entries.
changes_created = Signal()
# After the segments are saved. `changed_segments` is a list of (segment, previous rows) pairs.
segments_changed = Signal()
