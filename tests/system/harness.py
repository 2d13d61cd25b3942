"""Runs the built program as a user would. CTest names the build folder in ORDEAL_BUILD."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ORDEAL_BUILD", ROOT / "build"))
ORDEAL = BUILD / "ordeal"
PLANS = ROOT / "plans"
SERVICES = Path(__file__).resolve().parent / "services"


@dataclass
class Run:
    exit: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def findings(self):
        return self.json["findings"]


def ordeal(*args, expect=None, env=None, cwd=None):
    """Run ordeal to its end; with `expect`, fail unless that is its exit code."""
    # Only with one job does a seed repeat a search, and with it the test's result.
    if args and args[0] == "fuzz" and "--jobs" not in args:
        args = (*args, "--jobs", 1)
    done = subprocess.run(
        [ORDEAL, *map(str, args)],
        capture_output=True,
        text=True,
        timeout=600,
        env=os.environ | (env or {}),
        cwd=cwd,
        check=False,
    )
    assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return Run(done.returncode, done.stdout, done.stderr)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2))
    return path


def read_json(path):
    return json.loads(Path(path).read_text())


def event_names(finding):
    """The finding's minimal story as words: `createOrder`, `fault reset`, `clear reset`, `wait 1s`."""
    events = read_json(finding["story"])["events"]
    events = [part for event in events for part in event.get("overlap", [event])]
    return [e.get("op") or next(f"{k} {e[k]}" for k in ("fault", "clear", "wait") if k in e) for e in events]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
