"""Conversion between transcripts and annotation tiers, shared by Praat and ELAN."""
