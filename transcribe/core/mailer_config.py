"""Translates DOSLOVA_EMAIL_URL into an entry of Django's MAILERS setting."""

from smtplib import SMTP_PORT, SMTP_SSL_PORT
from typing import Any

from environ import Env

SMTP_TIMEOUT_SECONDS = 15


def build_mailer_config(url: str) -> dict[str, Any]:
    parsed = Env.email_url_config(url)
    use_ssl = bool(parsed.get("EMAIL_USE_SSL"))
    return {
        "BACKEND": "django.core.mail.backends.smtp.EmailBackend",
        "OPTIONS": {
            "host": parsed["EMAIL_HOST"] or "localhost",
            "port": parsed["EMAIL_PORT"] or (SMTP_SSL_PORT if use_ssl else SMTP_PORT),
            "username": parsed["EMAIL_HOST_USER"],
            "password": parsed["EMAIL_HOST_PASSWORD"],
            "use_tls": bool(parsed.get("EMAIL_USE_TLS")),
            "use_ssl": use_ssl,
            "timeout": SMTP_TIMEOUT_SECONDS,
        },
    }
