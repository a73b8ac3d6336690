"""Starting servers and talking to them."""
import contextlib
import http.client
import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.parse

from support import PREFIX, WEIR, ProgramTest

# Debian's Python packages, in case the interpreter is another.
sys.path.append("/usr/lib/python3/dist-packages")
PORTS = iter(random.sample(range(10000, 32000), 5000))


def free_port():
    """One below those that the kernel hands out, so that nothing takes it while its server is down."""
    for port in PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def until(condition, what, seconds=120):
    """The first true value of the condition. The limit is only there so that a failure ends."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > end:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.01)
    return value


def reading(number, value=None, sensor="s", time=None):
    return (f":in-{number} {{ :r{number} :by :{sensor} ; :value {number if value is None else value} ; "
            f"sosa:resultTime {number if time is None else time} }}\n")


def values(results, name):
    return [result["bindings"][name]["value"] for result in results]


class Subscriber:
    def __init__(self, server, name, after):
        headers = {} if after is None else {"Last-Event-ID": str(after)}
        self.connection = server.connect()
        self.connection.request("GET", f"/rules/{name}/results", headers={**server.headers, **headers})
        self.response = self.connection.getresponse()
        assert self.response.status == 200, self.response.read()
        self.start = int(self.response.readline().removeprefix(b"id: "))
        assert self.response.readline() == b"\n" and after in (None, self.start)

    def __iter__(self):
        for line in self.response:
            if line.startswith(b"id: "):
                result = json.loads(self.response.readline().removeprefix(b"data: "))
                assert result["id"] == int(line[4:])
                yield result

    def take(self, count):
        return [result for _, result in zip(range(count), self)]


class Server:
    def __init__(self, test, arguments, environment=None, **options):
        self.test, self.headers = test, {}
        self.log = test.folder / f"log{time.monotonic_ns()}"
        listens = any(str(argument).startswith("--listen") for argument in arguments)
        with self.log.open("wb") as log:
            self.process = subprocess.Popen([WEIR, "serve", *([] if listens else ["--listen=127.0.0.1:0"]), *map(str, arguments)],
                                            cwd=test.folder, stderr=log, env={**os.environ, **(environment or {})}, **options)
        test.addCleanup(self.finish)
        found = until(lambda: re.search(r"listening on \S+:(\d+)/", self.errors()) or self.process.poll() is not None, "the server")
        assert found is not True, self.errors()
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def errors(self):
        return self.log.read_text()

    def finish(self):
        status = self.process.poll()
        self.kill()
        assert status in (None, 0, -signal.SIGKILL) and "Sanitizer" not in self.errors(), self.errors()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.test.assertEqual(self.process.wait(120), 0, self.errors())

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        self.test.addCleanup(connection.close)
        return connection

    def call(self, method, path, body=None, status=200, **headers):
        """The body of the response, which must have this status unless that is None."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body.encode() if isinstance(body, str) else body,
                               {**self.headers, **{name.replace("_", "-"): value for name, value in headers.items()}})
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        self.last = response
        if status is None:
            return response.status, text
        self.test.assertEqual(response.status, status, text)
        return text

    def put(self, name, text, status=201):
        return self.call("PUT", f"/rules/{name}", PREFIX + text, status)

    def post(self, text, status=200, **headers):
        return self.call("POST", "/events", PREFIX + text, status, Content_Type="application/trig", **headers)

    def update(self, text, status=204, **headers):
        return self.call("POST", "/sparql", PREFIX + text, status, Content_Type="application/sparql-update", **headers)

    def query(self, text, status=200):
        """The rows as lines of CSV."""
        answer = self.call("GET", "/sparql?" + urllib.parse.urlencode({"query": PREFIX + text}), None, status, Accept="text/csv")
        return answer.replace("http://example.org/", ":").splitlines()[1:] if status == 200 else answer

    def raw(self, text):
        """All that the server answers to these bytes, whose lines end in CRLF, before it closes the connection."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=120) as link:
            link.sendall(text.replace("\n", "\r\n").encode())
            return link.makefile("rb").read().decode()

    def subscribe(self, name, after=None):
        return Subscriber(self, name, after)

    def count(self, name):
        return {file["name"]: file["results"] for file in json.loads(self.call("GET", "/rules"))}[name]

    def results(self, name, after=0):
        """All so far."""
        return self.subscribe(name, after).take(self.count(name) - after)

    def metric(self, name):
        return float(re.search(rf"^weir_{name} (\S+)$", self.call("GET", "/metrics"), re.M)[1])


class ServerTest(ProgramTest):
    def serve(self, *arguments, **options):
        return Server(self, arguments, **options)
