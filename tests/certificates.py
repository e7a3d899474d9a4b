"""Certificates for the tests' own TLS servers on loopback."""

import shutil
import ssl
import subprocess

import pytest


def create_certificate(directory, name, *options):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1"
    outputs = f"-subj /CN={name} -keyout {name}.key -out {name}.crt"
    subprocess.run([*command.split(), *outputs.split(), *options], cwd=directory, check=True)


def create_server_context(directory):
    """Return a context with a certificate for 127.0.0.1, signed by `directory`/ca.crt."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    create_certificate(directory, "ca", "-addext", "keyUsage=keyCertSign")
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    create_certificate(directory, "server", "-CA", "ca.crt", "-CAkey", "ca.key", *extensions)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(directory / "server.crt", directory / "server.key")
    return context
