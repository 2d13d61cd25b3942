"""What a finding holds, and what is saved with it."""

import shutil

import pytest
from harness import read_json
from services.lab import LEDGER, clear, fault, ledger, op, value, where


def test_a_finding_is_saved_with_all_that_it_takes_to_see_it_again(lab):
    ledger(lab, LEDGER + "    print('started as', sys.argv[2], file=sys.stderr, flush=True)", vars={"bug": "off"})
    finding = lab.finds("--set", "bug=on", length=10)
    assert where(finding) == (".outcome.value", 10, 11)
    assert [finding[key] for key in ("step", "length", "minimal", "attempted", "reproduced", "flaky")] == [
        2,
        2,
        True,
        2,
        2,
        False,
    ]

    folder = lab.out / "findings" / finding["id"]
    story = read_json(folder / "story.json")
    assert (story["events"], story["vars"]) == ([op("add", n=10), {"op": "total"}], {"bug": "on"})
    assert len(read_json(folder / "original.json")["events"]) == finding["original_length"]
    assert all(f"started as {role}" in (folder / f"{role}.log").read_text() for role in ("old", "new"))
    assert read_json(lab.out / "result.json")["findings"] == [finding]

    assert "attempted 2 / reproduced 2" in lab.run("replay", folder, "--attempts", 2, expect=1).stdout
    mended = lab.run("replay", folder / "story.json", "--attempts", 1, "--set", "bug=off", expect=0)
    assert "attempted 1 / reproduced 0" in mended.stdout


def test_a_missed_expectation_names_the_side(lab):
    lab.plan("def get(): return [1, 2] if new else [1]", "get")
    finding = lab.diverges(op("get", value([1])))
    assert (finding["side"], finding["expected"]) == ("new", [1])


@pytest.mark.parametrize(("dies", "afterwards"), [(True, {"failure": "exited"}), (False, value("well"))])
def test_a_finding_notes_what_the_next_clean_operations_did(lab, dies, afterwards):
    script = f"""
        def risky():
            if new and os.path.exists("on"): os._exit(1) if {dies} else 1 / 0
        def health(): return "well"
    """
    faults = {"strain": {"kind": "custom", "start": {"run": "touch on"}, "clear": {"run": "rm on"}}}
    lab.plan(script, "risky health", faults=faults)
    story = lab.story(op("health"), fault("strain"), op("risky"), clear())
    [finding] = lab.run("replay", story, "--json", "--attempts", 1, expect=1).findings
    assert finding["step"] == 3
    assert finding["afterwards"][0]["event"] == clear()
    [health] = [step for step in finding["afterwards"] if step["event"].get("op") == "health"]
    assert (health["old"]["outcome"], health["new"]["outcome"]) == (value("well"), afterwards)
    if dies:
        text = lab.run("replay", story, "--attempts", 1, expect=1).stdout
        assert "exited" in text.partition("note: what the next clean operations did")[2]


def test_the_result_has_one_shape_for_fuzz_replay_and_shrink_and_five_attempts_each(lab):
    ledger(lab, name="books")
    found = lab.run("fuzz", "plan.json", "--seed", 1, "--length", 10, "--max-findings", 1, "--json", expect=1).json
    story = found["findings"][0]["story"]
    assert story.startswith(".ordeal/books/findings/")
    again = [lab.run(command, story, "--json", expect=code).json for command, code in (("replay", 1), ("shrink", 0))]
    kinds = dict.fromkeys(("original_length", "length", "replays"), int) | {"story": str, "found_after": dict}
    facts = {"id": found["findings"][0]["id"], "contract": "outcome", "step": 2, "event": {"op": "total"}}
    facts |= {"path": ".outcome.value", "old": 10, "new": 11, "minimal": True}
    facts |= {"attempted": 5, "reproduced": 5, "flaky": False}
    for result in (found, *again):
        assert (result["ordeal"], result["status"], result["performance"]) == (1, "divergent", None)
        assert [type(result[key]) for key in ("seed", "stories", "events", "seconds")] == [int, int, int, float]
        assert list(result["contracts"]) == ["interface", "outcome", "state", "effects", "recovery"]
        assert [result[key] for key in ("unconfirmed", "accepted", "noise")] == [[], [], []]
        assert result["coverage"]["missing"] == [] and isinstance(result["coverage"]["idle"], list)
        [finding] = result["findings"]
        assert {key: finding[key] for key in facts} == facts
        assert {key: type(finding[key]) for key in kinds} == kinds
        assert list(finding["found_after"]) == ["seconds", "stories", "events"]


def test_findings_that_share_their_faults_and_path_are_one_group(lab):
    script = "def a(): return {'n': new}\ndef b(): return {'n': new}\ndef c(): return {'other': new}\ndef wipe(): pass"
    lab.plan(script, "a b c", service={"wipe": {"send": "wipe"}}, cover={"never": "false"})
    findings = lab.fuzz(expect=1, stories=20, attempts=1)["findings"]
    group = {finding["event"]["op"]: finding["group"] for finding in findings}
    assert len(findings) == 3 and group["a"] == group["b"] != group["c"]
    shutil.rmtree(lab.out)
    assert len(lab.fuzz("--max-findings", 2, expect=1, stories=20, attempts=1)["findings"]) == 2
