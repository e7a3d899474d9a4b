"""Parses a query, plans it in terms of index keys, and matches the plan against a segment."""
