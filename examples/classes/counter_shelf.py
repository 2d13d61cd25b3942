"""The shelf rewritten on a Counter. BUG=keeps_zero plants a break: a sold-out item stays listed."""

import os
from collections import Counter
from collections.abc import Callable

from shelf import OutOfStock


class Shelf:
    def __init__(self, notify: Callable[[str, str], None] = print) -> None:
        self.stock: Counter[str] = Counter()
        self._notify = notify

    def add(self, item: str, count: int = 1) -> int:
        self.stock[item] += count
        return self.stock[item]

    def take(self, item: str, count: int) -> int:
        if self.stock[item] < count:
            raise OutOfStock(f"only {self.stock[item]} of {item}")
        self.stock[item] -= count
        if self.stock[item] == 0:
            self._notify("sold_out", item)
            if os.environ.get("BUG") != "keeps_zero":
                del self.stock[item]
        return self.stock[item]
