"""Review, change history, bulk undo and collection-wide spelling changes."""
