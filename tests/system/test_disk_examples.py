"""Fuzzing finds each example's disk bug, and nothing in its correct twin."""

import pytest
from harness import BUILD, PLANS, event_names, ordeal, read_json, write_json

BIN = ["--set", f"bin={BUILD / 'examples'}"]


def fuzz(tmp_path, plan, *flags, expect):
    return ordeal("fuzz", PLANS / plan, "--json", "--seed", 1, "--out", tmp_path / "out", *flags, expect=expect)


def first_finding(tmp_path, plan, *flags):
    [finding] = fuzz(tmp_path, plan, "--stories", 300, "--max-findings", 1, "--attempts", 2, *flags, expect=1).findings
    assert finding["reproduced"] == finding["attempted"] == 2
    return finding


def test_redis_without_fsync_loses_a_write_to_a_power_loss_but_not_to_a_crash(tmp_path):
    finding = first_finding(tmp_path, "redis-durability.json")
    assert event_names(finding)[1:] == ["fault power_loss", "clear power_loss"]
    events = [read_json(finding["story"])["events"][0], {"fault": "crash"}, {"clear": "crash"}]
    story = write_json(tmp_path / "crash.json", {"events": events})
    ordeal("replay", story, "--plan", PLANS / "redis-durability.json", expect=0)


def test_overwriting_in_place_is_found(tmp_path):
    finding = first_finding(tmp_path, "notes.json", "--length", 8)
    assert finding["contract"] == "recovery"
    assert {"fault crash_midway", "fault disk_full"} & set(event_names(finding))


def test_an_order_acknowledged_on_a_full_disk_is_found(tmp_path):
    finding = first_finding(tmp_path, "orders-disk.json", *BIN)
    assert (event_names(finding), finding["old"], finding["new"]) == (["fault disk_full", "place_order"], 500, 201)


@pytest.mark.parametrize(
    ("plan", "flags"),
    [
        ("redis-durability.json", ["--set", "new_fsync=always", "--stories", 15]),
        ("notes.json", ["--set", "bug=none", "--stories", 10]),
        ("orders-disk.json", ["--set", "bug=none", "--stories", 100, *BIN]),
    ],
)
def test_the_correct_twin_matches(tmp_path, plan, flags):
    assert fuzz(tmp_path, plan, *flags, expect=0).json["contracts"]["recovery"] == "matched"
