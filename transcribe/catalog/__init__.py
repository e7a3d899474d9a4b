"""A collection's metadata fields, and their values for each recording."""
