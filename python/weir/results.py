"""What rules and queries give."""
from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from .columns import series_of
from .errors import UsageError
from .terms import Literal, Quad, Term, from_raw

if TYPE_CHECKING:
    from ._native import RawRow

_MOST_ROWS_SHOWN = 50


class Row(Mapping[str, Term]):
    """A solution: a mapping from the names of its bound variables, without the "?", to terms.

    A quad of a CONSTRUCT or DESCRIBE is a row of "subject", "predicate", "object" and, if it has one, "graph".
    """

    __slots__ = ("_raw",)

    def __init__(self, raw: RawRow) -> None:
        self._raw = raw

    @property
    def rule(self) -> str:
        """The name of the rule that gave the row."""
        return self._raw[0]

    @property
    def removed(self) -> bool:
        """Under `changes=True`, whether the row has stopped holding."""
        return self._raw[3]

    @property
    def time(self) -> Term | None:
        """Under `result_time=True`, the clock at the firing."""
        return None if self._raw[4] is None else from_raw(self._raw[4])

    def quad(self) -> Quad:
        """The row as a quad, if it has a subject, a predicate and an object."""
        try:
            return Quad(self["subject"], self["predicate"], self["object"], self.get("graph"))
        except KeyError as missing:
            raise UsageError(f"this row of \"{self.rule}\" is no quad, since it has no {missing}") from None

    def __getitem__(self, variable: str) -> Term:
        variables, cells = self._raw[1:3]
        cell = cells[variables.index(variable)] if variable in variables else None
        if cell is None:
            raise KeyError(variable)
        return from_raw(cell)

    def __iter__(self) -> Iterator[str]:
        return (variable for variable, cell in zip(self._raw[1], self._raw[2]) if cell is not None)

    def __len__(self) -> int:
        return len(self._raw[2]) - self._raw[2].count(None)

    def __repr__(self) -> str:
        return f"Row({dict(self)!r}{', removed=True' if self.removed else ''})"


class Layout(NamedTuple):
    """The columns of a table of results."""

    variables: Mapping[str, Sequence[str]]  # of each rule
    has_changes: bool = False
    has_times: bool = False


class Results(Sequence[Row]):
    """The rows of a query, or those that rules have given, in order.

    An ASK has one empty row if it holds and otherwise none, so `if engine.query("ASK ...")` does what it says.
    """

    def __init__(self, rows: list[RawRow], layout: Layout) -> None:
        self._rows = rows
        self._layout = layout

    @property
    def variables(self) -> list[str]:
        """The names of the columns, also of those that no row binds."""
        return list(dict.fromkeys(name for names in self._layout.variables.values() for name in names))

    def of(self, rule: str) -> Results:
        """The rows and the columns of one rule."""
        known = self._layout.variables
        if rule not in known:
            raise UsageError(f"no rule is named \"{rule}\"; there are {', '.join(known)}")
        return Results([row for row in self._rows if row[0] == rule], self._layout._replace(variables={rule: known[rule]}))

    def quads(self) -> list[Quad]:
        """The quads of a CONSTRUCT or DESCRIBE."""
        return [row.quad() for row in self]

    def to_rdflib(self) -> Any:
        """The quads as an rdflib Graph, or as a Dataset if any is in a named graph."""
        import rdflib
        quads = self.quads()
        made = rdflib.Dataset() if any(quad.graph for quad in quads) else rdflib.Graph()
        for quad in quads:
            made.add(tuple(part.to_rdflib() for part in quad if part is not None))
        return made

    def to_pandas(self, *, terms: bool = False) -> Any:
        """A DataFrame with a column for each variable. Its cells are the terms' values, or with `terms` the terms.

        The columns "rule", "change" and "time" come first if there are several rules, or the engine reports those.
        """
        import pandas
        columns = self._columns(list(self))
        return pandas.DataFrame({name: pandas.Series(cells, dtype=object) if terms else series_of(cells) for name, cells in columns.items()})

    def _columns(self, rows: Sequence[Row]) -> dict[str, list[Term | None]]:
        leading: dict[str, list[Term | None]] = {}
        if len(self._layout.variables) > 1:
            leading["rule"] = [Literal(row.rule) for row in rows]
        if self._layout.has_changes:
            leading["change"] = [Literal("-" if row.removed else "+") for row in rows]
        if self._layout.has_times:
            leading["time"] = [row.time for row in rows]
        variables = self.variables
        # No variable's name has an "@".
        columns = {f"@{name}" if name in variables else name: cells for name, cells in leading.items()}
        return columns | {name: [row.get(name) for row in rows] for name in variables}

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> Results: ...

    def __getitem__(self, index: int | slice) -> Row | Results:
        return Results(self._rows[index], self._layout) if isinstance(index, slice) else Row(self._rows[index])

    def __iter__(self) -> Iterator[Row]:
        return map(Row, self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Results | list):
            return NotImplemented
        return list(self) == list(other)

    def __repr__(self) -> str:
        shown = [repr(row) for row in self[:_MOST_ROWS_SHOWN]]
        more = [f"and {len(self) - len(shown)} more"] if len(self) > len(shown) else []
        return f"Results([{', '.join(shown + more)}])"

    def _repr_html_(self) -> str:
        def line(tag: str, texts: Iterable[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

        columns = self._columns(self[:_MOST_ROWS_SHOWN])
        body = "".join(line("td", ("" if cell is None else str(cell) for cell in cells)) for cells in zip(*columns.values()))
        shown = f"{_MOST_ROWS_SHOWN} of " if len(self) > _MOST_ROWS_SHOWN else ""
        count = f"{shown}{len(self):,} row{'' if len(self) == 1 else 's'}"
        return f"<table><thead>{line('th', columns)}</thead><tbody>{body}</tbody></table><p>{count}</p>"
