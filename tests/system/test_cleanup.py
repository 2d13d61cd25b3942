"""No process and no folder is left behind."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import ORDEAL, read_json, wait_until
from services.lab import fault, op

# It ignores SIGTERM, leaves a daemon, and makes a folder that is hard to remove.
UNTIDY = """
    import signal
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if os.fork() == 0:
        os.setsid()
        os._exit(0) if os.fork() else forever()
    os.makedirs("locked/inner", exist_ok=True)
    os.chmod("locked", 0o500)
    def get(): return os.getcwd().startswith(env["TMPDIR"]) or 1 / 0
    def hang():
        write(outside(f"hanging {new}"), "")
        forever()
"""


@pytest.fixture
def scratch(lab):
    folder = lab.folder.resolve() / "scratch"
    folder.mkdir()
    return folder


def plan(lab, operations, **keys):
    lab.plan(UNTIDY, operations, links={"dep": lab.dependency("tcp", UNTIDY)}, **keys)


def processes_of(lab):
    """Those whose command line names the test's folder, as every script's does."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if os.fsencode(f"{lab.folder}/") in file.read_bytes():
                found.append(file.parent.name)
        except OSError:
            continue
    return found


def test_after_a_run(lab, scratch):
    plan(lab, "get", faults={"crash": {"kind": "crash"}}, service={"wipe": {"send": "get"}})
    lab.fuzz(expect=0, stories=4, jobs=2, env={"TMPDIR": str(scratch)})
    assert (processes_of(lab), os.listdir(scratch)) == ([], [])


def test_after_a_story_that_ends_with_everything_paused(lab, scratch):
    plan(lab, "get", faults={"side": {"kind": "pause"}, "dep": {"kind": "pause", "link": "dep"}})
    lab.passes(op("get", {"value": True}), fault("side"), fault("dep"), env={"TMPDIR": str(scratch)})
    assert (processes_of(lab), os.listdir(scratch)) == ([], [])


def test_after_one_side_failed_to_start(lab, scratch):
    plan(lab, "get", new={"prepare": "exit 1"})
    lab.fuzz(expect=3, env={"TMPDIR": str(scratch)})
    assert (processes_of(lab), os.listdir(scratch)) == ([], [])


@pytest.mark.parametrize(
    ("command", "number"),
    [(command, signal.SIGINT) for command in ("fuzz", "replay", "shrink", "check")] + [("fuzz", signal.SIGTERM)],
)
def test_after_an_interrupt(lab, scratch, command, number):
    plan(lab, "hang", service={"timeout": "1h"})
    subject = lab.plan_file if command in ("fuzz", "check") else lab.story(op("hang"))
    words = [ORDEAL, command, subject, "--json", *([] if command == "check" else ["--jobs", "1"])]
    env = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(words, cwd=lab.folder, env=env, stdout=subprocess.DEVNULL, start_new_session=True) as run:
        try:
            wait_until(lambda: len(list(lab.folder.glob("hanging *"))) == 2)
            assert processes_of(lab) and os.listdir(scratch)
            # As a terminal does, to the whole group.
            os.killpg(run.pid, number)
            assert run.wait(60) == 3
        finally:
            run.kill()
    assert (processes_of(lab), os.listdir(scratch)) == ([], [])
    if command == "fuzz":
        assert read_json(lab.folder / ".ordeal" / "plan" / "result.json")["interrupted"]
