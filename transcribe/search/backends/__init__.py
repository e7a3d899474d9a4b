"""Index storage. A backend stores and queries keys, and has no language-specific logic."""
