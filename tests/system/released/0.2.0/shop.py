"""A shop over HTTP, whose first argument is the bugs that it has. It calls its bank as it starts."""

import json
import os
import signal
import sys
import time
import uuid
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

BUGS = sys.argv[1].split(",")
ORDERS = Path("orders")


def bank(path):
    connection = HTTPConnection(os.environ["BANK"])
    connection.request("POST", path, headers={"X-Key": os.environ["KEY"]})
    return connection.getresponse().status


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = 200, {}
        if self.path == "/buy":
            ORDERS.write_text(ORDERS.read_text() + "o")
            body = {"id": str(uuid.uuid4()), "at": time.time(), "bank": bank("/charge")}
            if "twice" in BUGS:
                bank("/charge")
        elif self.path == "/count":
            body = {"orders": len(ORDERS.read_text())}
        elif self.path == "/me":
            body = {os.environ["KEY"]: {"admin": "admin" in BUGS}}
        elif self.path == "/hello":
            status = 202 if "status" in BUGS else 200
        elif self.path == "/about":
            body = {"routes": ["buy", "count"] + ["more"] * ("route" in BUGS)}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


if "forgets" in BUGS or not ORDERS.exists():
    ORDERS.write_text("")
signal.signal(signal.SIGTERM, lambda *_: os._exit(3))
bank("/hello")
HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Shop).serve_forever()
