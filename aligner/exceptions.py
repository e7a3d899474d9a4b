from timedtext.exceptions import DoslovaError


class AlignerError(DoslovaError):
    """The base class of the aligner's user-facing errors."""


class PassageTooLongError(AlignerError):
    """A passage exceeds MAX_PASSAGE_SECONDS or MAX_PASSAGE_TOKEN_COUNT."""


class InsufficientDataError(AlignerError):
    """There is no trusted manual speech to train on."""


class MfaError(AlignerError):
    """MFA is not installed, its model is invalid, or one of its processes failed."""
