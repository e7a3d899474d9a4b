"""Limits of diarization. Importing this module loads no model library."""

MAX_SPEAKER_COUNT = 20
