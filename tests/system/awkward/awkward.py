"""A class that is hard to serve. The files beside it are the same class in the other languages."""

import asyncio
import os
import sys

from ordeal_adapter import emit

print("stray at load", flush=True)


class Refused(Exception):
    pass


class Awkward:
    def __init__(self, start=0):
        self.total = start
        self._jammed = False

    def add(self, amount, times=1):
        if self._jammed:
            raise Refused("jammed")
        self.total += amount * times
        emit("added", amount, self.total)
        return self.total

    async def echo(self, value):
        await asyncio.sleep(0)
        return value

    def big(self):
        return 2**64 - 1

    def chatter(self):
        print("stray print")
        os.write(1, b"stray write\n")
        os.system("echo stray child")
        sys.stdin.read()

    def unholdable(self, kind):
        cycle = []
        cycle.append(cycle)
        kinds = {"nan": float("nan"), "text": "\ud800", "set": {1}, "keys": {1: 2}, "cycle": cycle, "object": self}
        return {"inside": [kinds[kind]]}

    def emit_unholdable(self):
        try:
            emit("measured", float("inf"))
        except Exception:
            pass


def fault(awkward, name, value):
    if name != "jam":
        raise Refused("no such fault")
    awkward._jammed = value


def state(awkward):
    return {"jammed": awkward._jammed}


def encode(value):
    return sorted(value) if isinstance(value, set) else None
