"""Compares the times that a transcript file states with the audio, and corrects them."""
