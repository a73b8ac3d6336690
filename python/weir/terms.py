"""RDF terms and quads."""
from __future__ import annotations

import abc
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native, xsd
from .optional import is_instance

if TYPE_CHECKING:
    from ._native import RawQuad, RawTerm

# The numbers of weir::Term::Kind.
_IRI, _BLANK, _LITERAL, _TRIPLE = range(4)
_LANG_STRING = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString"
_DIR_LANG_STRING = "http://www.w3.org/1999/02/22-rdf-syntax-ns#dirLangString"
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


class Term(abc.ABC):
    """An RDF term. Terms are immutable, and equal if they are the same term: 1 and 1.0 are not. str() gives a term's bare text."""

    __slots__ = ("_raw",)
    _raw: RawTerm

    @property
    @abc.abstractmethod
    def value(self) -> Any:
        """The term as a Python value."""

    @abc.abstractmethod
    def n3(self) -> str:
        """The term as N-Triples and SPARQL write it."""

    @abc.abstractmethod
    def to_rdflib(self) -> Any:
        """The same term in rdflib."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Term):
            return NotImplemented
        return self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return *self._raw[:3], self._raw[3].lower()

    def __str__(self) -> str:
        return self._raw[1]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class IRI(Term):
    """An IRI. The engine checks that it is absolute and well-formed when it gets it."""

    __slots__ = ()

    def __init__(self, iri: str) -> None:
        self._raw = (_IRI, str(iri), "", "")

    @property
    def value(self) -> str:
        """The IRI's text."""
        return str(self)

    def n3(self) -> str:
        return f"<{self}>"

    def to_rdflib(self) -> Any:
        import rdflib
        return rdflib.URIRef(str(self))


class BlankNode(Term):
    """A blank node. Its label means the same node in every call on one engine."""

    __slots__ = ()

    def __init__(self, label: str) -> None:
        self._raw = (_BLANK, str(label), "", "")

    @property
    def value(self) -> str:
        """The label, after "_:"."""
        return self.n3()

    def n3(self) -> str:
        return f"_:{self}"

    def to_rdflib(self) -> Any:
        import rdflib
        return rdflib.BNode(str(self))


class Literal(Term):
    """A literal: Literal(2.5), Literal("hei", language="fi") or Literal("5", datatype=XSD.byte)."""

    __slots__ = ()

    def __init__(self, value: object, datatype: str | IRI | None = None, *, language: str | None = None,
                 direction: str | None = None) -> None:
        lexical, natural = xsd.literal_of(_without_numpy(value))
        if language and "--" in language and not direction:
            language, direction = language.split("--", 1)
        if direction and (not language or direction not in ("ltr", "rtl")):
            raise ValueError('a direction is "ltr" or "rtl", and needs a language')
        tagged = _DIR_LANG_STRING if direction else _LANG_STRING
        if language and (natural != xsd.STRING or str(datatype or tagged) != tagged):
            raise ValueError("a literal with a language is a string, and has no other datatype")
        tag = f"{language}--{direction}" if direction else language or ""
        self._raw = (_LITERAL, lexical, tagged if language else str(datatype or natural), tag)

    @property
    def lexical(self) -> str:
        """The lexical form."""
        return self._raw[1]

    @property
    def datatype(self) -> str:
        """The datatype's IRI."""
        return self._raw[2]

    @property
    def language(self) -> str | None:
        """The language tag. Its case does not matter when terms are compared."""
        return self._raw[3].partition("--")[0] or None

    @property
    def direction(self) -> str | None:
        """The base direction, "ltr" or "rtl"."""
        return self._raw[3].partition("--")[2] or None

    @property
    def value(self) -> Any:
        """An int, Decimal, float, bool, datetime, date, time, timedelta or bytes, or else the lexical form."""
        return xsd.value_of(self.lexical, self.datatype)

    def n3(self) -> str:
        quoted = f'"{self.lexical.translate(_ESCAPES)}"'
        if self.language:
            return f"{quoted}@{self._raw[3]}"
        return quoted if self.datatype == xsd.STRING else f"{quoted}^^<{self.datatype}>"

    def to_rdflib(self) -> Any:
        import rdflib
        if self.direction:
            raise ValueError(f"rdflib cannot hold the base direction of {self.n3()}")
        if self.language or self.datatype == xsd.STRING:
            return rdflib.Literal(self.lexical, lang=self.language)
        return rdflib.Literal(self.lexical, datatype=rdflib.URIRef(self.datatype), normalize=False)

    def __repr__(self) -> str:
        if self.direction:
            return f"Literal({self.lexical!r}, language={self.language!r}, direction={self.direction!r})"
        if self.language:
            return f"Literal({self.lexical!r}, language={self.language!r})"
        if Literal(self.value) == self:
            return f"Literal({self.value!r})"
        return f"Literal({self.lexical!r}, {self.datatype!r})"


