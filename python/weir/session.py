"""What an engine shares with its handles."""
import threading

from . import _native
from .listener import Listener


class Session:
    """A native engine and its listener. Every use of `bridge` holds `lock`.

    The lock is reentrant, so a callback that uses the engine gets the bridge's UsageError instead of a deadlock.
    """

    def __init__(self, options: _native.Options) -> None:
        self.lock = threading.RLock()
        self.listener = Listener()
        self.bridge = _native.Bridge(options, self.listener)

    def unload(self, name: str) -> None:
        with self.lock:
            try:
                self.bridge.unload(name)
            finally:
                # The rules are gone even if what follows from that has failed.
                if not self.bridge.rules_of(name):
                    self.forget(name)

    def forget(self, name: str) -> None:
        """The results of the rules of this name go nowhere any more."""
        self.bridge.route(name, None, False)
        self.listener.audiences.pop(name, None)
