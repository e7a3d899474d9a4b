"""Forced alignment and transcript verification: word and phone times, and a verdict."""
