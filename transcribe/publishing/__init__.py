"""The status and embargo of recordings, and what a collection gives to the public."""
