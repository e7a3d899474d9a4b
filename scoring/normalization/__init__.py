"""Text normalization before scoring."""
