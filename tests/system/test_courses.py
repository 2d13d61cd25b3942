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
    def run(bug, *flags):
        [finding] = fuzz(bug, "--stories", 300, "--max-findings", 1, "--attempts", 1, *flags, expect=1).findings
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
