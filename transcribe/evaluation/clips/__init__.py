"""The steps that turn a collection's transcripts into the clips of a test set version."""
