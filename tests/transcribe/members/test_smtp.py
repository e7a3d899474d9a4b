"""Reset and invitation mail, through a real SMTP server on loopback."""

import email
import email.policy
import re
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from benchmarks.harness.server import find_free_port
from tests.certificates import create_server_context
from tests.factories import create_user
from tests.transcribe.clients import EditorClient
from transcribe.accounts.models import Role, User
from transcribe.core.mailer_config import build_mailer_config

PUBLIC_URL = "https://archive.example.org"
NEW_PASSWORD = "a reel of brown tape"
SUCCESS_TEXT, FAILURE_TEXT = "a link is on its way", "The mail could not be sent"


class Mailbox:
    """An aiosmtpd handler that stores messages, or rejects one SMTP command."""

    def __init__(self):
        self.messages, self.rejected_command = [], None

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.rejected_command == "MAIL":
            return "553 Sender refused"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.rejected_command == "RCPT":
            return "550 Relaying denied"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.rejected_command == "DATA":
            return "554 Message refused"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        return "250 OK"


@pytest.fixture
def start_smtp_server(settings):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, PUBLIC_URL
    settings.DEFAULT_FROM_EMAIL = "doslova@archive.example.org"

    def start_server(url="smtp://127.0.0.1", **options):
        mailbox, port = Mailbox(), find_free_port()
        controller = Controller(mailbox, "127.0.0.1", port, server_hostname="localhost", **options)
        controller.start()
        stack.callback(controller.stop)
        settings.MAILERS = {"default": build_mailer_config(f"{url}:{port}")}
        return mailbox

    with ExitStack() as stack:
        yield start_server


@pytest.fixture
def member_with_email():
    return create_user("Anička", email="member@example.org")


def request_reset(address, **options):
    form = {"email": address}
    return EditorClient(None).post("/accounts/password/reset/", form, follow=True, **options)


def extract_link_path(message):
    return re.search(rf"{PUBLIC_URL}(\S+)", message.get_content())[1]


def check_credentials(server, session, envelope, mechanism, credentials):
    return AuthResult(success=tuple(credentials) == (b"site", b"p@ss"), handled=False)


def test_reset_link_arrives_in_the_users_language_and_works(start_smtp_server, member_with_email):
    mailbox = start_smtp_server()
    assert SUCCESS_TEXT in request_reset("nobody@example.org").text
    request_reset("member@example.org", headers={"Accept-Language": "cs"})
    (message,) = mailbox.messages
    assert (message["From"], message["To"]) == ("doslova@archive.example.org", "member@example.org")
    assert "heslo" in message["Subject"].lower() and "Anička" in message.get_content()
    form = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    EditorClient(None).post(extract_link_path(message), form)
    assert User.objects.get().check_password(NEW_PASSWORD)


@pytest.mark.parametrize("fault", ["MAIL", "RCPT", "closed port"])
def test_rejected_reset_email_is_reported_and_discloses_no_account(
    start_smtp_server, member_with_email, settings, caplog, fault
):
    start_smtp_server().rejected_command = fault
    if fault == "closed port":
        settings.MAILERS = {"default": build_mailer_config(f"smtp://127.0.0.1:{find_free_port()}")}
    for address in ("member@example.org", "nobody@example.org"):
        response = request_reset(address)
        assert response.status_code == 503
        assert FAILURE_TEXT in response.text and SUCCESS_TEXT not in response.text
    assert "Check DOSLOVA_EMAIL_URL" in caplog.text


def test_rejected_message_content_is_reported(start_smtp_server, member_with_email):
    start_smtp_server().rejected_command = "DATA"
    assert FAILURE_TEXT in request_reset("member@example.org").text


@pytest.mark.parametrize(
    ("url", "is_ca_trusted", "expected_count"),
    [
        ("smtp+tls://site:p%40ss@127.0.0.1", True, 1),
        ("smtp+tls://site:wrong@127.0.0.1", True, 0),
        ("smtp+tls://site:p%40ss@127.0.0.1", False, 0),
        ("smtp+ssl://127.0.0.1", True, 1),
        ("smtp+ssl://127.0.0.1", False, 0),
    ],
)
def test_tls_needs_a_trusted_certificate_and_the_right_password(
    start_smtp_server, member_with_email, tmp_path, monkeypatch, url, is_ca_trusted, expected_count
):
    context = create_server_context(tmp_path)
    if is_ca_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.crt"))
    if url.startswith("smtp+ssl"):
        mailbox = start_smtp_server(url, ssl_context=context)
    else:
        options = {"require_starttls": True, "auth_required": True}
        mailbox = start_smtp_server(
            url, tls_context=context, authenticator=check_credentials, **options
        )
    page = request_reset("member@example.org").text
    assert len(mailbox.messages) == expected_count
    assert (SUCCESS_TEXT if expected_count else FAILURE_TEXT) in page


def test_invitation_is_delivered_and_smtp_rejection_is_reported(
    start_smtp_server, owner_client, outsider_client
):
    mailbox = start_smtp_server()
    url = "/api/collections/tapes/invitations/"
    body = {"role": "reviewer", "email": "a@example.org"}
    assert owner_client.post(url, body, "application/json").json()["mailed"] is True
    (message,) = mailbox.messages
    assert message["Subject"] == "An invitation to “Tapes”"
    outsider_client.post(extract_link_path(message))
    assert outsider_client.user.memberships.get().role == Role.REVIEWER

    mailbox.rejected_command = "RCPT"
    assert owner_client.post(url, body, "application/json").json()["mailed"] is False
