"""The Python package beside the command line. The package is the one in the folder `python` beside the program."""
import pathlib

from measure import ROOT, WEIR, WORK, Command, best, last_output, require, run
from workloads import AGENTS, LUBM, Table, readings, text, universities

BUILD = pathlib.Path(WEIR).parent
EVENTS = 500_000
SCRIPT = """import pathlib, sys
sys.path.insert(0, {package!r})
import weir
engine = weir.Engine(policy="event", entailment={entailment!r})
for path in {background!r}:
    engine.push(pathlib.Path(path), background=True)
rules = engine.load(pathlib.Path({rules!r}))
engine.push(pathlib.Path({events!r}))
if sys.argv[1:] == ["take"]:
    print(len(rules.take()))
"""


def interpreter() -> str:
    """The one that the package was built for."""
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith("Python_EXECUTABLE:"))


def script(rules: pathlib.Path, events: pathlib.Path, background: list[pathlib.Path], entailment: list[str]) -> Command:
    source = SCRIPT.format(package=str(BUILD / "python"), entailment=entailment, background=list(map(str, background)), rules=str(rules), events=str(events))
    path = WORK / f"push-{rules.stem}.py"
    path.write_text(source)
    return [interpreter(), path]


def pushing() -> Table:
    """Pushing a file from Python, beside the command line"""
    agents, lubm = ROOT / "examples/agents", ROOT / "examples/lubm"
    hot = text("hot.rq", ["SELECT ?sensor ?value { GRAPH ?g { ?r sosa:madeBySensor ?sensor ; sosa:hasSimpleResult ?value } FILTER (?value > 12) }"])
    cases: list[tuple[str, Command, pathlib.Path, Command]] = [
        ("the eight agents, 500,000 events", AGENTS, readings(EVENTS), script(agents / "network.rq", readings(EVENTS), [agents / "rooms.ttl"], [])),
        ("a filter that half of 2,000,000 events pass", [WEIR, "-r", hot], readings(4 * EVENTS), script(hot, readings(4 * EVENTS), [], [])),
        ("LUBM(10), each department retracted", LUBM, universities(10), script(lubm / "queries.rq", universities(10), [lubm / "ontology.ttl"], ["owl2rl"]))]
    yield ["workload", "command line (s)", "Python (s)", "ratio", "with each row taken (s)"]
    for name, program, events, python in cases:
        command: Command = [*program, f"--input-events={events}"]
        rows = WORK / "pushed.jsonl"
        run([*command, f"--select-output={rows}"])
        taken = run([*python, "take"])
        require(int(last_output().read_text()) == rows.read_bytes().count(b"\n"), name)
        own, pushed = best([command, python], times=5)
        yield [name, f"{own.cpu:.2f}", f"{pushed.cpu:.2f}", f"{pushed.cpu / own.cpu:.2f}", f"{taken.cpu:.2f}"]


ALL = {"python": pushing}
