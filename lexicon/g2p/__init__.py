"""Grapheme-to-phoneme conversion: the subclasses of `lexicon.base.Language`."""
