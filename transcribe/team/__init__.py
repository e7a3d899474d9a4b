"""The assignment of recordings, and the progress of a collection's volunteers."""
