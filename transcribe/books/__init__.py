"""The reading and searching of a collection's books."""
