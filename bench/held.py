"""Rules that are easy to evaluate by a scan of all that is held. Each runs at two sizes, on streams of one length."""
import dataclasses
from collections.abc import Callable, Iterable

from answers import answer, check
from measure import WEIR, Command, Run, run
from workloads import Table, text

EVENTS = 100_000
HELD = 1000


@dataclasses.dataclass(frozen=True)
class Case:
    """Event n is :eN, at n seconds. Events are held for `size` seconds, which the rule's text has as SIZE.

    `triples(n, size)` describes event n, and `matches(size)` gives the numbers of the events that the rule reports as ?e.
    """
    name: str
    title: str
    rule: str
    triples: Callable[[int, int], str]
    matches: Callable[[int], Iterable[int]]
    expires: bool = True
    options: tuple[str, ...] = ()


def pattern(annotation: str, events: str) -> str:
    return f"# {annotation}\nSELECT ?e {{ WINDOW {{ {events} }} ('PTSIZES'^^xsd:duration, sliding) }}"


CASES = [
    # Each card is used once in a quarter of the window, so every third use completes a match.
    Case("repeat", "`REPEAT 3` on a key",
         pattern("@consume exclusive", "EVENT { ?e :card ?card } REPEAT 3 SAME (?card)"),
         lambda n, size: f":card :card{n % (size // 4)}",
         lambda size: (n for n in range(EVENTS) if n // (size // 4) % 3 == 2), expires=False),
    # A truck follows every fourth parcel, and the match is the oldest parcel in the window.
    Case("first", "a sequence with `@select first`",
         pattern("@select first", "EVENT { ?e a :Parcel } SEQ EVENT { ?truck a :Truck }"),
         lambda n, size: "a :Truck" if n % 5 == 4 else "a :Parcel",
         lambda size: (max(n - size + 1, 0) for n in range(4, EVENTS, 5)), expires=False),
    Case("key", "a join on a computed key",
         "SELECT ?e { GRAPH ?g { ?order :number ?number } GRAPH ?h { ?e :pays ?reference } FILTER (CONCAT('order-', STR(?number)) = ?reference) }",
         lambda n, size: f":number {n} ; :pays 'order-{n - size // 2}'",
         lambda size: range(size // 2, EVENTS)),
    Case("clock", "a condition on the clock",
         "SELECT DISTINCT ?e { GRAPH ?g { ?e :due ?due } GRAPH <urn:weir:clock> { <urn:weir:clock> <urn:weir:now> ?now } FILTER (?due <= ?now) }",
         lambda n, size: f":due {n + size // 2}",
         lambda size: range(EVENTS - size // 2)),
    # Prices fall, except that each tenth is above the one before. So all others are the lowest when they come.
    Case("lowest", "an inequality in `NOT EXISTS`",
         "SELECT ?e { GRAPH ?g { ?e :price ?price } FILTER NOT EXISTS { GRAPH ?h { ?other :price ?less } FILTER (?less < ?price) } }",
         lambda n, size: f":price {EVENTS - n + (5 if n % 10 == 9 else 0)}",
         lambda size: (n for n in range(EVENTS) if n % 10 != 9)),
    # Each of `size` sensors reads in turn, so each reading lasts that long.
    Case("for", "`@for` and `--latest-by`", "# @for SIZEs\nSELECT ?e { GRAPH ?g { ?e :by ?sensor } }",
         lambda n, size: f":by :sensor{n % size}", lambda size: range(EVENTS - size), options=("--latest-by=http://example.org/by",)),
    # Under this library, each event's graph gets schema triples of its own.
    Case("schema", "`--latest-by` under `-E rhodf`", "SELECT ?e { GRAPH ?g { ?e :by ?sensor } }", lambda n, size: f":by :sensor{n % size}",
         lambda size: range(EVENTS), options=("--latest-by=http://example.org/by", "-E", "rhodf")),
    Case("next", "`NEXT` on a key", pattern("", "EVENT { ?d :by ?sensor } NEXT EVENT { ?e :by ?sensor }"),
         lambda n, size: f":by :sensor{n % (size // 2)}", lambda size: range(size // 2, EVENTS), expires=False),
    # The run of retries outlasts its window five times before each success.
    Case("run", "a run without a limit", pattern("", "EVENT { ?d a :Retry } REPEAT 1 TO * MEASURES (COUNT(*) AS ?n) NEXT EVENT { ?e a :Success }"),
         lambda n, size: "a :Success" if (n + 1) % (5 * size) == 0 else "a :Retry", lambda size: range(5 * size - 1, EVENTS, 5 * size), expires=False),
    Case("by", "statistics in a window by key",
         "SELECT ?e FROM NAMED WINDOW :w ON :in [ELEMENTS SIZE STEP 1 BY :by] { { SELECT (MAX(?n) AS ?last) (STDEV(?v) AS ?s) (MEDIAN(?v) AS ?m) "
         "{ WINDOW :w { ?d :value ?v ; sosa:resultTime ?n } } } BIND (IRI(CONCAT(STR(:e), STR(?last))) AS ?e) FILTER (?s + ?m > 0) }",
         lambda n, size: f":by :sensor{n % 2} ; :value {n * 7919 % 10007}", lambda size: range(2 * size - 2, EVENTS), expires=False),
    # Each visitor has four events, and is then gone.
    Case("session", "sessions",
         "SELECT (MIN(?d) AS ?e) FROM NAMED WINDOW :w ON :in [SESSION SIZEs BY :by] { WINDOW :w { ?d :step 0 } }",
         lambda n, size: f":by :visitor{n // 4} ; :step {n % 4}", lambda size: range(0, EVENTS - size - 3, 4), expires=False),
    # Each event quotes a triple about itself, and asks for that about an earlier one.
    Case("quoted", "a join on part of a triple term", "SELECT ?e { GRAPH ?g { ?d :says <<( ?s :value ?v )>> } GRAPH ?h { ?e :about ?s } }",
         lambda n, size: f":says <<( :s{n} :value {n} )>> ; :about :s{n - size // 2}", lambda size: range(size // 2, EVENTS)),
    # Each event brings a square of a grid, and a point in an earlier square.
    Case("within", "points within areas",
         "SELECT ?e { GRAPH ?g { ?d :area ?area } GRAPH ?h { ?e :at ?point } FILTER <http://www.opengis.net/def/function/geosparql/sfWithin>(?point, ?area) }",
         lambda n, size: ":area 'POLYGON(({0} {1}, {2} {1}, {2} {3}, {0} {3}, {0} {1}))' ; :at 'POINT({5}.5 {4}.5)'".format(
             n % 100, n // 100, n % 100 + 1, n // 100 + 1, *divmod(n - size // 2 if n >= size // 2 else 10 ** 9, 100)),
         lambda size: range(size // 2, EVENTS)),
]


def checked_run(case: Case, size: int) -> Run:
    rules = text(f"held-{case.name}{size}.rq", [case.rule.replace("SIZE", str(size))])
    events = text(f"held-{case.name}{size}-{EVENTS}.trig", (f":in{n} {{ :e{n} {case.triples(n, size)} ; sosa:resultTime {n} }}" for n in range(EVENTS)))
    inputs: Command = [f"--ttl={size}s", "-i", events] if case.expires else [f"--input-events={events}"]
    if case.options:
        inputs = [*case.options, "-i", events]
    one = run([WEIR, "-r", rules, *inputs])
    check((answer(e=f"e{n}") for n in case.matches(size)), f"{case.title} with {size:,} held")
    return one


def held() -> Table:
    """An event's cost when ten times as much is held"""
    yield ["rule", f"µs an event, {HELD:,} held", f"{10 * HELD:,} held", "ratio", f"MiB, {HELD:,} held", f"{10 * HELD:,} held"]
    for case in CASES:
        rounds = [(checked_run(case, HELD), checked_run(case, 10 * HELD)) for _ in range(3)]
        small, large = (min(runs) for runs in zip(*rounds))
        yield [case.title, *(f"{one.cpu / EVENTS * 1e6:.1f}" for one in (small, large)), f"{large.cpu / small.cpu:.2f}",
               *(f"{one.mebibytes:.0f}" for one in (small, large))]


ALL = {"held": held}
