"""The engine."""
import datetime
import itertools
import os
import typing
from collections.abc import Callable, Iterable, Mapping

from . import _native, xsd
from .errors import ParseError, UsageError
from .network import Network
from .optional import is_instance
from .results import Layout, Results
from .rules import Rules
from .session import Session
from .terms import IRI, quad_to_raw
from .units import units_of

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
_MICROSECOND = datetime.timedelta(microseconds=1)
Names = str | IRI | Iterable[str | IRI]
_Unit = typing.Literal["single", "block", "document", "element", "message"]


def _listed(names: Names) -> list[str]:
    return [str(names)] if isinstance(names, str | IRI) else [str(name) for name in names]


def _duration(length: str | datetime.timedelta) -> str:
    return xsd.duration_text(length) if isinstance(length, datetime.timedelta) else str(length)


def _encoded(text: str | bytes) -> bytes:
    if not isinstance(text, str | bytes):
        raise TypeError(f"expected text, not a value of the type {type(text).__name__}")
    return text.encode() if isinstance(text, str) else text


def _existing(path: os.PathLike[str]) -> bytes:
    """Raises the OSError that Python's own functions would."""
    os.stat(path)
    return os.fsencode(path)


def _parse(text: str | bytes, parse: Callable[[bytes], None]) -> None:
    try:
        parse(_encoded(text))
    except ParseError as error:
        if isinstance(text, str) and os.path.isfile(text):
            error.add_note(f"A string is read as text. To read the file, give pathlib.Path({text!r}).")
        raise


