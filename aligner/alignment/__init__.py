"""Viterbi forced alignment of tokens to emissions, and the word and phone times it gives."""
