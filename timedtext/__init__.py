"""Transcript records, the tokenizer, and the transcript file formats."""
