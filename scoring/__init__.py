"""Word and character error rates, reports, and the word diff."""
