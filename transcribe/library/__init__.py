"""Pages and endpoints that list, describe and open collections and recordings."""
