"""Comments and questions on passages."""
