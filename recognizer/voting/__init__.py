"""ROVER: combines several systems' transcripts of one recording. It does not import torch."""
