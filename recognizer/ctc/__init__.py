"""The dictionary recognizer: lexicon-constrained decoding of the aligner's CTC emissions."""
