"""Stands between Holdfast and a node or a wallet's maker, and makes the way between them fail."""

import contextlib
import http.server
import json
import threading

from local_chain import PATIENCE, exchange


class Request:
    def __init__(self, upstream, method, path, body, headers):
        self.forward = lambda: exchange(upstream, method, path, body, headers)
        self.body = body
        self.text = f"{method} {path} {body.decode()}"

    def has(self, *words):
        return all(word in self.text for word in words)

    def calls(self):
        """Of JSON-RPC."""
        calls = json.loads(self.body)
        return calls if isinstance(calls, list) else [calls]


class Trap:
    """Holds up each request that has all the words, before or after its server has had it."""

    def __init__(self, words, is_after):
        self.words, self.is_after = words, is_after
        self.caught, self.sprung, self.opened = [], threading.Event(), threading.Event()

    def __call__(self, request):
        if self.opened.is_set() or not request.has(*self.words):
            return request.forward()
        if self.is_after:
            request.forward()
        self.caught.append(request)
        self.sprung.set()
        self.opened.wait()
        return None

    def wait(self):
        assert self.sprung.wait(PATIENCE), f"no request had {self.words}"
        return self.caught[0]

    def lift(self):
        """Hangs up on what it has caught, and catches no more."""
        self.opened.set()


class Proxy(http.server.ThreadingHTTPServer):
    """For a `with`. A rule takes a Request, and gives a status and bytes, or None to hang up."""

    request_queue_size = 128

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.url = upstream, f"http://127.0.0.1:{self.server_port}"
        self.rule = _pass_on
        threading.Thread(target=self.serve_forever, args=(0.05,)).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @contextlib.contextmanager
    def ruled_by(self, rule):
        self.rule = rule
        try:
            yield rule
        finally:
            self.rule = _pass_on

    @contextlib.contextmanager
    def trapping(self, *words, after=False):
        """What it has caught is never answered."""
        trap = Trap(words, after)
        try:
            with self.ruled_by(trap):
                yield trap
        finally:
            trap.lift()

    def rewriting(self, method, change):
        """Puts `change(result)` in place of each result of a JSON-RPC method."""
        def rule(request):
            status, body = request.forward()
            ids = [call["id"] for call in request.calls() if call["method"] == method]
            answers = json.loads(body)
            for answer in answers if isinstance(answers, list) else [answers]:
                if answer["id"] in ids and answer.get("result"):
                    answer["result"] = change(answer["result"])
            return status, json.dumps(answers).encode()
        return self.ruled_by(rule)


def _pass_on(request):
    return request.forward()


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # Either side may have been killed.
            super().handle()

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: self.headers[name] for name in ["Authorization"] if name in self.headers}
        reply = self.server.rule(
            Request(self.server.upstream, self.command, self.path, body, headers))
        if reply is None:
            self.close_connection = True
            return
        status, body = reply
        self.wfile.write(b"HTTP/1.1 %d Relayed\r\nContent-Type: application/json\r\n"
                         b"Content-Length: %d\r\n\r\n%s" % (status, len(body), body))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay
