"""The reading page of a recording, and its embedded version."""
