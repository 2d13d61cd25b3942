"""What a performance budget times, and in which order."""

import pytest
from services.lab import op

SCRIPT = """
def note(text): append(outside("diary"), f"{sys.argv[2]}:{text} ")
def get(n=0): note(n)
def dawdle(): time.sleep(0.3)
"""
GET = {"get": {"args": {"n": {"type": "integer", "minimum": 1, "maximum": 99}}}}


def diary(lab):
    words = (lab.folder / "diary").read_text().split()
    (lab.folder / "diary").unlink()
    return words


def test_the_sides_take_turns_for_one_warmup_and_five_samples(lab):
    lab.story(op("get", n=7), name="timed.json")
    lab.plan(SCRIPT, GET, performance={"max_time": "1m", "stories": ["timed.json"]})
    performance = lab.passes(op("get", n=1))["performance"]
    assert [word for word in diary(lab) if word.endswith("7")] == ["old:7", "new:7", "new:7", "old:7"] * 3
    assert [len(performance["samples"][side]) for side in ("old", "new")] == [5, 5]
    assert performance["slowdown"] > 0 and performance["within_budget"]


def test_setup_waits_and_probes_are_not_timed(lab):
    budget = {"max_time": "290ms", "samples": 1, "warmup": 0}
    keys = {"setup": [op("dawdle")], "state": {"slow": {"send": "dawdle"}}}
    lab.plan(SCRIPT, GET | {"dawdle": {}}, performance=budget, **keys)
    assert lab.passes({"wait": "300ms"}, op("get", n=1))["performance"]["new_seconds"] < 0.29


def test_fuzz_times_the_same_ten_stories_without_faults_for_any_seed(lab):
    faults = {"blip": {"kind": "custom", "weight": 50, "start": {"send": "get"}, "clear": {"send": "get"}}}
    budget = {"max_time": "1m", "samples": 1, "warmup": 0}
    lab.plan(SCRIPT + "note('start')", GET, performance=budget, faults=faults, story={"length": 3})

    def timed(seed):
        lab.fuzz(expect=0, stories=1, length=8, seed=seed)
        *stories, _searched = " ".join(word for word in diary(lab) if word.startswith("new")).split("new:start")[1:]
        return stories

    first = timed(1)
    assert (len(first), "new:0" in "".join(first), timed(2)) == (10, False, first)


@pytest.mark.parametrize("fails", ["raise ValueError('no')", "os._exit(1)"])
def test_a_side_that_is_quick_because_it_fails_has_not_met_the_budget(lab, fails):
    lab.story(op("work"), name="timed.json")
    script = f"def get(): pass\ndef work():\n    if new: {fails}\n    time.sleep(0.05)"
    budget = {"max_slowdown": 2, "samples": 1, "warmup": 0, "stories": ["timed.json"]}
    lab.plan(script, {"get": {}, "work": {"weight": 0}}, performance=budget)
    [doubt] = lab.fuzz(expect=3)["doubts"]
    assert "work" in doubt


def test_time_bounds_the_budget_too(lab):
    lab.story(op("dawdle"), name="timed.json")
    lab.plan(SCRIPT, "dawdle", performance={"max_slowdown": 2, "samples": 100, "stories": ["timed.json"]})
    result = lab.fuzz("--time", "500ms", expect=3)
    assert result["performance"] is None
    assert "before the performance budget was measured" in result["doubts"][0]
