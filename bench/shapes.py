"""SHACL on orders with their lines and customers, of which one order in a hundred has a fault."""
import collections
import pathlib
import shutil
import subprocess
from collections.abc import Iterator

from measure import ROOT, WEIR, WORK, Command, best, last_output, made, require, run
from workloads import Table, cells, text

SHAPES = ROOT / "bench/shapes.ttl"
ORDERS = 82_000  # a million triples
CUSTOMERS = 8000
PEER = ["shacl-engine@1.1.2", "n3@2", "@rdfjs/dataset@2", "@rdfjs/data-model@2"]
XSD = "http://www.w3.org/2001/XMLSchema#"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
RESULTS = ("PREFIX sh: <http://www.w3.org/ns/shacl#> SELECT ?node ?component ?value { GRAPH <urn:weir:violations> "
           "{ ?r sh:focusNode ?node ; sh:sourceConstraintComponent ?component OPTIONAL { ?r sh:value ?value } } }")


def iri(name: str) -> str:
    return f"<http://example.org/{name}>"


def order(number: int) -> Iterator[str]:
    fault = number // 100 % 5 if number % 100 == 0 else None
    own = iri(f"order{number}")
    yield f"{own} {TYPE} {iri('Order')} ."
    yield f'{own} {iri("number")} "{"X" if fault == 0 else "O"}-{number}" .'
    yield f"{own} {iri('customer')} {iri('nobody' if fault == 1 else f'customer{number % CUSTOMERS}')} ."
    yield f"{own} {iri('status')} {iri('lost' if fault == 2 else 'open')} ."
    yield f'{own} {iri("placed")} "2026-{"03" if fault == 3 else "01"}-{number % 28 + 1:02}"^^<{XSD}date> .'
    yield f'{own} {iri("due")} "2026-02-{number % 28 + 1:02}"^^<{XSD}date> .'
    for place in range(2):
        line = iri(f"line{number}-{place}")
        yield f"{own} {iri('line')} {line} ."
        yield f"{line} {iri('product')} {iri(f'product{(number + place) % 5000}')} ."
        yield f'{line} {iri("quantity")} "{0 if fault == 4 and place == 0 else number % 9 + 1}"^^<{XSD}integer> .'


def graph(orders: int) -> pathlib.Path:
    def lines() -> Iterator[str]:
        yield f"{iri('Company')} <http://www.w3.org/2000/01/rdf-schema#subClassOf> {iri('Customer')} ."
        for number in range(CUSTOMERS):
            yield f"{iri(f'customer{number}')} {TYPE} {iri('Company' if number % 2 else 'Customer')} ."
            yield f'{iri(f"customer{number}")} {iri("name")} "Customer {number}" .'
        for number in range(orders):
            yield from order(number)
    return made(f"orders{orders}.nt", lambda out: out.writelines(f"{line}\n" for line in lines()))


def peer() -> Command:
    folder = WORK / "shacl-engine"
    if not (folder / "node_modules").exists():
        if shutil.which("npm") is None:
            raise SystemExit("the workload validate needs Node.js with npm; install Debian's npm, or name the other workloads")
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, *PEER], check=True)
    return ["node", "--max-old-space-size=16000", shutil.copy(ROOT / "bench/shacl_peer.mjs", folder)]


def validating() -> Table:
    """Validating a million triples"""
    data = graph(ORDERS)
    theirs = run([*peer(), SHAPES, data])
    alone, *expected = last_output().read_text().splitlines()
    command: Command = [WEIR, "validate", f"--shapes={SHAPES}", "-i", data, "-q", text("results.rq", [RESULTS]), f"--construct-output={WORK}/report.ttl"]
    own = min(run(command, statuses=(1,)) for _ in range(3))
    found = last_output().read_text().splitlines()[1:]
    require(collections.Counter(found) == collections.Counter(expected) and len(found) == ORDERS // 100, "the validation results")
    yield ["program", "CPU (s)", "memory (MiB)", "CPU over weir's"]
    yield ["`weir validate`", *cells(own), "1.0"]
    yield ["shacl-engine", *cells(theirs), f"{theirs.cpu / own.cpu:.1f}"]
    yield ["the same, without reading the data", f"{float(alone):.2f}", "", f"{float(alone) / own.cpu:.1f}"]


def changes(name: str, count: int) -> pathlib.Path:
    """New orders, each of which comes and goes: as an event, or in the default graph."""
    def units() -> Iterator[str]:
        for number in range(10 ** 7, 10 ** 7 + count):
            yield f"{iri(f'event{number}') if name == 'events' else ''} {{ {' '.join(order(number))} }}\n"
    return made(f"orders-{name}{count}.trig", lambda out: out.writelines(units()))


def standing() -> Table:
    """Standing shapes: an order that comes and goes"""
    count = 100_000
    rule = text("violations.rq", [RESULTS])
    yield ["the order is", "µs beside 100,000 triples", "beside a million", "ratio", "MiB, 100,000 orders", "a million"]
    for title, name in ("in the default graph", "default"), ("a named graph", "events"):
        def command(orders: int, units: int) -> Command:
            return [WEIR, f"--background={graph(orders)}", f"--shapes={SHAPES}", "-r", rule, f"--input-events={changes(name, units)}"]
        small = ORDERS // 12
        idle_small, busy_small, idle_large, busy_large = best([command(small, 1), command(small, count), command(ORDERS, 1), command(ORDERS, count)])
        require(busy_large.lines - 1 == (ORDERS + count) // 100, title)
        costs = [(busy.cpu - idle.cpu) / count * 1e6 for idle, busy in ((idle_small, busy_small), (idle_large, busy_large))]
        yield [title, *(f"{cost:.1f}" for cost in costs), f"{costs[1] / costs[0]:.2f}", f"{busy_small.mebibytes:.0f}",
               f"{run(command(small, 10 * count)).mebibytes:.0f}"]


ALL = {"validate": validating, "shapes": standing}
