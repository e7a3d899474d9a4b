"""Unsaved editor text, stored for its author so that it outlives the browser's storage."""