class Engine:
    """A store with its standing rules.

    Threads may share an engine: their calls take turns. A callback must not use the engine that calls it.

    policy: what is done with each unit. By default it is added and stays; under "event" it is removed once the rules have seen it.
    unit: how much of a text is processed at a time.
    entailment: the names of entailment libraries, such as "rdfs" or "owl2rl".
    base: the base of relative IRIs in rules and data.
    row_base: what the properties for the columns of DataFrames, CSV and JSON start with.
    time_properties: the properties that give a unit's time, in place of the usual ones.
    ttl: a unit is removed this long after its time, as in "10m".
    lateness: units are held back this long, and put in the order of their times.
    latest_by: a unit takes the place of the last one with the same value of one of these properties.
    wall_clock: the clock follows real time, not the data.
    changes: SELECT rules also report the rows that stop holding.
    result_time: rows have the clock at their firing.
    fail_on_inconsistency: an inconsistency is an ExecutionError, not a warning.
    allow_remote: SERVICE and LOAD may reach the addresses that start with one of these.
    max_firings: the most firings that one unit may lead to.
    threads: with 2, a second thread helps with reading and with large steps.
    json_events: a JSON Pointer to the array whose elements are the units of JSON and JSON-LD.
    contexts: the file that each JSON-LD context is read from, by its URL.
    on_violation: with "reject", a unit that would bring a violation of the shapes is a ParseError, and has no effect.
    """

    def __init__(self, *, policy: str = "add:execute", unit: _Unit = "block",
                 entailment: str | Iterable[str] = (), base: str = "", row_base: str = "urn:row:", time_properties: Names = (),
                 ttl: str | datetime.timedelta | None = None, lateness: str | datetime.timedelta | None = None, latest_by: Names = (),
                 wall_clock: bool = False, changes: bool = False, result_time: bool = False, fail_on_inconsistency: bool = False,
                 allow_remote: str | Iterable[str] = (), max_firings: int | None = None, threads: int = 1,
                 json_events: str = "", contexts: Mapping[str, str | os.PathLike[str]] | None = None,
                 on_violation: typing.Literal["report", "reject"] = "report") -> None:
        units = _native.Unit.__members__
        if unit not in units:
            raise UsageError(f"\"{unit}\" is not a unit; there are {', '.join(units)}")
        if threads < 1 or (max_firings is not None and max_firings < 0):
            raise UsageError("threads must be at least 1, and max_firings must not be negative")
        if on_violation not in ("report", "reject"):
            raise UsageError('on_violation is "report" or "reject"')
        options = _native.Options()
        options.reject_violations = on_violation == "reject"
        options.set_policy(policy)
        options.unit = units[unit]
        options.entailment = _listed(entailment)
        options.base = base
        options.row_base = row_base
        options.time_properties = self._time_properties = _listed(time_properties)
        if ttl is not None:
            options.set_ttl(_duration(ttl))
        if lateness is not None:
            options.set_lateness(_duration(lateness))
        options.latest_by = _listed(latest_by)
        options.wall_clock = wall_clock
        options.changes = changes
        options.result_time = result_time
        options.fail_on_inconsistency = fail_on_inconsistency
        options.allow_remote = _listed(allow_remote)
        options.max_firings = max_firings
        options.threads = threads
        options.json_events = json_events
        options.contexts = [(url, os.fsencode(path)) for url, path in (contexts or {}).items()]
        self._session = Session(options)
        self._lock = self._session.lock
        self._bridge = self._session.bridge
        self._layout = Layout({}, changes, result_time)
        self._row_base = row_base
        self._default_names = itertools.count(1)

    def load(self, rules: str | bytes | os.PathLike[str], name: str | None = None) -> Rules:
        """Makes the rules of a text or a file stand, and fires them on the store as it is. If that raises, they are not loaded.

        `name` must not be in use. It is the name of a rule that has no @name, and is by default the file's stem, or "rules1", "rules2" and so on.
        """
        with self._lock:
            if isinstance(rules, os.PathLike):
                path = _existing(rules)
                stem = name or os.path.basename(rules).partition(".")[0] or self._unused_name()
                return Rules(self._session, stem, lambda: self._bridge.load_file(stem, path), self._layout)
            text = rules
            own = name or self._unused_name()
            return Rules(self._session, own, lambda: _parse(text, lambda encoded: self._bridge.load(own, encoded)), self._layout)

    def load_library(self, name: str) -> Rules:
        """Loads one of weir's rule libraries, such as "keep-newest" or "fuzzy"."""
        with self._lock:
            return Rules(self._session, name, lambda: self._bridge.load_library(name), self._layout)

    def unload(self, name: str) -> None:
        """Does what `Rules.unload` does, for the rules that were loaded under this name."""
        self._session.unload(name)

    def load_shapes(self, shapes: object, name: str = "shapes", *, format: str = "ttl") -> None:
        """Keeps the results of SHACL shapes in the graph weir:violations, and runs their rules. They replace any shapes of this name.

        shapes: a text in `format`, the path of a file, a list of paths whose files make one shapes graph, or an rdflib graph.
        """
        if is_instance(shapes, "rdflib", "Graph"):
            shapes, format = typing.cast(typing.Any, shapes).serialize(format="turtle"), "ttl"
        paths = [shapes] if isinstance(shapes, os.PathLike) else shapes
        with self._lock:
            if isinstance(shapes, str | bytes):
                _parse(shapes, lambda text: self._bridge.load_shapes(name, text, format))
            elif isinstance(paths, list | tuple):
                self._bridge.load_shape_files(name, [_existing(path) for path in paths])
            else:
                raise TypeError(f"expected a text, paths or an rdflib graph, not a value of the type {type(shapes).__name__}")

    def unload_shapes(self, name: str = "shapes") -> None:
        """Takes away the shapes of this name, with their results and what their rules have concluded."""
        with self._lock:
            self._bridge.unload_shapes(name)

    def violations(self) -> Results:
        """A row for each validation result that holds now: node, path, value, expected, severity, graph and message."""
        with self._lock:
            variables, rows = self._bridge.violations()
        return Results(rows, Layout({"violations": variables}))

    def validation_report(self) -> Results:
        """The standard SHACL validation report, as statements."""
        with self._lock:
            variables, rows = self._bridge.validation_report()
        return Results(rows, Layout({"violations": variables}))

    def define(self, iri: str | IRI, function: Callable[..., object]) -> None:
        """Defines a SPARQL function, for the rules and queries that come after this call.

        `function` gets terms, and returns a term, a value that `weir.term` takes, or None for an error in SPARQL's sense. It
        must give the same result for the same arguments, because it is called again when a solution goes.
        """
        if not callable(function):
            raise TypeError(f"{function!r} is not callable")
        with self._lock:
            functions = self._session.listener.functions
            self._bridge.define(str(iri), len(functions))
            functions.append(function)

    def push(self, data: str | bytes | os.PathLike[str] | Iterable[object], format: str | None = None, *, background: bool = False,
             graph: str | IRI = "", channel: str | IRI = "") -> None:
        """Processes data, a unit at a time. The rules have fired when it returns.

        data: a text; the path of a file, which may be compressed; an open file; an rdflib graph; a DataFrame, each of whose rows is a
            unit; or statements as tuples of three or four terms, which are one unit.
        format: of a text or a file, by its usual suffix. By default a path's suffix tells, and all else is TriG, which includes Turtle.
        background: the data is one unit that stays, whatever the policy, and has no time.
        graph: where the data's default graph goes.
        channel: the events are on this channel too.
        """
        options = _native.PushOptions(format, background, str(graph), str(channel))
        if hasattr(type(data), "read"):
            data = typing.cast(typing.BinaryIO, data).read()
        with self._lock:
            if isinstance(data, str | bytes):
                _parse(data, lambda text: self._bridge.push_text(text, options))
            elif isinstance(data, os.PathLike):
                self._bridge.push_file(_existing(data), options)
            elif background:
                self._bridge.push_quads(itertools.chain.from_iterable(units_of(data, self._row_base, self._time_properties)), options)
            else:
                for unit in units_of(data, self._row_base, self._time_properties):
                    self._bridge.push_quads(unit, options)

    def end_input(self) -> None:
        """Processes the units that `lateness` holds back, and gives the warnings that wait for the end of the input."""
        with self._lock:
            self._bridge.end_input()

    def query(self, text: str) -> Results:
        """Answers a SELECT, ASK, CONSTRUCT or DESCRIBE once, on the store as it is."""
        with self._lock:
            variables, rows = self._bridge.query(_encoded(text))
        return Results(rows, Layout({"<query>": variables}))

    def update(self, text: str) -> None:
        """Carries out a SPARQL update once, and then fires the rules."""
        with self._lock:
            self._bridge.update(_encoded(text))

    @property
    def clock(self) -> datetime.datetime | None:
        """The engine's time in UTC, or None before there is any."""
        with self._lock:
            nanoseconds = self._bridge.clock()
        return None if nanoseconds is None else _EPOCH + nanoseconds // 1000 * _MICROSECOND

    def advance_to(self, time: datetime.datetime | float) -> None:
        """Moves the clock forward, so that windows close, timeouts fire and units expire.

        A time without a zone is in UTC, and a number counts seconds since 1970.
        """
        if isinstance(time, datetime.datetime):
            since = (time if time.tzinfo else time.replace(tzinfo=datetime.timezone.utc)) - _EPOCH
        else:
            since = datetime.timedelta(seconds=time)
        nanoseconds = since // _MICROSECOND * 1000
        if abs(nanoseconds) >= 2**63:
            raise UsageError(f"{time} is outside the years 1678 to 2261")
        with self._lock:
            self._bridge.advance_to(nanoseconds)

    def why(self, subject: object, predicate: object, object: object, graph: object = None) -> str:
        """A proof of a statement as an indented tree, down to asserted ones, or a line that says that it does not hold."""
        with self._lock:
            return self._bridge.why(quad_to_raw((subject, predicate, object, graph)))

    def why_not(self, rule: str) -> str:
        """Takes the patterns and filters of the rule of this name one by one, and counts the matches in the store until there are none."""
        with self._lock:
            return self._bridge.why_not(rule)

    @property
    def network(self) -> Network:
        """The network of the standing rules, as text or as a picture."""
        return Network(self._session)

    def _unused_name(self) -> str:
        names = (f"rules{number}" for number in self._default_names)
        return next(name for name in names if name not in self._session.listener.audiences)
