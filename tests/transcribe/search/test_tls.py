"""The search client and a local HTTPS server whose CA, like Elasticsearch's, has no keyUsage."""

import shutil
import ssl
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.certificates import create_certificate
from transcribe.operations.monitoring.health import run_health_checks

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")


class EmptyJsonHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")


@pytest.fixture
def https_port(tmp_path):
    for name in ("ca", "other-ca"):
        create_certificate(tmp_path, name)
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    create_certificate(tmp_path, "server", "-CA", "ca.crt", "-CAkey", "ca.key", *extensions)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.crt", tmp_path / "server.key")
    with HTTPServer(("127.0.0.1", 0), EmptyJsonHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever).start()
        yield server.server_port
        server.shutdown()


def test_ca_file_without_key_usage_is_trusted(settings, tmp_path, https_port):
    settings.SEARCH_URL = f"https://127.0.0.1:{https_port}"
    settings.SEARCH_CA_FILE = str(tmp_path / "ca.crt")
    assert run_health_checks()["search"] == ""


@pytest.mark.parametrize(
    ("host", "ca_file", "expected_cause"),
    [
        ("127.0.0.1", "", "unable to get local issuer certificate"),
        ("127.0.0.1", "other-ca.crt", "unable to get local issuer certificate"),
        ("localhost", "ca.crt", "Hostname mismatch"),
        ("127.0.0.1", "absent.crt", "DOSLOVA_SEARCH_CA_FILE is not a readable PEM certificate"),
        ("127.0.0.1", "ca.key", "DOSLOVA_SEARCH_CA_FILE is not a readable PEM certificate"),
    ],
)
def test_tls_error_names_its_cause(settings, tmp_path, https_port, host, ca_file, expected_cause):
    settings.SEARCH_URL = f"https://{host}:{https_port}"
    settings.SEARCH_CA_FILE = ca_file and str(tmp_path / ca_file)
    assert expected_cause in run_health_checks()["search"]


def test_ssl_cert_file_keeps_strict_verification(settings, tmp_path, https_port, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.crt"))
    settings.SEARCH_URL = f"https://127.0.0.1:{https_port}"
    assert "key usage extension" in run_health_checks()["search"]
