"""The database-backed queue for long-running jobs: imports, alignment and training."""
