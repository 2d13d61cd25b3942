"""A story goes on past a known difference in state. What follows from it is no finding, and all else still is."""

import pytest
from services.lab import op

# New rounds a third up, where old rounds it down. That is accepted, in the state alone.
BANK = """
    bug = new and env.get("BUG")
    parts = []
    class Refused(Exception): pass
    def wipe(): parts.clear()
    def deposit(n): parts.append((n + new) // 3 + 100)
    def books(): return {"parts": parts}
    def last(): return f"the last was {parts[-1] if parts else 0}"
    def total(): return sum(parts) + (1000 if bug == "total" and len(parts) > 1 else 0)
    def is_even(): return sum(parts) % 2 == 0
    def close():
        if bug == "exit" and parts and parts[-1] % 3 == 0: os._exit(1)
"""
ROUNDING = {"at": ".state.books", "in": ["deposit"], "why": "rounds up"}


def bank(lab, operations, **keys):
    deposit = {"deposit": {"args": {"n": {"type": "integer", "minimum": 0, "maximum": 30}}}}
    keys |= {"service": {"wipe": {"send": "wipe"}}, "state": {"books": {"send": "books"}}, "story": {"linger": "0s"}}
    lab.plan(BANK, deposit | {name: {} for name in operations.split()}, **keys)


def search(lab, expect, bug=""):
    return lab.fuzz(expect=expect, stories=30, length=10, env={"BUG": bug})


def test_what_follows_from_an_accepted_value_is_no_finding(lab):
    bank(lab, "last total is_even close", accept=[ROUNDING])
    result = search(lab, 0)
    assert result["fates"]["consequence"] > 0
    assert any("follows from" in str(entry["rule"]) and entry["examples"] for entry in result["excused"])
    assert lab.replay(op("deposit", n=2), op("last"), op("total"), op("is_even"), op("close"), expect=0)["events"] == 5


@pytest.mark.parametrize(("bug", "event"), [("total", "total"), ("exit", "close")])
def test_a_regression_behind_an_accepted_value_is_found(lab, bug, event):
    bank(lab, "last total is_even close", accept=[ROUNDING])
    assert {finding["event"]["op"] for finding in search(lab, 1, bug)["findings"]} == {event}


def test_a_regression_is_found_in_the_very_story_in_which_the_value_has_changed(lab):
    bank(lab, "total", accept=[ROUNDING])
    assert lab.diverges(op("deposit", n=2), op("deposit", n=2), op("total"), env={"BUG": "total"})["step"] == 3


def test_the_consequences_of_a_finding_are_no_findings(lab):
    bank(lab, "last total is_even")
    [finding] = search(lab, 1)["findings"]
    assert finding["path"] == ".state.books.value.parts[0]"
    lab.run("accept", lab.plan_file, finding["story"], "--why", "rounds up", expect=0)
    search(lab, 0)
    search(lab, 1, "total")


# Every story has the difference from its first event on, so there is no story without it to judge by.
ALWAYS = {
    "an added key": '{"made": made, **({"schema": 2} if new and made else {})}',
    "a missing key": '{"made": [{"n": n, **({} if new else {"legacy": True})} for n in made]}',
    "a changed value": '{"made": [{"n": n, "version": 1 + new} for n in made]}',
    "a value that differs from the start": '{"made": made, "version": 1 + new}',
}


@pytest.mark.parametrize("difference", ALWAYS)
def test_a_difference_that_every_story_has_hides_nothing(lab, difference):
    script = f"""
        made = []
        def wipe(): made.clear()
        def make(): made.append(len(made))
        def count(): return len(made) + (new and "BUG" in env and len(made) > 2)
        def state(): return {ALWAYS[difference]}
    """
    keys = {"service": {"wipe": {"send": "wipe"}}, "state": {"all": {"send": "state"}}, "story": {"linger": "0s"}}
    lab.plan(script, "make count", **keys)
    [finding] = lab.fuzz(expect=1, stories=10, length=8)["findings"]
    lab.run("accept", lab.plan_file, finding["story"], "--why", "intended", expect=0)
    assert lab.fuzz(expect=0, stories=10, length=8, seed=2)["notes"] == []
    [behind] = lab.fuzz(expect=1, stories=10, length=8, env={"BUG": "on"})["findings"]
    assert behind["event"]["op"] == "count"


