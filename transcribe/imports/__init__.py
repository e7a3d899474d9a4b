"""The import pipeline, from an uploaded file to a stored recording and transcript."""
