"""Signals through which the apps above `dictionary` react to its changes."""

from django.dispatch import Signal

# Sent by `confirm_entry`, inside its transaction, with the arguments `entry` and `reviewer`.
entry_confirmed = Signal()
