"""Python's collections of data, as units of quads."""
from __future__ import annotations

import datetime
import os
import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .optional import is_instance
from .results import Results
from .terms import IRI, BlankNode, quad_to_raw, to_raw

if TYPE_CHECKING:
    from ._native import RawQuad


def units_of(data: object, row_base: str, time_properties: Collection[str]) -> Iterator[list[RawQuad]]:
    if is_instance(data, "pandas", "DataFrame"):
        return _units_of_frame(data, row_base, time_properties)
    if isinstance(data, Results):
        data = data.quads()
    if is_instance(data, "rdflib.graph", "ConjunctiveGraph"):
        return _units_of_dataset(data)
    if isinstance(data, Iterable):
        return iter([[quad_to_raw(statement) for statement in data]])
    raise TypeError(f"cannot push a value of the type {type(data).__name__}: give text, a path, statements, an rdflib graph or a DataFrame")


def _units_of_dataset(dataset: Any) -> Iterator[list[RawQuad]]:
    """The default graph, and then each named graph in the order of the names."""
    default = dataset.default_context.identifier
    graphs: dict[str, list[RawQuad]] = {}
    for *triple, context in dataset.quads((None, None, None, None)):
        name = getattr(context, "identifier", context)
        if name == default:
            name = None
        graphs.setdefault(str(name or ""), []).append(quad_to_raw((*triple, name)))
    return (graphs[name] for name in sorted(graphs))


def _property_of(column: object, row_base: str) -> IRI:
    """The same property as for a column of CSV."""
    return IRI(row_base + re.sub(r"[^\w.~\x80-\U0010ffff-]", lambda match: f"%{ord(match[0]):02X}", str(column)))


def _time_of(cell: object) -> object:
    try:
        return datetime.datetime.fromisoformat(cell) if isinstance(cell, str) else cell
    except ValueError:
        return cell


def _units_of_frame(frame: Any, row_base: str, time_properties: Collection[str]) -> Iterator[list[RawQuad]]:
    """A row is a blank node with a property for each column, and for each level of the index that has a name."""
    import pandas
    labels = frame.index
    if isinstance(labels, pandas.DatetimeIndex) and labels.name is None and "time" not in frame.columns:
        frame = frame.rename_axis("time")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    properties = [to_raw(_property_of(column, row_base)) for column in frame.columns]
    scope = os.urandom(8).hex()
    for number, cells in enumerate(frame.itertuples(index=False, name=None)):
        subject = to_raw(BlankNode(f"row{scope}-{number}"))
        unit: list[RawQuad] = []
        for place, cell in enumerate(cells):
            if properties[place][1] in time_properties:
                cell = _time_of(cell)
            values = cell if isinstance(cell, list | tuple | set | frozenset) or is_instance(cell, "numpy", "ndarray") else [cell]
            try:
                unit += [(subject, properties[place], to_raw(value), None) for value in values if pandas.isna(value) is not True]
            except (TypeError, ValueError) as error:
                error.add_note(f"in the row {labels[number]!r} and the column {frame.columns[place]!r}")
                raise
        yield unit
