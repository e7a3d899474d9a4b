"""Streaming audio decoding, the playback copy, waveform peaks, clips and redaction."""
