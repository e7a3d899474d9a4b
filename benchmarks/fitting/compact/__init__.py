"""Distills the compact model: `python -m benchmarks.fitting.compact`."""
