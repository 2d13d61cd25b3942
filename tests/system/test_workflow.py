"""examples/workflow: one interpreter in two languages, held to shared fixtures."""

import shutil

import pytest
from harness import PLANS, ROOT, ordeal, read_json, write_json

PLAN = PLANS / "workflow.json"
FIXTURES = ROOT / "examples" / "workflow" / "fixtures"
ALL_BUGS = "bug=late_branch,sunday,wording"
MONDAY, SUNDAY = "2024-01-01", "2024-01-07"


def replay(stories, *flags, expect):
    return ordeal("replay", stories, "--attempts", 1, *flags, expect=expect)


def test_the_interpreters_agree(tmp_path):
    ordeal("fuzz", PLAN, "--seed", 1, "--stories", 200, "--out", tmp_path, expect=0)


def test_each_break_is_found_and_shrunk_to_the_smallest_workflow(tmp_path):
    flags = ["--seed", 1, "--stories", 200, "--attempts", 1, "--out", tmp_path, "--json"]
    findings = ordeal("fuzz", PLAN, "--set", ALL_BUGS, *flags, expect=1).findings
    assert [finding["length"] for finding in findings] == [1, 1, 1]
    smallest = {f["path"].split(".")[-1]: read_json(f["story"])["events"][0]["args"] for f in findings}
    branch = {"type": "branch", "if": {"type": "workday"}, "then": {"type": "remind"}}
    assert smallest == {
        "event": {"workflow": branch, "balance": 0, "today": MONDAY},
        "weekday": {"workflow": {"type": "remind"}, "balance": 0, "today": SUNDAY},
        "error": {"workflow": {"type": "withdraw", "cents": 1}, "balance": 0, "today": MONDAY},
    }


def test_the_fixtures_hold_both_sides():
    replay(FIXTURES, expect=0)


@pytest.mark.parametrize(
    ("bug", "fixture"), [("late_branch", "branch-order"), ("sunday", "weekdays"), ("wording", "overdraft")]
)
def test_a_fixture_catches_a_break_without_old(bug, fixture):
    replay(FIXTURES / f"{fixture}.json", "--side", "new", "--set", f"bug={bug}", expect=1)


def test_one_side_alone_is_not_failed_by_the_other():
    replay(FIXTURES, "--side", "old", "--set", ALL_BUGS, expect=0)


def test_recording_again_changes_nothing(tmp_path):
    for folder in ("plans", "examples/workflow"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    copies = tmp_path / FIXTURES.relative_to(ROOT)
    ordeal("record", copies, expect=0)
    for fixture in FIXTURES.iterdir():
        assert (copies / fixture.name).read_text() == fixture.read_text()


def test_a_hand_written_expectation_binds_both_sides(tmp_path):
    args = {"workflow": {"type": "withdraw", "cents": 1}, "balance": 0, "today": MONDAY}
    for error, exit_code in (("cannot withdraw 1 from 0", 0), ("no money", 1)):
        event = {"op": "run", "args": args, "expect": {"outcome": {"value": {"error": error}}}}
        replay(write_json(tmp_path / "story.json", {"events": [event]}), "--plan", PLAN, expect=exit_code)
