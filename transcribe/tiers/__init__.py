"""Translations, notes and other tiers that annotate the speech."""
