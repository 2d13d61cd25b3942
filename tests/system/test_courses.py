"""The whole-stack example."""

import pytest
from harness import PLANS, event_names, ordeal, read_json


@pytest.fixture
def fuzz(tmp_path):
    def run(bug, *flags, expect):
        settings = ["--set", f"bug={bug}", "--seed", 1, "--out", tmp_path]
        return ordeal("fuzz", PLANS / "courses.yaml", "--json", *settings, *flags, expect=expect)

    return run


@pytest.fixture
def find(fuzz):
    def run(bug, *flags, attempts=1):
        [finding] = fuzz(bug, "--stories", 300, "--max-findings", 1, "--attempts", attempts, *flags, expect=1).findings
        return finding

    return run


def test_the_correct_rewrite_passes(fuzz):
    contracts = fuzz("none", "--stories", 25, expect=0).json["contracts"]
    assert [contracts[name] for name in ("outcome", "state", "effects", "recovery")] == ["matched"] * 4


def test_the_search_tries_one_users_booking_as_another(find):
    finding = find("any_owner", "--no-faults")
    assert event_names(finding) == ["open_course", "reserve", "cancel"]
    _, reserve, cancel = read_json(finding["story"])["events"]
    assert reserve.get("as", "ada") != cancel.get("as", "ada")


def test_a_lost_reply_over_https_shows_the_second_charge(find):
    assert event_names(find("double_charge"))[-2:] == ["fault charge_unanswered", "pay"]


def test_the_receipt_belongs_to_the_payment(find):
    assert event_names(find("whole_euros", "--no-faults")) == ["open_course", "reserve", "pay"]


def test_the_racy_twin_sells_the_last_seat_twice_every_time(find):
    finding = find("oversell", "--no-faults", attempts=3)
    course, overlap = read_json(finding["story"])["events"]
    assert (course["args"]["seats"], [part["op"] for part in overlap["overlap"]]) == (1, ["reserve", "reserve"])
    assert (finding["race"], finding["length"], finding["attempted"], finding["reproduced"]) == (True, 2, 3, 3)


def test_a_sweep_finds_half_a_cancellation(find):
    finding = find("half_cancel")
    assert (finding["contract"], event_names(finding)[-1]) == ("state", "cancel")
