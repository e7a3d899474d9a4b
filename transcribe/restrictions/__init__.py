"""Restricted passages and withdrawn recordings, whose audio and text no user can access."""
