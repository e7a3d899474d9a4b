"""Collections, recordings, their transcripts, and the change log that writes them."""
