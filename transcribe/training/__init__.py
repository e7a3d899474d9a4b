"""Retraining on manual speech, model archives, and the alignment and MFA jobs."""
