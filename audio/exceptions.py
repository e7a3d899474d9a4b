from timedtext.exceptions import DoslovaError


class AudioError(DoslovaError):
    """A file contains no usable audio."""
