"""Fuzzing the order service finds each planted regression, and nothing in the correct rewrite."""

import pytest
from harness import BUILD, PLANS, event_names, ordeal

PLANTED = {
    "undocumented_cancel": ("interface", []),
    "cancel_twice": ("outcome", ["cancel_order", "cancel_order"]),
    "no_restock": ("state", ["pay_order", "cancel_order"]),
    "double_charge": ("effects", ["fault lost_reply", "pay_order"]),
    "unsaved_payment": ("recovery", ["pay_order", "fault crash", "clear crash"]),
    "stuck_timeout": ("recovery", ["fault timeout", "clear timeout", "read_order"]),
}


def fuzz(tmp_path, *flags, expect):
    where = ["--set", f"bin={BUILD / 'examples'}", "--out", tmp_path / "out"]
    return ordeal("fuzz", PLANS / "orders.json", "--json", "--seed", 1, *where, *flags, expect=expect)


def summary(finding):
    return finding["contract"], event_names(finding)


@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_regression_shrinks_to_its_minimal_story(tmp_path, bug):
    [finding] = fuzz(tmp_path, "--set", f"bug={bug}", "--stories", 500, "--max-findings", 1, expect=1).findings
    assert summary(finding) == PLANTED[bug]
    assert finding["reproduced"] == finding["attempted"] == 5


def test_one_run_finds_them_all(tmp_path):
    findings = fuzz(tmp_path, "--stories", 500, "--max-findings", len(PLANTED), expect=1).findings
    assert sorted(map(summary, findings)) == sorted(PLANTED.values())


def test_the_correct_rewrite_matches_on_every_contract(tmp_path):
    result = fuzz(tmp_path, "--set", "bug=none", "--stories", 60, expect=0).json
    assert set(result["contracts"].values()) == {"matched"}
    assert result["coverage"]["idle"] == []
