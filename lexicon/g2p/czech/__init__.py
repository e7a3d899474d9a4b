"""Czech: rule-based grapheme-to-phoneme conversion, respelling, numerals and inflection."""
