"""Transcript verification: features of a forced alignment, an error classifier and a verdict."""
