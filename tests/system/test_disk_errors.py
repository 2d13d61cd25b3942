"""`disk_full` and `io_error`, and what ordeal says where it cannot apply a disk fault."""

import ctypes
import errno
import json
import subprocess

import pytest
from disk_stories import CLEAR, SCRIBE, START, do, replay, write_plan
from harness import ORDEAL, ordeal

FULL = {"kind": "disk_full"}
OPEN = do("f = put('f', b'abc'); g = put('g', b'abc')")
WRITES = {"do": {"args": {"code": ["put('f', b'abc', sync=True)"]}}}


@pytest.mark.parametrize(("kind", "write", "sync"), [("disk_full", "ENOSPC", "ok"), ("io_error", "EIO", "EIO")])
def test_calls_fail_until_it_is_cleared(tmp_path, kind, write, sync):
    calls = "result = [attempt(os.write, f, b'd'), attempt(os.pwritev, f, [b'A'], 0), attempt(os.fsync, f)]"
    failing = do(calls, [write, write, sync])
    failing["expect"]["state"] = {"f": "abc"}
    replay(tmp_path, {"kind": kind}, [OPEN, START, failing, CLEAR, do(calls, ["ok"] * 3)])


def test_match_after_and_times_aim_it(tmp_path):
    calls = "result = [attempt(os.write, file, b'x') for file in (f, g, f, g, g, g)]"
    aimed = FULL | {"match": "g", "after": 1, "times": 2}
    replay(tmp_path, aimed, [OPEN, START, do(calls, ["ok", "ok", "ok", "ENOSPC", "ENOSPC", "ok"])])


def test_it_reaches_children_and_outlasts_a_restart_but_stays_in_the_folder(tmp_path):
    calls = f"result = [subprocess.run('echo x > ' + to, shell=True).returncode for to in ('f', '{tmp_path}/out')]"
    replay(tmp_path, FULL, [START, {"fault": "crash"}, {"clear": "crash"}, do(calls, [1, 0])])


def test_it_reaches_the_commands_of_the_exec_driver(tmp_path):
    def write(status):
        return {"op": "write", "expect": {"outcome": {"exit": status}}}

    command = {"service": {"driver": "exec", "run": "echo x > f"}, "operations": {"write": {"send": {"args": []}}}}
    replay(tmp_path, FULL, [write(0), START, write(1), CLEAR, write(0)], **command)


def test_only_a_story_with_a_disk_fault_runs_under_the_filter(tmp_path):
    with open("/proc/self/status") as status:
        [ours] = [int(line.split()[1]) for line in status if line.startswith("Seccomp_filters")]
    count = "result = int(open('/proc/self/status').read().split('Seccomp_filters:')[1].split()[0])"
    replay(tmp_path, FULL, [do(count, ours), {"fault": "crash"}])
    replay(tmp_path, FULL, [do(count, ours + 1), START])


def test_virtual_time_skips_a_sleep_but_not_a_call_that_waits_for_the_disk(tmp_path):
    busy = do("[os.write(f, b'x') for _ in range(3000)]")
    events = [OPEN, busy, do("import time; time.sleep(60)"), START]
    run = replay(tmp_path, FULL, events, service=SCRIBE | {"virtual_time": True, "timeout": "10m"})
    assert "real time" not in run.stdout


def test_io_uring_is_turned_off(tmp_path):
    setup = "result = [libc.syscall(425, 1, ctypes.create_string_buffer(120)), ctypes.get_errno()]"
    replay(tmp_path, FULL, [do(setup, [-1, errno.ENOSYS]), START])


def test_a_shared_mapping_that_it_cannot_reach_is_reported(tmp_path):
    events = [OPEN, do("m = mmap.mmap(f, 3)"), START]
    assert "it writes f through a shared mapping" in replay(tmp_path, FULL, events, expect=3).stdout
    replay(tmp_path, FULL | {"match": "g"}, events)


def test_a_fault_that_failed_no_call_is_idle(tmp_path):
    faults = {"felt": FULL, "unfelt": FULL | {"match": "other"}}
    operations = {"do": {"args": {"code": ["attempt(put, 'f', b'abc')"]}}}
    plan = write_plan(tmp_path, FULL, faults=faults, operations=operations)
    result = ordeal("fuzz", plan, "--json", "--seed", 1, "--stories", 15, "--out", tmp_path / "out", expect=0).json
    [idle] = result["coverage"]["idle"]
    assert "unfelt" in idle


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (FULL | {"match": "../*"}, "stay under it"),
        ({"kind": "crash_during", "power_loss": "yes"}, "true or false"),
        ({"kind": "crash_during", "link": "db"}, "not of a link"),
    ],
)
def test_a_bad_disk_fault_is_refused(tmp_path, fault, complaint):
    plan = write_plan(tmp_path, fault, links={"db": SCRIBE | {"driver": "http"}})
    assert complaint in ordeal("check", plan, expect=2).stderr


def forbid_seccomp():
    """As a strict container would."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    allow, fail = ctypes.c_uint32(0x7FFF0000), 0x00050000 | errno.EPERM
    rules = ctypes.c_void_p(library.seccomp_init(allow))
    assert library.seccomp_rule_add(rules, fail, library.seccomp_syscall_resolve_name(b"seccomp"), 0) == 0
    assert library.seccomp_load(rules) == 0


@pytest.mark.parametrize(
    ("command", "status"),
    [(["check"], 3), (["fuzz", "--stories", "3"], 3), (["fuzz", "--stories", "3", "--no-faults"], 0)],
)
def test_where_seccomp_is_forbidden_a_run_is_inconclusive(tmp_path, command, status):
    plan = write_plan(tmp_path, FULL, operations=WRITES)
    words = [ORDEAL, *command, plan, "--json"]
    done = subprocess.run(words, preexec_fn=forbid_seccomp, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    assert ("seccomp user notification" in done.stdout) == (json.loads(done.stdout)["status"] == "inconclusive")


def test_virtual_time_skips_the_pauses_between_retries_on_a_full_disk(tmp_path):
    retry = "import time; began = time.time()\nwhile attempt(os.write, f, b'd') != 'ok': time.sleep(3600)\n"
    retried = do(retry + "result = round((time.time() - began) / 3600)", 3)
    retried["expect"]["state"] = {"f": "abcd"}
    service = SCRIBE | {"virtual_time": True, "timeout": "1d"}
    replay(tmp_path, FULL | {"times": 3}, [OPEN, START, retried], service=service)
