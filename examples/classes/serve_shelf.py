"""The adapter as a library: it connects the shelf's callback to `emit`, and gives it a fault hook."""

from ordeal_adapter import emit, serve
from shelf import Shelf


def fault(shelf: Shelf, name: str, value: bool) -> None:
    if name == "locked":
        shelf._locked = value


serve(lambda: Shelf(notify=emit), fault=fault)
