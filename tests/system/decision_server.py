"""A program's decision webhook, played by a real HTTP server."""

import base64
import hmac
import json
import queue
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Asked:
    """A question, which waits for the test's answer."""

    def __init__(self, headers, body):
        self.headers, self.body, self.data = headers, body, json.loads(body)["data"]
        self.answers = queue.Queue()

    def answer(self, body, status=200):
        self.answers.put((status, json.dumps(body).encode()))

    def is_signed_with(self, secret):
        content = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode()
        mac = hmac.digest(base64.b64decode(secret[6:]), content + self.body, "sha256")
        return "v1," + base64.b64encode(mac).decode() in self.headers["webhook-signature"].split()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = Asked(self.headers, self.rfile.read(int(self.headers["Content-Length"])))
        self.server.questions.put(asked)
        status, body = asked.answers.get()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def decision_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.questions, server.handle_error = queue.Queue(), lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
