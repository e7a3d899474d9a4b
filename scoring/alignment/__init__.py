"""Minimum-cost alignment of texts that have alternatives, optional words or word fragments."""
