"""A receiver of webhooks, which also serves documents and endless streams."""
import collections
import errno
import http.server
import json
import queue
import socket
import threading
import time

from serving import free_port, until

Post = collections.namedtuple("Post", "path headers result status time")


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self):
        super().setup()
        self.owner = self.server.owner
        self.owner.links.append(self.connection)

    def log_message(self, *_):
        pass

    def do_POST(self):
        result = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, headers = self.owner.answer(result)
        self.owner.posts.append(Post(self.path, self.headers, result, status, time.monotonic()))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": 0}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.owner.gets.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "application/trig")
        self.send_header("Connection", "close")
        self.end_headers()
        content = self.owner.contents[self.path]
        for text in iter(content.get, None) if isinstance(content, queue.Queue) else [content]:
            self.wfile.write(text.encode())


class Listener(http.server.ThreadingHTTPServer):
    def handle_error(self, *_):
        pass


class Receiver:
    """`answer` gives the status and the headers for a result. `contents` has a text or a queue of texts for each path."""

    def __init__(self, test, answer=lambda result: (204, {})):
        self.answer, self.port, self.posts, self.gets, self.contents, self.links = answer, free_port(), [], [], {}, []
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()
        test.addCleanup(self.kill)

    def listen(self):
        try:
            self.listener = Listener(("127.0.0.1", self.port), Handler)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            return False
        return True

    def start(self):
        until(self.listen, f"port {self.port} to be free again")
        self.listener.owner = self
        threading.Thread(target=self.listener.serve_forever, args=[0.01], daemon=True).start()

    def kill(self):
        self.listener.shutdown()
        self.listener.server_close()
        while self.links:
            try:
                self.links.pop().shutdown(socket.SHUT_RDWR)
            except OSError:
                pass

    def results(self):
        """Those that it has taken, once for each key."""
        taken = {}
        for post in list(self.posts):
            if post.status < 300:
                assert taken.setdefault(post.headers["Idempotency-Key"], post.result) == post.result
        return list(taken.values())
