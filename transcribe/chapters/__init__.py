"""Timed topic notes."""
