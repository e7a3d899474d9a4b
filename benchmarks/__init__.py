"""Accuracy and speed benchmarks, each measured against its baselines in the same run."""
