"""The aligner benchmark: verdict accuracy, boundary accuracy and speed."""
