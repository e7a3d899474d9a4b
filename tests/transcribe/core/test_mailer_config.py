"""DOSLOVA_EMAIL_URL, as Django's SMTP backend receives it."""

import pytest
from django.core.mail import mailers

from transcribe.core.mailer_config import build_mailer_config


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp+tls://mailer:p%40ss@mail.example.org:587", (587, "mailer", "p@ss", True, False)),
        ("smtp+ssl://mailer:secret@mail.example.org", (465, "mailer", "secret", False, True)),
        ("smtp://mail.example.org", (25, None, None, False, False)),
    ],
)
def test_email_url_configures_the_smtp_backend(settings, url, expected):
    settings.MAILERS = {"default": build_mailer_config(url)}
    smtp = mailers.default
    assert (smtp.host, smtp.timeout) == ("mail.example.org", 15)
    assert (smtp.port, smtp.username, smtp.password, smtp.use_tls, smtp.use_ssl) == expected
