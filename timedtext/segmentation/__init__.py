"""Construction of segments from timed fragments, words or paragraphs."""
