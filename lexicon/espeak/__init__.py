"""The binding to eSpeak NG."""