def test_an_accepted_refusal_that_ends_every_story_at_once_is_no_pass(lab):
    script = """
        made = []
        def make(n):
            if new and n == 1: raise PermissionError()
            made.append(n)
        def state(): return made
    """
    for amounts, expect in (([1], 3), ([1, *range(2, 30)], 0)):
        keys = {"state": {"all": {"send": "state"}}, "accept": [{"when": ".event.args.n == 1", "why": "no ones"}]}
        lab.plan(script, {"make": {"args": {"n": amounts}}}, **keys)
        doubts = lab.fuzz(expect=expect, stories=5)["doubts"]
        assert any("was not searched" in doubt for doubt in doubts) == (expect == 3)


# The state's difference is accepted. `make` brings it about, and `read` has a bug that could be taken for its doing.
LOOK_ALIKES = {
    "the same small numbers": ("[{'version': int(new)} for _ in made]", "{'refunds': int(bool(bug and made))}"),
    "the items of a list that is as much longer": (
        "['seed'] * (new and bool(made)) + made",
        "['seed'] * (new and bool(made)) + [n + 10 * bool(bug) for n in made]",
    ),
    "an event that works only after the change": ("sum(made) * (1 + new)", "10 // sum(made) * 0 + 50 + 70 * bool(bug)"),
}


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_a_bug_is_not_taken_for_a_consequence_because_it_looks_like_one(lab, case):
    state, read = LOOK_ALIKES[case]
    script = f"""
        bug, made = new and "BUG" in env, []
        def make(n): made.append(n)
        def state(): return {state}
        def read(): return {read}
    """
    keys = {"state": {"all": {"send": "state"}}, "story": {"linger": "0s"}}
    rule = {"at": ".state.all.value", "in": ["make"], "why": "intended"}
    lab.plan(script, {"make": {"args": {"n": [0, 5]}}, "read": {}}, accept=[rule], **keys)
    lab.replay(op("make", n=5), op("read"), expect=0)
    assert lab.diverges(op("make", n=5), op("read"), env={"BUG": "on"})["step"] == 2


def test_an_accepted_difference_is_still_known_after_a_probe_has_failed(lab):
    script = """
        made, down = [], []
        def make(): made.append({"schema": 2} if new else {})
        def toggle(): down.append(1)
        def state(): return 1 / 0 if len(down) == 1 else made
    """
    rule = {"at": ".state.all", "in": ["make"], "why": "a new field"}
    lab.plan(script, "make toggle", state={"all": {"send": "state"}}, accept=[rule])
    lab.replay(op("make"), op("toggle"), op("toggle"), expect=0)


@pytest.mark.parametrize(("bug", "event"), [("each line", "add_line"), ("at payment", "pay")])
def test_an_accepted_fee_does_not_cover_one_that_is_charged_twice(lab, bug, event):
    script = """
        bug, bill = new and env.get("BUG"), {}
        def create(kind): bill.update(total=100 + 5 * (new and kind == "express"), fee=kind == "express")
        def add_line(): bill["total"] += 100 + 5 * (bug == "each line" and bill["fee"])
        def pay(): return {"paid": bill["total"] + 5 * (bug == "at payment" and bill["fee"])}
        def yearly(): return {"sum": 12 * bill["total"]}
        def state(): return bill
    """
    operations = {"create": {"args": {"kind": ["plain", "express"]}}, "add_line": {}, "pay": {}, "yearly": {}}
    keys = {"state": {"bill": {"send": "state"}}, "accept": [{"in": ["create"], "why": "a fee"}]}
    lab.plan(script, operations, **keys)
    events = (op("create", kind="express"), op("add_line"), op("pay"), op("yearly"))
    lab.replay(*events, expect=0)
    assert lab.diverges(*events, env={"BUG": bug})["event"]["op"] == event
