"""The class to be replaced. It knows nothing of ordeal."""

from collections.abc import Callable


class OutOfStock(Exception):
    pass


class Locked(Exception):
    pass


class Shelf:
    def __init__(self, notify: Callable[[str, str], None] = print) -> None:
        self.stock: dict[str, int] = {}
        self._notify = notify
        self._locked = False

    def add(self, item: str, count: int = 1) -> int:
        self.stock[item] = self.stock.get(item, 0) + count
        return self.stock[item]

    def take(self, item: str, count: int) -> int:
        if self._locked:
            raise Locked("the shelf is locked")
        have = self.stock.get(item, 0)
        if have < count:
            raise OutOfStock(f"only {have} of {item}")
        if have == count:
            del self.stock[item]
            self._notify("sold_out", item)
        else:
            self.stock[item] = have - count
        return have - count
