"""Training data, optimization and threshold calibration for the acoustic heads."""
