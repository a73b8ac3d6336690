"""Terms as a column of pandas."""
import contextlib
import datetime
import decimal
from collections.abc import Sequence
from typing import Any

from .terms import Term


def _cell(term: Term | None) -> object:
    """pandas computes with floats, and needs one zone for a column of times."""
    value = None if term is None else term.value
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, datetime.datetime) and value.tzinfo:
        # In UTC, the first and the last day of Python's calendar may lie outside it.
        with contextlib.suppress(OverflowError):
            return value.astimezone(datetime.timezone.utc)
    return value


def series_of(terms: Sequence[Term | None]) -> Any:
    import pandas
    cells = [_cell(term) for term in terms]
    bound = [cell for cell in cells if cell is not None]
    if not bound:
        return pandas.Series(cells, dtype=object)
    # With a missing value, pandas would make floats of integers, and lose the digits of large ones.
    if len(bound) < len(cells) and all(type(cell) is int and abs(cell) < 2**63 for cell in bound):
        return pandas.Series(cells, dtype="Int64")
    return pandas.Series(cells)
