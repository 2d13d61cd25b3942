"""Answers one line with another: `today`, `random`, or the name of a way to wait for an hour."""

import asyncio
import os
import random
import socketserver
import threading
import time
import uuid

HOUR = 3600
WAITS = {
    "sleep": lambda: time.sleep(HOUR),
    "event": lambda: threading.Event().wait(HOUR),
    "asyncio": lambda: asyncio.run(asyncio.sleep(HOUR)),
}


def answer(line):
    if line == "today":
        return time.strftime("%F", time.gmtime())
    if line == "random":
        return f"{uuid.uuid4().int} {random.random()}"
    before = time.monotonic()
    WAITS[line]()
    return f"{int(time.monotonic() - before + 1) // HOUR} h"


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            self.wfile.write(f"{answer(line.decode().strip())}\n".encode())


socketserver.ThreadingTCPServer.allow_reuse_address = True
socketserver.ThreadingTCPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
