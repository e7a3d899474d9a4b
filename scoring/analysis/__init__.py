"""Breakdowns, confidence intervals and equivalence mining over scored lines."""
