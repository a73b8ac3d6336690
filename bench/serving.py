"""Workloads for weir serve."""
import collections
import contextlib
import http.client
import json
import random
import resource
import selectors
import shutil
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence

from measure import WEIR, WORK, Command, require, run
from workloads import AGENTS, PREFIX, Table, reading, readings, text

EVENTS = 200_000
BATCH = 100
SERVICES = ("PREFIX ces: <http://www.insight-centre.org/ces#> PREFIX emvo: <http://sense.deri.ie/vocab/emvo#> "
            "PREFIX owls: <http://www.daml.org/services/owl-s/1.2/Service.owl#> PREFIX ssn: <http://purl.oclc.org/NET/ssnx/ssn#> "
            "PREFIX owlssp: <http://www.daml.org/services/owl-s/1.2/ServiceParameter.owl#> "
            "PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>\n")


@contextlib.contextmanager
def server(options: Command) -> Iterator[int]:
    """A server with a new state on disk. Gives its port."""
    state = WORK / "state"
    shutil.rmtree(state, ignore_errors=True)
    with subprocess.Popen([WEIR, "serve", "--listen=127.0.0.1:0", f"--state={state}", *options], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            yield int(next(line for line in process.stderr if "listening" in line).rstrip("/\n").rpartition(":")[2])
        finally:
            process.kill()


def call(link: http.client.HTTPConnection, method: str, path: str, body: bytes = b"", kind: str = "application/trig") -> str:
    link.request(method, path, body, {"Content-Type": kind})
    response = link.getresponse()
    reply = response.read().decode()
    require(response.status < 300, reply)
    return reply


def connect(port: int) -> http.client.HTTPConnection:
    return http.client.HTTPConnection("127.0.0.1", port)


def metric(port: int, name: str) -> float:
    return float(call(connect(port), "GET", "/metrics").partition(f"\n{name} ")[2].split()[0])


def post_all(port: int, bodies: Sequence[bytes], ahead: int) -> float:
    """The seconds until all are acknowledged. Up to `ahead` are on their way, on a connection each, and sent in order."""
    links = [socket.create_connection(("127.0.0.1", port)) for _ in range(ahead)]
    start = time.perf_counter()
    for number in range(len(bodies) + ahead):
        link = links[number % ahead]
        if number >= ahead:
            reply = link.recv(4096)
            require(reply.endswith(b'"late":0}\n'), reply.decode())
        if number < len(bodies):
            link.sendall(b"POST /events HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/trig\r\nContent-Length: %d\r\n\r\n%s"
                         % (len(bodies[number]), bodies[number]))
    return time.perf_counter() - start


def ingest() -> Table:
    """Durable ingest: the eight agents, on 200,000 events in batches of 100"""
    bodies = [(PREFIX + "\n".join(map(reading, range(first, first + BATCH)))).encode() for first in range(0, EVENTS, BATCH)]
    seconds: dict[str, list[float]] = {}
    for _ in range(3):
        seconds.setdefault("the command line", []).append(run([*AGENTS, f"--input-events={readings(EVENTS)}"]).wall)
        for name, ahead in ("the server, one request at a time", 1), ("the server, four at a time", 4):
            with server(["--rdf-operations=event", *AGENTS[1:]]) as port:
                seconds.setdefault(name, []).append(post_all(port, bodies, ahead))
                require(metric(port, "weir_units_total") == EVENTS + 1, name)
    yield ["way in", "events a second", "share of the command line's"]
    floor = min(seconds["the command line"])
    yield from ([name, f"{EVENTS / min(times):,.0f}", f"{floor / min(times):.2f}"] for name, times in seconds.items())


class Audience:
    """Many subscribers, on one thread."""

    def __init__(self, port: int, paths: Sequence[str]) -> None:
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        self.selector = selectors.DefaultSelector()
        self.links = [socket.create_connection(("127.0.0.1", port)) for _ in paths]
        self.heard = [bytearray() for _ in paths]
        for link, path, heard in zip(self.links, paths, self.heard):
            link.sendall(f"GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
            require(b" 200 " in link.recv(4096), path)
            self.selector.register(link, selectors.EVENT_READ, (link, heard))

    def hear(self, count: int, start: float) -> list[float]:
        """Waits for so many more results in all. Gives the milliseconds after `start` at which each came."""
        delays: list[float] = []
        while len(delays) < count:
            ready = self.selector.select(60)
            require(bool(ready), "a subscriber was not served")
            for key, _ in ready:
                link, heard = key.data
                at = max(len(heard) - 2, 0)
                heard += link.recv(1 << 20)
                delays += [(time.perf_counter() - start) * 1e3] * heard.count(b"}\n\n", at)
        return delays


def spread(delays: Sequence[float]) -> list[str]:
    return [f"{figure:.1f}" for figure in (statistics.median(delays), statistics.quantiles(delays, n=100)[98], max(delays))]


def subscribers() -> Table:
    """Subscribers to one rule, from posting a batch to each one's having each result"""
    rule = PREFIX + "SELECT ?r { GRAPH ?g { ?r sosa:hasSimpleResult ?v } }"
    yield ["subscribers", "events a batch", "results delivered", "median (ms)", "99th percentile (ms)", "worst (ms)", "memory (MiB)"]
    for count, size in (1, 1), (1000, 1), (1000, BATCH):
        with server(["--rdf-operations=event"]) as port:
            link = connect(port)
            call(link, "PUT", "/rules/echo", rule.encode())
            audience = Audience(port, ["/rules/echo/results"] * count)
            delays = []
            for first in range(0, (20 if size > 1 else 200) * size, size):
                body = (PREFIX + "\n".join(map(reading, range(first, first + size)))).encode()
                start = time.perf_counter()
                call(link, "POST", "/events", body)
                delays += audience.hear(count * size, start)
            require(all(heard == audience.heard[0] for heard in audience.heard), "the subscribers differ")
            yield [f"{count:,}", str(size), f"{len(delays):,}", *spread(delays), f"{metric(port, 'process_resident_memory_bytes') / 2**20:.0f}"]


def route_request(streets: Sequence[int]) -> bytes:
    members = "".join(f"rdf:_{place + 1} [ ssn:observes [ a :Speed ; ssn:isPropertyOf :street{street} ] ] ; " for place, street in enumerate(streets))
    return (f"{PREFIX}{SERVICES}[] a ces:EventRequest ; owls:presents [ ces:hasPattern [ a ces:And ; {members} ces:hasWindow 60 ] ; "
            "ces:hasConstraint [ ces:onProperty ces:Accuracy ; ces:hasExpression [ emvo:greaterThan 0.8 ] ] ] .").encode()


def requests() -> Table:
    """Event requests standing at once, from posting a reading to each subscriber's having its result"""
    dice, streets = random.Random(0), 500
    repository = text("services.ttl", [SERVICES, *(
        f":s{n} a ces:PrimitiveEventService ; ssn:observes :p{n} ; owls:presents [ ces:hasAccuracy [ a ces:Accuracy ; "
        f"owlssp:sParameter [ emvo:hasQuantityValue {0.99 if n < streets else 0.9} ] ] ] . :p{n} a :Speed ; ssn:isPropertyOf :street{n % streets} ."
        for n in range(2 * streets))])
    yield ["requests", "to deploy each (ms)", "results", "median (ms)", "99th percentile (ms)", "worst (ms)", "memory (MiB)"]
    for count in 10, 1000:
        routes: set[tuple[int, ...]] = set()
        while len(routes) < count:
            routes.add(tuple(sorted(dice.sample(range(streets), dice.randint(2, 5)))))
        with server(["--rdf-operations=event", f"--repository={repository}"]) as port:
            link, start = connect(port), time.perf_counter()
            paths = [json.loads(call(link, "POST", "/requests", route_request(route), "text/turtle"))["results"] for route in sorted(routes)]
            deployment = (time.perf_counter() - start) / count
            audience, delays = Audience(port, paths), []
            # Each street reports once a round, so a route is complete when its last street has.
            completed = collections.Counter(route[-1] for route in routes)
            for number in range(10 * streets):
                street = number % streets
                body = (f"{PREFIX}{SERVICES}:in{number} {{ [] ssn:observedBy :s{street} ; ssn:observedProperty :p{street} ; "
                        f"sosa:hasSimpleResult {number} ; sosa:resultTime {number // streets * 300} }}").encode()
                start = time.perf_counter()
                call(link, "POST", "/events", body)
                delays += audience.hear(completed[street], start)
            require(all(heard.count(b"data: ") == 10 for heard in audience.heard), "each route has a result a round")
            yield [f"{count:,}", f"{deployment * 1e3:.1f}", f"{len(delays):,}", *spread(delays),
                   f"{metric(port, 'process_resident_memory_bytes') / 2**20:.0f}"]


ALL = {"ingest": ingest, "subscribers": subscribers, "requests": requests}
