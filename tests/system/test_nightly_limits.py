"""A service that floods its log or will not stop costs bounded memory, disk and time."""

from pathlib import Path

from nightly import SEVEN, bounded, story_for, tally_plan


def test_a_flood_of_output_keeps_only_its_end(tmp_path):
    story = story_for(tally_plan(tmp_path), {"op": "read"}, SEVEN)
    [finding] = bounded(tmp_path, "replay", story, "--set", "new=floods,seven").findings
    assert finding["step"] == 2
    assert len(finding["logs"]["new"]) <= 4000


def test_a_saved_log_is_bounded(tmp_path):
    plan = tally_plan(tmp_path, setup=[{"op": "read"}], operations={"read": {"weight": 0}, "reset": {}})
    flags = ("--set", "new=floods,reset", "--stories", 1, "--length", 1, "--no-shrink", "--out", tmp_path / "out")
    [finding] = bounded(tmp_path, "fuzz", plan, *flags).findings
    assert 0 < Path(finding["story"]).with_name("new.log").stat().st_size <= 512 * 1024


def test_a_service_that_ignores_sigterm_is_killed(tmp_path):
    new = {"env": {"HABITS": "seven,stubborn,forks"}, "timeout": "5s"}
    plan = tally_plan(tmp_path, new=new, faults={"stop": {"kind": "stop"}})
    story = story_for(plan, {"op": "reset"}, {"fault": "stop"}, {"clear": "stop"}, SEVEN)
    [finding] = bounded(tmp_path, "replay", story).findings
    assert "it did not stop, so SIGKILL" in finding["logs"]["new"]
