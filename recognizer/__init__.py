"""Speech recognition: draft transcripts with word times and confidences."""
