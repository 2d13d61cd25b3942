"""What a finding holds, and what is saved with it."""

import pytest
from harness import read_json
from services.lab import clear, fault, op, value, where

# New's total is wrong once it holds an amount of 10 or more.
LEDGER = """
    amounts = []
    def add(n): amounts.append(n)
    def total(): return sum(amounts) + (new and env["BUG"] == "on" and max(amounts, default=0) >= 10)
    def idle(): pass
    def wipe(): amounts.clear()
"""
OPERATIONS = {"add": {"args": {"n": {"type": "integer", "minimum": 0, "maximum": 1000}}}, "total": {}, "idle": {}}


def ledger(lab, script=LEDGER, **keys):
    service = {"env": {"BUG": "{{var.bug}}"}, "wipe": {"send": "wipe"}}
    lab.plan(script, OPERATIONS, service=service, **({"vars": {"bug": "on"}} | keys))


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
