"""Inference with stored model versions. Model libraries are imported only when they are used."""
