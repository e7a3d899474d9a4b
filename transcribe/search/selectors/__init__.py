"""Read-only operations: index status, query execution, hits and counts."""
