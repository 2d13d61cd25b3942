"""The service of the recipes: `stock.py PORT FOLDER`. It takes START_SECONDS to start."""

import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

file = Path(sys.argv[2]) / "stock.json"
stock = json.loads(file.read_text()) if file.exists() else {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, stock)

    def do_POST(self):
        if self.path == "/reset":
            stock.clear()
            file.unlink(missing_ok=True)
            return self.reply(200, {})
        _, action, item, count = self.path.split("/")
        left = stock.get(item, 0) + (int(count) if action == "add" else -int(count))
        if left < 0:
            return self.reply(409, {"error": "not enough " + item})
        stock[item] = left
        file.write_text(json.dumps(stock))
        self.reply(200, {"left": left})

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if "START_LOG" in os.environ:
    with open(os.environ["START_LOG"], "a") as log:
        log.write("started\n")
time.sleep(float(os.environ.get("START_SECONDS", "0")))
HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
