"""Full-text and phonetic search of the transcripts."""
