"""Pictures of the rules' network."""
import html

from ._native import NetworkFormat
from .errors import ExecutionError
from .session import Session


class Network:
    """The Rete network of an engine, as it is whenever it is asked. A notebook shows it as a page to explore."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def text(self) -> str:
        """The joins and memories of each rule, as `weir explain` prints them."""
        return self._show(NetworkFormat.text)

    def dot(self) -> str:
        """The network in Graphviz's language."""
        return self._show(NetworkFormat.dot)

    def svg(self) -> str:
        """A picture of the network. It needs Graphviz."""
        return self._show(NetworkFormat.svg)

    def html(self) -> str:
        """A whole page, with the channels between the rules and the network. It needs Graphviz."""
        return self._show(NetworkFormat.html)

    def _show(self, format: NetworkFormat) -> str:
        with self._session.lock:
            return self._session.bridge.network(format)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        try:
            page = self.html()
        except ExecutionError as error:
            return f"<p>{html.escape(str(error))}</p><pre>{html.escape(self.text())}</pre>"
        # The frame keeps the page's styles and script apart from the notebook's.
        return f'<iframe sandbox="allow-scripts" title="The network" style="width: 100%; height: 36em; border: 0" srcdoc="{html.escape(page)}"></iframe>'
