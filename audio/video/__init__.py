"""A small, silent copy of a video, in chunks on the timeline of the playback copy."""
