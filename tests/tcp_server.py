"""A TCP server on loopback, for tests that need a faulty peer."""

from contextlib import contextmanager, suppress
from socketserver import ThreadingTCPServer
from threading import Thread


@contextmanager
def run_tcp_server(handle_connection):
    """Yield the port. `handle_connection` gets each accepted socket, in a thread of its own."""

    def handle_request(client_socket, _address, _server):
        with suppress(OSError):
            handle_connection(client_socket)

    with ThreadingTCPServer(("127.0.0.1", 0), handle_request) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
