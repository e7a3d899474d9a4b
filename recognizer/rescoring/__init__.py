"""Corrects Whisper's drafts with the language model and the aligner's CTC emissions."""
