"""examples/speed: the budget fails a slow program, spares an equal one, and leaves `status` alone."""

import statistics
import subprocess
import sys

import pytest
from harness import PLANS, ordeal

PLAN = PLANS / "speed.json"

# Bursts, since a steady load slows both sides alike and proves little. It ends itself should the test be killed.
BURSTS = """
import os, random, time
parent = os.getppid()
while os.getppid() == parent:
    until = time.monotonic() + random.uniform(0.02, 0.2)
    while time.monotonic() < until:
        pass
    time.sleep(random.uniform(0, 0.1))
"""


@pytest.fixture
def busy_machine():
    loads = [subprocess.Popen([sys.executable, "-c", BURSTS]) for _ in range(2)]
    yield
    for load in loads:
        load.kill()
        load.wait()


def fuzz(out, *flags, expect):
    return ordeal("fuzz", PLAN, "--seed", 1, "--stories", 5, "--out", out, "--json", *flags, expect=expect).json


def test_equal_programs_pass_on_a_busy_machine(busy_machine, tmp_path):
    assert fuzz(tmp_path, expect=0)["performance"]["within_budget"]


def test_a_threefold_slowdown_fails_the_budget_and_nothing_else(tmp_path):
    result = fuzz(tmp_path, "--set", "slowdown=3", expect=4)
    assert result["status"] == "no_divergence_observed"
    assert result["findings"] == []
    performance = result["performance"]
    assert not performance["within_budget"]
    for side in ("old", "new"):
        samples = performance["samples"][side]
        assert len(samples) >= 9
        assert performance[f"{side}_seconds"] == pytest.approx(statistics.median(samples), abs=0.001)
