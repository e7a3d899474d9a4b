"""Size-limited reading of untrusted text, JSON, XML and CSV."""
