"""Pronunciation: grapheme-to-phoneme conversion, verbalization, dictionaries and respelling."""
