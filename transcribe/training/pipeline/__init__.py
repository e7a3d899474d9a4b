"""The retraining job. `job` is the entry point; it runs the stages on one `snapshot`."""
