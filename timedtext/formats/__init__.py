"""One module for each transcript file format. `registry` selects one by file extension."""
