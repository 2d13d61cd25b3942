"""A running total over stdio. HABITS lists what it gets wrong, and how it treats the machine."""

import json
import os
import signal
import sys
import time

HABITS = os.environ["HABITS"].split(",")
MARKS = os.environ["MARKS"]


def mark(name):
    with open(f"{MARKS}/{name}", "a") as file:
        file.write("x")
        return file.tell()


def leave_children():
    """A child, and a daemon that has left the process group and lost its parent."""
    for is_daemon in (False, True):
        if os.fork() == 0:
            if is_daemon:
                os.setsid()
                if os.fork() != 0:
                    os._exit(0)
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            mark("daemon" if is_daemon else "child")
            time.sleep(600)
            os._exit(0)


def hold_if_asked():
    """Stands still once a file holds some text, so that a test can act at a known point of a run."""
    try:
        with open(os.environ["HOLD_FILE"]) as file:
            if os.environ["HOLD_TEXT"] not in file.read():
                return
    except (KeyError, FileNotFoundError):
        return
    mark("held")
    while not os.path.exists(f"{MARKS}/released"):
        time.sleep(0.02)


def answer(method, params, state):
    if method == "add":
        state["total"] += params["n"]
        return state["total"] + (params["n"] == 7 and "seven" in HABITS)
    if method == "reset":
        state["total"] = 0
        return "no" if "reset" in HABITS else True
    if method == "say":
        text = os.environ.get("SAYS", "")
        print(text, file=sys.stderr, flush=True)
        return {text: [text, 2**70], "heard": params.get("text")} if "talks" in HABITS else {text: None}
    if "hangs" in HABITS:
        time.sleep(600)
    for _ in range(300 if "floods" in HABITS else 0):
        sys.stderr.write("flood " * 170_000 + "\n")
    while "endless" in HABITS:
        sys.stdout.write("x" * 65536)
    if "deep" in HABITS:
        return json.loads("[" * 197 + "]" * 197)
    return "x" * 7_000_000 if "large" in HABITS else state["total"]


def main():
    if "stubborn" in HABITS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if "sometimes" in HABITS and mark("starts") % 2 == 0:
        HABITS.append("seven")
    if "forks" in HABITS:
        leave_children()
    state = {"total": 0}
    for line in sys.stdin:
        hold_if_asked()
        request = json.loads(line)
        result = answer(request["method"], request.get("params", {}), state)
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
    if "stubborn" in HABITS:
        time.sleep(600)


main()
