from timedtext.exceptions import DoslovaError


class RecognizerError(DoslovaError):
    """A model is unavailable, does not support the language, or has no data to train on."""


class VotingError(DoslovaError):
    """The transcripts cannot be combined."""
