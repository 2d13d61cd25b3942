"""Trouble of ordeal's own is worked round, or is exit 3 with its cause. It is never an abort, nor a side's outcome."""

import json
import subprocess
import sys

import pytest
from harness import ORDEAL
from sanitizers import SANITIZED
from services.lab import op

# Runs a command for which pidfd_open fails, as it does before Linux 5.3.
WITHOUT_PIDFD = """
import ctypes, errno, os, sys
seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
ALLOW, FAIL = 0x7FFF0000, 0x50000
context = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
seccomp.seccomp_rule_add(context, FAIL | errno.ENOSYS, seccomp.seccomp_syscall_resolve_name(b"pidfd_open"), 0)
sys.exit(seccomp.seccomp_load(context) or os.execv(sys.argv[1], sys.argv[1:]))
"""


def replay_under(wrapper, story):
    words = [*wrapper, ORDEAL, "replay", story, "--json", "--jobs", "1", "--attempts", "1"]
    return subprocess.run(words, capture_output=True, text=True, timeout=600, check=False)


def test_a_kernel_without_pidfd_open_will_do(lab):
    lab.plan("def get(): return new", "get")
    assert replay_under([sys.executable, "-c", WITHOUT_PIDFD], lab.story(op("get"))).returncode == 1


@pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve terabytes of address space")
def test_running_out_of_memory_is_inconclusive(lab):
    script = "BIG = response(200, b'[' + b'{\"a\":[]},' * 800_000 + b'0]')\ndef big(request): return BIG"
    lab.plan(script, {"big": {"send": "GET /big"}}, "http")
    done = replay_under(["prlimit", "--core=0", f"--as={200 << 20}"], lab.story(*[op("big")] * 3))
    assert done.returncode == 3
    assert "memory" in done.stdout + done.stderr


def test_running_out_of_descriptors_is_never_an_outcome(lab):
    # Each connection takes a descriptor, so one of these limits falls in the middle of the story.
    operations = {f"get{n}": {"send": "GET /get", "connection": f"c{n}"} for n in range(30)}
    lab.plan("def get(request): return 1", operations, "http")
    story = lab.story(*map(op, operations))
    for limit in (20, 40, 41, 60, 61):
        done = replay_under(["prlimit", f"--nofile={limit}"], story)
        assert done.returncode == 3, limit
        result = json.loads(done.stdout)
        assert (result["findings"], result["unconfirmed"]) == ([], [])
        assert "open files" in " ".join(result["doubts"]), limit
