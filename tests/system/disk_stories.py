"""Plans and stories for services/scribe.py. The state is the text of the files `f` and `g`."""

import sys

from harness import SERVICES, ordeal, write_json

SCRIBE = {"driver": "stdio", "run": [sys.executable, "-S", str(SERVICES / "scribe.py")], "cwd": "{{dir}}"}
START, CLEAR = {"fault": "it"}, {"clear": "it"}


def write_plan(folder, fault, **more):
    plan = {
        "service": SCRIBE,
        "old": {"env": {"SIDE": "old"}},
        "new": {"env": {"SIDE": "new"}},
        "operations": {"do": {"args": {"code": {"type": "string"}}}},
        "faults": {"it": fault, "crash": {"kind": "crash"}},
        "state": {"f": {"file": "f"}, "g": {"file": "g"}},
    }
    return write_json(folder / "plan.json", plan | more)


def do(code, result=None):
    return {"op": "do", "args": {"code": code}, "expect": {"outcome": {"value": result}}}


def restart(**state):
    return CLEAR | {"expect": {"state": state}}


def replay(folder, fault, events, expect=0, **more):
    write_plan(folder, fault, **more)
    story = write_json(folder / "story.json", {"plan": "plan.json", "events": events})
    return ordeal("replay", story, "--json", "--attempts", 1, expect=expect)
