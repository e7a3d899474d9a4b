"""The search benchmark: query latency on 8 million words, with both back ends."""
