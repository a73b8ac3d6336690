"""The handle of standing rules."""
import contextlib
from collections.abc import Callable
from typing import TypeVar

from . import _native
from .errors import Error, UsageError
from .listener import Audience, Subscriber
from .results import Layout, Results, Row
from .session import Session

RowCallback = TypeVar("RowCallback", bound=Callable[[Row], object])
BatchCallback = TypeVar("BatchCallback", bound=Callable[[Results], object])


class Rules:
    """The standing rules of one text, as `Engine.load` gives them.

    Their results go to the subscribers, or while there are none, wait for `take`. If the handle is dropped, the rules and
    their subscribers stay, and no results wait.
    """

    def __init__(self, session: Session, name: str, load: Callable[[], None], layout: Layout) -> None:
        self._session = session
        self._name = name
        self._inbox = _native.Inbox()
        if session.bridge.rules_of(name):
            raise UsageError(f"rules named \"{name}\" are loaded already")
        session.bridge.route(name, self._inbox, False)
        try:
            load()
            rules = session.bridge.rules_of(name)
        except BaseException:
            # Rules that fail when they first fire are loaded all the same, and nobody would have their handle.
            with contextlib.suppress(Error):
                session.unload(name)
            raise
        variables: dict[str, list[str]] = {}
        for rule, names in rules:
            variables.setdefault(rule, []).extend(names)
        self._audience = session.listener.audiences[name] = Audience(layout._replace(variables=variables))

    @property
    def name(self) -> str:
        """The name under which the rules were loaded."""
        return self._name

    @property
    def names(self) -> list[str]:
        """The name of each rule."""
        return list(self._audience.layout.variables)

    def take(self) -> Results:
        """Removes and returns the results that wait. It does not wait for the engine, so any thread or callback may call it."""
        return Results(self._inbox.take(), self._audience.layout)

    def subscribe(self, callback: RowCallback) -> RowCallback:
        """Calls `callback` with each row, starting with those that wait. It returns the callback, so it can be a decorator."""
        self._add(Subscriber(callback, takes_batches=False))
        return callback

    def subscribe_batches(self, callback: BatchCallback) -> BatchCallback:
        """Like `subscribe`, but the callback gets Results: one row of a SELECT, or all quads that a CONSTRUCT gave for one unit."""
        self._add(Subscriber(callback, takes_batches=True))
        return callback

    def unsubscribe(self, callback: Callable[..., object]) -> None:
        """Stops calling `callback`. A callback may unsubscribe itself."""
        with self._session.lock:
            others = tuple(subscriber for subscriber in self._audience.subscribers if subscriber.callback != callback)
            if len(others) == len(self._audience.subscribers):
                raise UsageError(f"{callback!r} is not subscribed to \"{self.name}\"")
            self._set_subscribers(others)

    def unload(self) -> None:
        """Stops the rules, and takes back what maintained rules concluded. The results that wait can still be taken."""
        with self._session.lock:
            self._require_loaded()
            self._session.unload(self.name)

    def _add(self, subscriber: Subscriber) -> None:
        if not callable(subscriber.callback):
            raise TypeError(f"{subscriber.callback!r} is not callable")
        with self._session.lock:
            self._set_subscribers((*self._audience.subscribers, subscriber))
            waiting = self._inbox.take()
            if waiting:
                self._audience.deliver(waiting)

    def _set_subscribers(self, subscribers: tuple[Subscriber, ...]) -> None:
        self._require_loaded()
        self._audience.subscribers = subscribers
        self._session.bridge.route(self.name, None if subscribers else self._inbox, bool(subscribers))

    def _require_loaded(self) -> None:
        if self._session.listener.audiences.get(self.name) is not self._audience:
            raise UsageError(f"the rules \"{self.name}\" have been unloaded")

    def __repr__(self) -> str:
        return f"<weir.Rules {self.name!r}: {', '.join(self.names)}>"
