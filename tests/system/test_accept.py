"""Intended and known differences are counted, and never stand in the way of others."""

from harness import read_json
from services.lab import op, where

# `greet` is reworded; after it, `count` may be wrong.
SCRIPT = """
    greeted = []
    def greet():
        greeted.append(1)
        return {"text": "Hello" if has("reworded") else "hello", "ttl": 1 + has("ttl")}
    def count(): return len(greeted) + (has("count") and len(greeted) > 0)
    def has(bug): return new and bug in env["BUGS"]
    def wipe(): greeted.clear()
"""
REWORDED = {"at": ".outcome.value.text", "in": ["greet"], "why": "sentence case"}


def plan(lab, bugs, **keys):
    lab.plan(SCRIPT, "greet count", service={"env": {"BUGS": bugs}, "wipe": {"send": "wipe"}}, **keys)


def test_an_accepted_difference_is_counted_and_does_not_fail_the_run(lab):
    plan(lab, "reworded", accept=[REWORDED])
    result = lab.fuzz(expect=0, stories=10)
    [accepted] = result["accepted"]
    assert (accepted["why"], accepted["stale"]) == ("sentence case", False)
    assert accepted["count"] > 0


def test_the_rest_of_the_observation_is_still_compared(lab):
    plan(lab, "reworded ttl", accept=[REWORDED])
    assert where(lab.diverges(op("greet"))) == (".outcome.value.ttl", 1, 2)


def test_the_story_goes_on_past_an_accepted_difference(lab):
    plan(lab, "reworded count", accept=[REWORDED])
    assert lab.diverges(op("greet"), op("count"))["step"] == 2


def test_a_rule_excuses_only_where_its_operation_and_condition_fit(lab):
    when = ".new.outcome.value == .old.outcome.value + 1 and .outcome.value < 2"
    rules = [
        {"at": ".outcome.value", "when": when, "why": "small"},
        {"at": ".outcome", "in": ["greet"], "why": "other"},
    ]
    plan(lab, "count", accept=rules)
    assert lab.diverges(op("greet"), op("count"), op("greet"), op("count"))["step"] == 4


def test_a_story_goes_on_past_an_accepted_difference_in_state_and_past_the_reply_that_shows_it(lab):
    plan(lab, "count", state={"n": {"send": "count"}}, accept=[{"at": ".state.n", "why": "counts from one"}])
    assert lab.replay(op("greet"), op("count"), expect=0)["events"] == 2


def test_a_story_ends_where_one_side_stores_what_the_other_refuses(lab):
    script = "made = []\ndef make(): made.append(1 / (not new))\ndef every(): return made"
    lab.plan(script, "make", state={"made": {"send": "every"}}, accept=[{"in": ["make"], "why": "retired"}])
    result = lab.replay(op("make"), op("make"), expect=3)
    assert result["events"] == 1
    assert "stopped at event 1" in result["replayed"][0]["remark"]


def test_one_run_finds_what_lies_behind_its_first_finding(lab):
    plan(lab, "reworded count")
    findings = lab.fuzz(expect=1, stories=30, length=6, attempts=1)["findings"]
    assert [(finding["event"]["op"], finding["length"]) for finding in findings] == [("greet", 1), ("count", 2)]
    lab.run("replay", findings[1]["story"], "--attempts", 1, expect=1)


def test_accepting_a_finding_until_it_goes_stale(lab):
    plan(lab, "reworded")
    finding = lab.finds(attempts=1)
    lab.run("accept", lab.plan_file, finding["id"], "--out", lab.out, "--why", "first thought", expect=0)
    lab.run("accept", lab.plan_file, finding["story"], "--why", "sentence case", expect=0)
    [kept] = read_json(lab.folder / "plan.accepted.json")["accepted"]
    assert (kept["id"], kept["why"], kept["story"]["events"]) == (finding["id"], "sentence case", [{"op": "greet"}])

    [accepted] = lab.fuzz(expect=0, stories=10)["accepted"]
    assert (accepted["id"], accepted["stale"], accepted["count"] > 0) == (finding["id"], False, True)
    lab.run("replay", finding["story"], "--attempts", 1, expect=0)

    plan(lab, "reworded count")
    assert lab.diverges(op("greet"), op("count"))["step"] == 2

    plan(lab, "none")
    [accepted] = lab.fuzz(expect=0)["accepted"]
    assert accepted["stale"]
    assert "stale" in lab.run("fuzz", lab.plan_file, "--stories", 1, "--length", 2, expect=0).stdout


def test_a_later_run_says_what_became_of_earlier_findings(lab):
    plan(lab, "reworded")
    first = lab.finds(attempts=1)
    again = lab.finds(attempts=1, seed=2)
    assert (again["id"], again["history"]) == (first["id"], "still there")
    plan(lab, "none")
    assert [fixed["id"] for fixed in lab.fuzz(expect=0)["fixed"]] == [first["id"]]


def test_accept_needs_a_finding_and_a_reason(lab):
    plan(lab, "none")
    story = lab.story(op("greet"))
    assert "no finding `12345678`" in lab.run("accept", lab.plan_file, "12345678", "--why", "x", expect=2).stderr
    assert "holds no finding" in lab.run("accept", lab.plan_file, story, "--why", "x", expect=2).stderr
    assert "--why" in lab.run("accept", lab.plan_file, story, expect=2).stderr
    assert not (lab.folder / "plan.accepted.json").exists()


def test_accept_says_in_json_what_it_wrote(lab):
    plan(lab, "reworded")
    finding = lab.finds(attempts=1)
    said = lab.run("accept", "plan.json", finding["story"], "--why", "sentence case", "--json", expect=0).json
    assert said.pop("accepted") == [
        {"id": finding["id"], "covers": ["greet: .outcome.value.text differs from old's in the case of letters alone"]}
    ]
    assert said == {"ordeal": 1, "id": finding["id"], "why": "sentence case", "file": "plan.accepted.json"}
