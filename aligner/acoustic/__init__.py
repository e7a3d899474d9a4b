"""The acoustic model: a frozen Whisper encoder, two trained heads and the emission cache."""
