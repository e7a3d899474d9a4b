from timedtext.exceptions import DoslovaError


class LexiconError(DoslovaError):
    """A language code, respelling, letter table or dictionary is invalid, or eSpeak NG failed."""
