"""Exports of transcripts and training sets, and metadata sheets in both directions."""
