"""Plans for the small services that the tests of long runs and reports use, and a run that can be watched."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from harness import ORDEAL, SERVICES, Run, ordeal, wait_until, write_json
from sanitizers import SANITIZED

PYTHON = [sys.executable, "-S", "-E", "-X", "utf8"]
SEVEN = {"op": "add", "args": {"n": 7}}
# Enough for both `seven` and `reset` to show in each of two shards. With one job, a seed gives the same stories.
SHORT = ("--seed", 1, "--stories", 20, "--attempts", 2, "--jobs", 1)

AWKWARD = (
    "</script><img src=x onerror=alert(1)><!-- ]]> &amp; '\n```\n# big\n| a \\| b | **bold** [x](http://localhost/) "
    "www.example.com me@example.com \x1b[2J\x07\r\x9b \u202e\uffff \U0001f600"
)


def tally_plan(folder, env=None, timeout="60s", **keys):
    """`--set old=…` and `--set new=…` give each side its habits."""
    plan = {
        "name": "tally",
        "vars": {"old": "", "new": ""},
        "service": {
            "driver": "stdio",
            "run": [*PYTHON, str(SERVICES / "tally.py")],
            "env": {"MARKS": str(folder)} | (env or {}),
            "timeout": timeout,
        },
        "old": {"env": {"HABITS": "{{var.old}}"}},
        "new": {"env": {"HABITS": "{{var.new}}"}},
        "operations": {"add": {"args": {"n": [1, 7]}}, "read": {}, "reset": {}},
        "story": {"length": 12},
    }
    return write_json(folder / "tally.json", plan | keys)


def http_plan(folder, timeout="60s"):
    plan = {
        "vars": {"habit": "", "owner": "one"},
        "service": {
            "driver": "http",
            "run": [*PYTHON, str(SERVICES / "raw_http.py")],
            "env": {"MARKS": str(folder), "PORT": "{{port}}", "OWNER": "{{var.owner}}", "HABIT": ""},
            "timeout": "60s",
        },
        "new": {"env": {"HABIT": "{{var.habit}}"}, "timeout": timeout},
        "operations": {"get": {"send": "GET /"}},
    }
    return write_json(folder / "http.json", plan)


def story_for(plan, *events, name="story"):
    return write_json(plan.parent / f"{name}.json", {"plan": plan.name, "events": events})


def awkward_run(folder):
    """Every kind of report on a service that has AWKWARD in a key, a value and its log; a goal is named so too."""
    plan = tally_plan(folder, {"SAYS": AWKWARD}, operations={"say": {}}, cover={AWKWARD: "true"})
    fuzz = ordeal("fuzz", plan, *SHORT, "--set", "new=talks", "--out", folder / "out", expect=1)
    files = ("--html", "report.html", "--markdown", "report.md", "--junit", "report.xml")
    report = ordeal("report", "out", *files, cwd=folder, expect=1)
    (folder / "terminal.txt").write_text(fuzz.stdout + fuzz.stderr + report.stdout)
    return folder


class Watched:
    """A run in the background. Its own TMPDIR holds its scratch files, and tells its processes from all others."""

    def __init__(self, folder, *args, env=None, before=()):
        self.scratch = folder / "scratch"
        self.scratch.mkdir(exist_ok=True)
        self.streams = [tempfile.TemporaryFile("w+") for _ in range(2)]
        self.process = subprocess.Popen(
            [*before, ORDEAL, *map(str, args)],
            env=os.environ | {"TMPDIR": str(self.scratch)} | (env or {}),
            stdout=self.streams[0],
            stderr=self.streams[1],
        )
        self.megabytes = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def survivors(self):
        found = []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if f"TMPDIR={self.scratch}".encode() in environment.read_bytes().split(b"\0"):
                    found.append(int(environment.parent.name))
        return found

    def signal(self, number=signal.SIGKILL):
        os.kill(self.process.pid, number)

    def finish(self, expect=None):
        """Waits for its end, and for that of every process that it started."""
        _, status, usage = wait_until(lambda: (ended := os.wait4(self.process.pid, os.WNOHANG))[0] and ended, 600)
        self.process.returncode = os.waitstatus_to_exitcode(status)
        self.megabytes = usage.ru_maxrss / 1024
        for stream in self.streams:
            stream.seek(0)
        run = Run(self.process.returncode, *(stream.read() for stream in self.streams))
        assert expect in (None, run.exit), run
        wait_until(lambda: not self.survivors())
        return run


def bounded(folder, *args):
    """A run that diverges, stays under 200 MB and leaves nothing behind."""
    with Watched(folder, *args, "--attempts", 1, "--jobs", 1, "--json") as run:
        done = run.finish(expect=1)
    if not SANITIZED:  # there the figure is mostly the sanitizer's shadow memory and quarantine
        assert run.megabytes < 200
    assert not list(run.scratch.iterdir())
    return done
