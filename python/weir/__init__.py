"""weir runs standing SPARQL rules over streams of RDF events.

>>> engine = Engine(policy="event")
>>> hot = engine.load("SELECT ?v { ?s <urn:v> ?v FILTER (?v > 1) }")
>>> engine.push("<urn:a> <urn:v> 2 .")
>>> [row["v"].value for row in hot.take()]
[2]
"""
from ._native import VERSION
from .engine import Engine
from .errors import EngineWarning, Error, ExecutionError, ParseError, UnusableError, UsageError
from .network import Network
from .results import Results, Row
from .rules import Rules
from .terms import IRI, BlankNode, Literal, Quad, Term, TripleTerm, term

__version__ = VERSION
__all__ = ["IRI", "BlankNode", "Engine", "EngineWarning", "Error", "ExecutionError", "Literal", "Network", "ParseError", "Quad",
           "Results", "Row", "Rules", "Term", "TripleTerm", "UnusableError", "UsageError", "term"]
