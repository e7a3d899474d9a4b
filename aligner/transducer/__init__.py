"""Parakeet's transducer, for drafts and for verification. Only its encoder loads torch."""
