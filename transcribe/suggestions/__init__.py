"""Suggested corrections: the alternatives of a word, and the repetitions of a corrected name."""
