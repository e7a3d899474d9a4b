"""Scores stored hypotheses against a test set version. `board.Leaderboard` is the entry point."""
