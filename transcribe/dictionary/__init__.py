"""The pronunciation dictionary of each collection."""
