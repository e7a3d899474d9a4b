"""Reconstruction of a segment from its change log. Nothing here queries the database."""
