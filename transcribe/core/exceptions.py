"""The error that services raise, and the translation of messages for display."""

from timedtext.exceptions import DoslovaError, Message, to_message


class ServiceError(DoslovaError):
    """A requested operation is not possible. The message tells the user why."""


def translate_message(message: str | Message | DoslovaError) -> str:
    """Return `message` in the active language. A string is looked up as a message id."""
    # Imported here, because commands that do not load Django raise the error above too.
    from django.utils.translation import gettext

    return to_message(message).render(gettext)
