"""Talks the stdio protocol to a service directly, for what is tested without ordeal."""

import json
import os
import subprocess

from harness import ROOT

ADAPTERS = ROOT / "src" / "adapters"
PYTHON_ADAPTER = ["python3", ADAPTERS / "ordeal_adapter.py"]
NODE_ADAPTER = ["node", ADAPTERS / "ordeal-adapter.cjs"]


class Client:
    def __init__(self, command, log, cwd=None, env=None):
        self.log = log
        self.events = []
        self._id = 0
        with open(log, "ab") as stderr:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=cwd,
                env=os.environ | (env or {}),
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            assert self._process.communicate(timeout=120)[0] == b""
        finally:
            self._process.kill()

    def exchange(self, line):
        """The reply to a line; the notifications ahead of it are left in `events`."""
        self._process.stdin.write(line.encode() + b"\n")
        self._process.stdin.flush()
        self.events = []
        while True:
            line = self._process.stdout.readline()
            assert line, self.log.read_text()
            message = json.loads(line)
            assert message.pop("jsonrpc") == "2.0"
            if "id" in message:
                return message
            self.events.append(message)

    def request(self, method, params=None):
        self._id += 1
        reply = self.exchange(json.dumps({"jsonrpc": "2.0", "id": self._id, "method": method, "params": params or {}}))
        assert reply["id"] == self._id
        return reply

    def value(self, method, params=None):
        reply = self.request(method, params)
        assert "result" in reply, reply
        return reply["result"]

    def error(self, method, params=None):
        """(type, message), as ordeal reads them."""
        error = self.request(method, params)["error"]
        return error.get("data", {}).get("type", error["code"]), error["message"]
