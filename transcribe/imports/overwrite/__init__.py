"""An import in which the file replaces manual words too, after a preview."""
