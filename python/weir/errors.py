"""The exceptions and the warning of the package."""


class Error(Exception):
    """The base of weir's exceptions. `line` and `column` count from 1, and are None if the error has no place."""

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class ParseError(Error, ValueError):
    """Malformed rules or data. The faulty text of rules, or the faulty unit of data, has had no effect."""


class UsageError(Error, ValueError):
    """A mistake in an option or an argument, or a callback that uses the engine that calls it."""


class ExecutionError(Error):
    """A failure at run time, such as a limit that was reached. The agenda has been dropped, and the engine goes on."""


class UnusableError(Error):
    """The engine cannot go on, because it ran out of memory or was interrupted in the middle of a step."""


class EngineWarning(UserWarning):
    """Something in the rules or the data that is probably not meant, or an inconsistency."""
