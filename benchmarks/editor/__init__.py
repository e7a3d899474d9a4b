"""The editor benchmark: load time and typing latency on a 4-hour recording."""
