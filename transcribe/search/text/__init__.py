"""Searching written text, such as the catalogue and books, with the queries of speech."""