class TripleTerm(Term):
    """A triple as a term, which can be the object of a statement. As a subject or a predicate, a plain string is an IRI."""

    __slots__ = ()

    def __init__(self, subject: object, predicate: object, object: object) -> None:
        self._raw = _native.triple_of(_resource_to_raw(subject), _resource_to_raw(predicate), to_raw(object))

    @property
    def value(self) -> tuple[Term, Term, Term]:
        """The subject, the predicate and the object."""
        subject, predicate, value = map(from_raw, _native.parts_of(self._raw))
        return subject, predicate, value

    def n3(self) -> str:
        return str(self)

    def to_rdflib(self) -> Any:
        raise ValueError(f"rdflib cannot hold the triple term {self}")

    def __repr__(self) -> str:
        return f"TripleTerm{self.value!r}"


class Quad(NamedTuple):
    """A statement. Its graph is None in the default graph."""

    subject: Term
    predicate: Term
    object: Term
    graph: Term | None = None


def term(value: object) -> Term:
    """The term for a Python value, a numpy scalar or an rdflib term. A plain string is a literal."""
    if isinstance(value, Term):
        return value
    if is_instance(value, "rdflib.term", "Identifier"):
        return _from_rdflib(value)
    return Literal(value)


def _from_rdflib(node: Any) -> Term:
    import rdflib
    if isinstance(node, rdflib.URIRef):
        return IRI(node)
    if isinstance(node, rdflib.BNode):
        return BlankNode(node)
    if isinstance(node, rdflib.Literal):
        return Literal(str(node), node.datatype, language=node.language)
    raise TypeError(f"{node!r} is not an RDF term")


def _without_numpy(value: Any) -> object:
    if not is_instance(value, "numpy", "generic"):
        return value
    # In nanoseconds, a time's item() would be a bare number.
    is_time = value.dtype.kind in "Mm" and value.dtype.name.endswith("[ns]")
    return (value.astype(f"{value.dtype.kind}8[us]") if is_time else value).item()


_CLASSES: dict[int, type[Term]] = {_IRI: IRI, _BLANK: BlankNode, _LITERAL: Literal, _TRIPLE: TripleTerm}


def from_raw(raw: RawTerm) -> Term:
    made = object.__new__(_CLASSES[raw[0]])
    made._raw = raw
    return made


def to_raw(value: object) -> RawTerm:
    return term(value)._raw


def _resource_to_raw(value: object) -> RawTerm:
    """Where no literal may stand, a plain string is an IRI."""
    return to_raw(IRI(value) if type(value) is str else value)


def quad_to_raw(statement: object) -> RawQuad:
    parts = tuple(statement) if isinstance(statement, Iterable) and not isinstance(statement, str | bytes | Mapping) else ()
    if len(parts) not in (3, 4):
        raise TypeError(f"{statement!r} is not a statement: give (subject, predicate, object), and perhaps a graph after those")
    graph = parts[3] if len(parts) == 4 else None
    return _resource_to_raw(parts[0]), _resource_to_raw(parts[1]), to_raw(parts[2]), None if graph is None else _resource_to_raw(graph)
