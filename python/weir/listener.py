"""What the engine calls while it works."""
from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import EngineWarning
from .results import Layout, Results
from .terms import from_raw, to_raw

if TYPE_CHECKING:
    from ._native import RawRow, RawTerm


class Subscriber(NamedTuple):
    callback: Callable[[Any], object]
    takes_batches: bool


class Audience:
    """The subscribers to one text of rules."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.subscribers: tuple[Subscriber, ...] = ()

    def deliver(self, rows: list[RawRow]) -> None:
        """Every subscriber gets every row, even if a callback fails. The first exception is raised afterwards."""
        results = Results(rows, self.layout)
        failures = []
        for callback, takes_batches in self.subscribers:
            for argument in [results] if takes_batches else results:
                try:
                    callback(argument)
                except Exception as failure:
                    failures.append(failure)
        if failures:
            raise failures[0]


class Listener:
    """Owns the user's callbacks and functions. The native engine calls the three methods."""

    def __init__(self) -> None:
        self.audiences: dict[str, Audience] = {}
        self.functions: list[Callable[..., object]] = []

    def deliver(self, name: str, rows: list[RawRow]) -> None:
        self.audiences[name].deliver(rows)

    def evaluate(self, function: int, arguments: list[RawTerm]) -> RawTerm | None:
        value = self.functions[function](*map(from_raw, arguments))
        return None if value is None else to_raw(value)

    def warn(self, message: str) -> None:
        """The warning points at the user's line that called the engine."""
        level = 1
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
            level += 1
        warnings.warn(message, EngineWarning, stacklevel=level)
