"""Parsers for the formats that only scoring reads."""
