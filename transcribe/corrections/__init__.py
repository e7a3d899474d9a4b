"""Edits: submission, verification against the audio, review and undo."""
