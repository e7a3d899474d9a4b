"""Sending email."""

import logging
from smtplib import SMTPResponseException

from django.conf import settings
from django.core.mail import EmailMessage, mailers
from django.core.mail.backends import smtp

logger = logging.getLogger(__name__)


def send_email(recipient: str, subject: str, *paragraphs: str) -> bool:
    """Send a plain-text message. Log the error and return False if the server rejects it."""
    message = EmailMessage(
        " ".join(subject.split()), "\n\n".join(paragraphs) + "\n", to=[recipient]
    )
    try:
        # Unlike `send_mail`, this also closes the connection after a failed login.
        with mailers.default as backend:
            backend.send_messages([message])
    # ValueError: the sender or the recipient is not a valid SMTP address.
    except (OSError, ValueError) as error:
        _log_mail_error(error)
        return False
    return True


def is_recipient_accepted(recipient: str) -> bool:
    """Return whether the SMTP server accepts an envelope for `recipient`, without sending."""
    backend = mailers.default
    if not isinstance(backend, smtp.EmailBackend):
        return True
    try:
        sender = backend.prep_address(settings.DEFAULT_FROM_EMAIL)
        recipient = backend.prep_address(recipient)
        with backend:
            assert backend.connection
            backend.connection.ehlo_or_helo_if_needed()
            _require_success(*backend.connection.mail(sender))
            _require_success(*backend.connection.rcpt(recipient))
    except (OSError, ValueError) as error:
        _log_mail_error(error)
        return False
    return True


def _require_success(reply_code: int, reply_text: bytes) -> None:
    if reply_code // 100 != 2:
        raise SMTPResponseException(reply_code, reply_text)


def _log_mail_error(error: Exception) -> None:
    logger.error(
        "Mail could not be sent: %s. Check DOSLOVA_EMAIL_URL and DOSLOVA_EMAIL_FROM.", error
    )
