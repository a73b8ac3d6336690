"""The same readings in each input format, under one rule that costs little, so that the time is mostly that of reading."""
import json
import pathlib
import time
from collections.abc import Iterable, Iterator

from measure import WEIR, Command, best, made, require
from workloads import Table, cells, text

EVENTS = 1_000_000
LIMIT = 39
CONTEXT = json.dumps({"@vocab": "http://example.org/",
                      "time": {"@type": "http://www.w3.org/2001/XMLSchema#dateTime"}})
Reading = dict[str, str | int | float]


def readings() -> Iterator[Reading]:
    for number in range(EVENTS):
        yield {"sensor": f"sensor-{number % 1000}", "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_770_000_000 + number)),
               "value": number % 4001 / 100, "battery": number % 100, "unit": "CEL"}


def as_trig(one: Reading) -> str:
    return (f'{{ [] :sensor "{one["sensor"]}" ; :time "{one["time"]}"^^xsd:dateTime ; :value {one["value"]} ; '
            f':battery {one["battery"]} ; :unit "{one["unit"]}" }}')


def framed(name: str, head: str, between: str, tail: str, parts: Iterable[str]) -> pathlib.Path:
    def pieces() -> Iterator[str]:
        yield head
        for number, part in enumerate(parts):
            yield between + part if number else part
        yield tail
    return made(name, lambda out: out.writelines(pieces()))


def formats() -> Table:
    """A million readings in each format"""
    rule = text("formats.rq", [f"SELECT ?sensor ?value {{ [] :sensor ?sensor ; :value ?value FILTER (?value > {LIMIT}) }}"])
    context = made("formats-context.jsonld", lambda out: out.write(f'{{"@context": {CONTEXT}}}'))
    named = (json.dumps({"@context": "http://example.org/context", **one}) for one in readings())
    inputs: list[tuple[str, pathlib.Path, list[str]]] = [
        ("TriG", text("formats.trig", map(as_trig, readings())), []),
        ("JSON, one array", framed("formats.json", "[\n", ",\n", "\n]\n", map(json.dumps, readings())), []),
        ("JSON, under `--json-events`", framed("formats-inner.json", '{"events": [\n', ",\n", "\n]}\n", map(json.dumps, readings())),
         ["--json-events=/events"]),
        ("JSON-LD, one `@graph`", framed("formats.jsonld", f'{{"@context": {CONTEXT}, "@graph": [\n', ",\n", "\n]}\n", map(json.dumps, readings())), []),
        ("JSON-LD, a document each, with a remote context", framed("formats-each.jsonld", "", "\n", "\n", named),
         [f"--context=http://example.org/context={context}"])]
    commands: list[Command] = [[WEIR, "-r", rule, "--row-base=http://example.org/", "--time-property=http://example.org/time", "--result-time",
                                *options, f"--input-events={data}"] for _, data, options in inputs]
    runs = best(commands)
    expected = sum(float(one["value"]) > LIMIT for one in readings())
    yield ["format", "CPU (s)", "memory (MiB)", "CPU over TriG's"]
    for (name, _, _), one in zip(inputs, runs):
        require(one.lines - 1 == expected, name)
        yield [name, *cells(one), f"{one.cpu / runs[0].cpu:.2f}"]


ALL = {"formats": formats}
