"""Stored model versions, the bootstrap aligner, and inference with the active models."""
