"""The trigram language model and its vocabulary, for CTC decoding and for rescoring."""
