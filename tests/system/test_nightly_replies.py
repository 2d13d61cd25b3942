"""A reply that is huge, or never ends or comes, costs bounded memory, disk and time."""

import pytest
from harness import ordeal
from nightly import bounded, http_plan, story_for, tally_plan


@pytest.mark.parametrize(
    ("habit", "timeout", "failure"),
    [
        ("endless", "60s", "malformed"),
        ("huge", "60s", "malformed"),
        ("headers", "60s", "malformed"),
        ("compressed", "60s", "malformed"),
        ("drips", "300ms", "timeout"),
    ],
)
def test_an_http_reply_without_end_is_a_failure(tmp_path, habit, timeout, failure):
    story = story_for(http_plan(tmp_path, timeout), {"op": "get"})
    [finding] = bounded(tmp_path, "replay", story, "--set", f"habit={habit}").findings
    assert finding["steps"][-1]["kinds"] == {"old": "200", "new": failure}


@pytest.mark.parametrize(("habit", "timeout", "failure"), [("endless", "60s", "malformed"), ("hangs", "1s", "timeout")])
def test_a_stdio_reply_without_end_is_a_failure(tmp_path, habit, timeout, failure):
    plan = tally_plan(tmp_path, new={"env": {"HABITS": f"{habit},stubborn,forks"}, "timeout": timeout})
    [finding] = bounded(tmp_path, "replay", story_for(plan, {"op": "read"})).findings
    assert finding["steps"][-1]["kinds"] == {"old": "ok", "new": failure}


@pytest.mark.parametrize("habit", ["large", "deep"])
def test_a_reply_near_the_limits_makes_a_small_report(tmp_path, habit):
    plan = tally_plan(tmp_path, operations={"read": {}})
    flags = ("--set", f"new={habit}", "--stories", 1, "--length", 1, "--no-shrink", "--out", tmp_path / "out")
    bounded(tmp_path, "fuzz", plan, *flags)
    ordeal("report", tmp_path / "out", "--html", tmp_path / "report.html", expect=1)
    assert (tmp_path / "out/result.json").stat().st_size < 2_000_000
    assert (tmp_path / "report.html").stat().st_size < 200_000
