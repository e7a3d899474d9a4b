"""Whisper: model conversion, chunked inference and LoRA fine-tuning."""
