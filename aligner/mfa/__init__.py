"""The Montreal Forced Aligner (MFA) as a second engine, run in a separate conda environment."""
