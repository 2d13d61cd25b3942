"""The plans for examples/classes, which compare classes through the adapters."""

import pytest
from harness import BUILD, PLANS, event_names, ordeal, write_json

SETTINGS = {"classes": [], "classes-javascript": [], "classes-cpp": ["--set", f"bin={BUILD.resolve()}/examples"]}


def fuzz(plan, out, *flags, expect):
    return ordeal(
        "fuzz", PLANS / f"{plan}.json", *SETTINGS[plan], "--seed", 1, "--out", out, "--json", *flags, expect=expect
    )


@pytest.mark.parametrize("plan", SETTINGS)
def test_faithful_rewrites_pass(plan, tmp_path):
    result = fuzz(plan, tmp_path, "--stories", 30, expect=0).json
    assert {result["contracts"][name] for name in ("interface", "outcome", "state")} == {"matched"}
    assert result["coverage"]["idle"] == []


@pytest.mark.parametrize(
    ("plan", "bug", "contract", "events"),
    [
        ("classes", "keeps_zero", "state", ["add", "take"]),
        ("classes-javascript", "stays_locked", "recovery", ["fault locked", "clear locked", "take"]),
        ("classes-cpp", "silent", "effects", ["add", "take"]),
    ],
)
def test_planted_breaks_are_caught(plan, bug, contract, events, tmp_path):
    (finding,) = fuzz(plan, tmp_path, "--set", f"bug={bug}", "--max-findings", 1, expect=1).findings
    assert finding["contract"] == contract
    assert event_names(finding) == events


def test_two_values_that_json_cannot_hold_do_not_match(tmp_path):
    (tmp_path / "bag.py").write_text("def contents():\n    return {1, 2}\n")
    service = {"driver": "stdio", "run": ["python3", "{{adapters}}/ordeal_adapter.py", "bag.py"]}
    plan = write_json(tmp_path / "plan.json", {"service": service, "operations": {"contents": {}}})
    run = ordeal("fuzz", plan, "--seed", 1, "--stories", 2, "--out", tmp_path / "out", expect=3)
    assert "JSON cannot hold contents()" in " ".join(run.stdout.split())
