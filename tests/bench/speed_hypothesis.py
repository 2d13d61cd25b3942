"""plans/orders.json as one would write it with Hypothesis. Prints the events that it plays in a second.

Usage: speed_hypothesis.py SECONDS OLD NEW. Processes are kept and reset between stories.
"""

import contextlib
import http.client
import http.server
import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, multiple, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine


class Payments(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.server.fault == "payments_down":
            return
        self.server.calls.append((self.path, json.loads(body)))
        if self.server.fault == "lost_reply":
            self.rfile.read()
        else:
            self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")


class Side:
    def __init__(self, program, folder):
        self.payments = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Payments)
        self.payments.fault, self.payments.calls = None, []
        threading.Thread(target=self.payments.serve_forever, daemon=True).start()
        self.program, self.folder = program, folder
        self.start()

    def start(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        env = {"PORT": port, "PAYMENTS_PORT": self.payments.server_port, "DATA_DIR": self.folder, "BUG": "none"}
        self.process = subprocess.Popen([self.program], env={name: str(value) for name, value in env.items()})
        self.client = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        while self.process.poll() is None:
            with contextlib.suppress(ConnectionRefusedError):
                return self.client.connect()
            time.sleep(0.0005)
        raise RuntimeError(f"{self.program} did not start")

    def kill(self):
        self.client.close()
        self.process.kill()
        self.process.wait()

    def ask(self, method, path, body=None):
        self.client.request(method, path, json.dumps(body).encode() if body else None)
        reply = self.client.getresponse()
        return reply.status, json.loads(reply.read())

    def observe(self, request):
        self.payments.calls = []
        return self.ask(*request) if request else None, self.payments.calls, self.ask("GET", "/state")


class Orders(RuleBasedStateMachine):
    orders = Bundle("orders")
    sides = ()
    events = 0
    # So that the sides sit out a timeout together, as they do under ordeal.
    helper = ThreadPoolExecutor(1)

    def play(self, *request):
        Orders.events += 1
        old, new = self.sides
        later = self.helper.submit(new.observe, request)
        seen = old.observe(request)
        assert seen == later.result()
        return seen[0]

    def set_fault(self, fault):
        for side in self.sides:
            side.payments.fault = fault

    @initialize(target=orders)
    def reset(self):
        self.set_fault(None)
        for side in self.sides:
            side.ask("POST", "/reset")
        return self.place_order("book", 1)

    @rule(target=orders, item=st.sampled_from(["book", "pen"]), quantity=st.integers(0, 8))
    def place_order(self, item, quantity):
        status, body = self.play("POST", "/orders", {"item": item, "quantity": quantity})
        return body["id"] if status == 201 else multiple()

    @rule(order=orders)
    def read_order(self, order):
        self.play("GET", f"/orders/{order}")

    @rule(order=orders)
    def pay_order(self, order):
        self.play("POST", f"/orders/{order}/pay")

    @rule(order=orders)
    def cancel_order(self, order):
        self.play("POST", f"/orders/{order}/cancel")

    @rule(fault=st.sampled_from(["timeout", "lost_reply", "payments_down", "crash"]))
    def enable(self, fault):
        if fault == "timeout":
            self.play("PUT", "/admin/timeout")
            self.play("DELETE", "/admin/timeout")
            return
        if fault == "crash":
            Orders.events += 1
            for side in self.sides:
                side.kill()
                side.start()
        else:
            self.set_fault(fault)
        self.play()

    @precondition(lambda self: self.sides[0].payments.fault)
    @rule()
    def clear(self):
        self.set_fault(None)
        self.play()


def main():
    seconds, *programs = sys.argv[1:]
    with contextlib.ExitStack() as stack:
        Orders.sides = [Side(program, stack.enter_context(tempfile.TemporaryDirectory())) for program in programs]
        for side in Orders.sides:
            stack.callback(side.kill)
        options = settings(
            max_examples=30,
            stateful_step_count=24,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        began = time.monotonic()
        while time.monotonic() - began < float(seconds):
            run_machine(Orders, settings=options)
        print(Orders.events / (time.monotonic() - began))


if __name__ == "__main__":
    main()
