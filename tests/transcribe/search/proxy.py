"""A loopback proxy that injects failures between the application and the search server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class SearchProxy(ThreadingHTTPServer):
    def __init__(self, upstream_client):
        super().__init__(("127.0.0.1", 0), ProxyHandler)
        self.upstream_client = upstream_client
        # If true, connections are closed without a response.
        self.is_down = False
        # Requests block while this event is cleared.
        self.unblocked = threading.Event()
        self.unblocked.set()
        self.request_received = threading.Event()
        # Lists of (status, payload) to send instead of forwarding, by a substring of the path.
        self.queued_responses = {}


class ProxyHandler(BaseHTTPRequestHandler):
    def handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.request_received.set()
        self.server.unblocked.wait()
        if self.server.is_down:
            return
        status, payload = self.pop_queued_response() or self.forward_request(body)
        content = json.dumps(payload).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = handle_request

    def pop_queued_response(self):
        for path_substring, responses in self.server.queued_responses.items():
            if path_substring in self.path and responses:
                return responses.pop(0)
        return None

    def forward_request(self, body):
        headers = {"Content-Type": self.headers["Content-Type"]}
        client = self.server.upstream_client
        response = client.request(self.command, self.path, content=body, headers=headers)
        return response.status_code, response.json()

    def log_message(self, *args):
        pass
