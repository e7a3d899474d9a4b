"""Converts segments to terms, index keys and index documents."""
