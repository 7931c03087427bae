"""Stands where an issuer would, on a link that the host dials."""

import queue
import socket
import threading
import time
from contextlib import suppress


def frames(peer):
    with suppress(OSError), peer.makefile("rb") as reader:
        while len(size := reader.read(2)) == 2:
            yield size + reader.read(int.from_bytes(size, "big"))


class Wire:
    """It queues what arrives in `heard`. Given an issuer's port it dials that for each caller, and
    passes all frames on unless `holds` is set."""

    def __init__(self, issuer_port=None):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.issuer_port = self.listener.getsockname()[1], issuer_port
        self.holds, self.is_down, self.ends = issuer_port is None, False, {}
        self.heard, self.log = queue.Queue(), []
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.is_down = True
        with suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()

    def accept(self):
        with suppress(OSError):
            while True:
                ends = {"acquirer": self.listener.accept()[0]}
                try:
                    if self.is_down:
                        raise ConnectionRefusedError
                    if self.issuer_port:
                        ends["issuer"] = socket.create_connection(("127.0.0.1", self.issuer_port))
                except OSError:
                    ends["acquirer"].close()
                    continue
                self.ends = ends
                for name in ends:
                    threading.Thread(target=self.read, args=(ends, name), daemon=True).start()

    def read(self, ends, name):
        for frame in frames(ends[name]):
            self.log.append(frame)
            if self.holds:
                self.heard.put(frame)
            else:
                self.send("issuer" if name == "acquirer" else "acquirer", frame, ends)
        self.cut(ends)
        ends[name].close()

    def send(self, to, frame, ends=None):
        with suppress(OSError):
            (ends or self.ends)[to].sendall(frame)

    def listen(self):
        """What arrives within a minute. Repeats never stop, so silence cannot be the limit."""
        deadline = time.time() + 60
        with suppress(queue.Empty):
            while (left := deadline - time.time()) > 0:
                yield self.heard.get(timeout=left)

    def cut(self, ends=None):
        for end in (ends or self.ends).values():
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
