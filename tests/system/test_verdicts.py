"""What a pass means: what was not checked is said so, and a run that saw too little is inconclusive."""

from pathlib import Path

import pytest
from services.lab import clear, fault, op

SCRIPT = """
    def get(): return 1
    def refuse(): raise ValueError("not today")
    def emit(): notify("done")
"""
CRASH = {"crash": {"kind": "crash"}}
BLIP = {"kind": "custom", "start": {"send": "get"}, "clear": {"send": "get"}}


def matched(result):
    assert set(result["contracts"].values()) <= {"matched", "not_checked"}
    return {name for name, verdict in result["contracts"].items() if verdict == "matched"}


def test_a_contract_without_a_probe_is_not_checked(lab):
    lab.plan(SCRIPT, "get")
    result = lab.fuzz(expect=0)
    assert (result["status"], matched(result)) == ("no_divergence_observed", {"outcome"})


def test_all_five_contracts_can_be_matched(lab):
    lab.plan(SCRIPT, "emit", faults=CRASH, interface={"send": "get"}, state={"n": {"send": "get"}})
    assert len(matched(lab.passes(fault("crash"), clear(), op("emit")))) == 5


@pytest.mark.parametrize(
    ("events", "checked"),
    [
        ([op("get"), fault("crash"), op("get")], False),
        ([op("get"), fault("crash"), clear()], False),
        ([clear("crash"), op("get")], False),
        ([fault("crash"), clear(), op("get")], True),
    ],
)
def test_recovery_is_checked_once_an_operation_has_followed_a_clear(lab, events, checked):
    lab.plan(SCRIPT, "get", faults=CRASH)
    assert ("recovery" in matched(lab.passes(*events))) == checked


def test_no_faults_leaves_recovery_unchecked(lab):
    lab.plan(SCRIPT, "get", service={"wipe": {"send": "get"}}, faults={"blip": BLIP})
    assert "recovery" in matched(lab.fuzz(expect=0, stories=30, length=30))
    result = lab.fuzz("--no-faults", expect=0, stories=30, length=30)
    assert (matched(result), result["coverage"]["idle"]) == ({"outcome"}, [])


def test_operations_that_never_succeed_and_faults_that_touch_nothing_are_idle(lab):
    faults = {
        "unused": {"kind": "reset", "link": "dep"},
        "unused_refusal": {"kind": "refuse", "link": "dep"},
        "no_file": {"kind": "damage", "file": "*.db", "how": "delete"},
    }
    lab.plan(SCRIPT, "get refuse", service={"wipe": {"send": "get"}}, links={"dep": {"stub": {"*": {}}}}, faults=faults)
    coverage = lab.fuzz(expect=0, stories=60, length=40)["coverage"]
    assert all(use["tried"] > 0 for use in coverage["faults"].values())
    assert set(coverage["idle"]) == {"refuse", *faults}


def test_what_was_never_tried_is_called_so(lab):
    lab.plan(SCRIPT, {"get": {}, "emit": {"when": "false"}, "refuse": {}})
    done = lab.run("fuzz", lab.plan_file, "--stories", 5, "--length", 3, "--seed", 1, expect=0)
    assert "never tried: emit\n" in done.stdout
    assert "never succeeded: refuse\n" in done.stdout


def test_every_fault_is_tried_in_the_first_stories(lab):
    faults = CRASH | {"pause": {"kind": "pause", "weight": 0.01}, "upgrade": {"kind": "upgrade", "weight": 0.01}}
    lab.plan(SCRIPT, "get", faults=faults)
    assert lab.fuzz(expect=0, stories=1, length=10)["coverage"]["faults"]["upgrade"]["tried"] == 1
    assert lab.fuzz("--require-all", expect=0, stories=3, length=10)["coverage"]["idle"] == []


@pytest.mark.parametrize(
    "keys",
    [
        {"operations": "get refuse"},
        {"operations": "get", "links": {"dep": {"stub": {}}}, "faults": {"cut": {"kind": "reset", "link": "dep"}}},
    ],
)
def test_require_all_fails_a_run_in_which_something_was_idle(lab, keys):
    lab.plan(SCRIPT, **keys)
    lab.fuzz(expect=0)
    assert lab.fuzz("--require-all", expect=4)["status"] == "no_divergence_observed"
    lab.run("report", lab.out, expect=4)


LOCKED_OUT = """
    def health(): return "up"
    def read(): raise PermissionError("log in first")
    def write():
        if not (new and env.get("OPEN")): raise PermissionError("log in first")
"""


def test_a_run_in_which_most_operations_never_succeed_is_inconclusive(lab):
    lab.plan(LOCKED_OUT, "health read write")
    [doubt] = lab.fuzz(expect=3, stories=15, length=20)["doubts"]
    assert "2 of the 3 operations" in doubt
    assert "log in first" in doubt


def test_an_operation_that_is_meant_to_be_refused_is_no_doubt_and_is_still_compared(lab):
    lab.plan(LOCKED_OUT, {"health": {}, "read": {"refused": True}, "write": {"refused": True}})
    assert lab.fuzz("--require-all", expect=0, stories=15, length=20)["coverage"]["idle"] == []
    assert lab.finds(env={"OPEN": "1"})["event"] == {"op": "write"}


def test_a_probe_that_is_always_null_matches_nothing(lab):
    script = "def get(): return 1\ndef total(): return 1 + new"
    lab.plan(script, "get", state={"n": {"send": "total", "view": ".valeu"}})
    result = lab.fuzz(expect=3)
    assert "state" not in matched(result)
    assert "gave null every time" in result["doubts"][0]


def test_a_recovery_finding_counts_against_the_part_that_it_lies_in(lab):
    script = "again = bool(read('seen'))\nwrite('seen', 'x')\ndef get(): return new and again"
    lab.plan(script, "get", faults=CRASH)
    contracts = lab.replay(op("get"), fault("crash"), clear(), op("get"), expect=1)["contracts"]
    assert (contracts["recovery"], contracts["outcome"]) == ("diverged", "diverged")


@pytest.mark.parametrize("driver", ["http", "stdio"])
def test_a_side_that_never_starts_in_one_world_is_a_finding(lab, driver):
    script = "if new and env['LOCALE'] == env.get('BAD'): sys.exit('no such locale')\ndef get(*request): return 1"
    operations = {"get": {"send": "GET /get" if driver == "http" else "get"}}
    worlds = {"locale": ["tr", "en", "de"]}
    lab.plan(script, operations, driver, service={"env": {"LOCALE": "{{var.locale}}"}}, worlds=worlds)
    lab.fuzz(expect=0)
    finding = lab.finds(env={"BAD": "tr"})
    assert (finding["vars"], finding["new"]) == ({"locale": "tr"}, "start")
    lab.run("replay", finding["story"], "--attempts", 1, expect=1, env={"BAD": "tr"})
    lab.run("replay", finding["story"], "--attempts", 1, expect=0)


def test_worlds_that_no_story_reached_are_counted(lab):
    lab.plan(SCRIPT, "get", worlds={"n": [1, 2, 3, 4]})
    assert "never tried: 1 of the 4 worlds" in lab.fuzz(expect=0, stories=3)["notes"][0]
    assert lab.fuzz(expect=0, stories=4)["notes"] == []


def test_check_says_when_it_had_to_compare_old_with_new(lab):
    script = "def get(request): return 1\ndef wipe(request): pass"
    sides = {role: {"address": lab.server("http", role, script)} for role in ("old", "new")}
    service = {"driver": "http", "wipe": {"send": "POST /wipe"}}
    lab.write_plan(service=service, operations={"get": {"send": "GET /get"}}, **sides)
    said = " ".join(lab.run("check", lab.plan_file, expect=0).stdout.split())
    assert "compared with new" in said
    assert "the plan alone" not in said


def test_the_flag_of_a_shortcut_that_is_gone_is_still_taken(lab):
    lab.plan(SCRIPT, "get")
    assert lab.fuzz("--without", "pipelining", expect=0)["stories"] == 3


def test_an_unmet_goal_is_exit_4_and_leaves_the_status_alone(lab):
    lab.plan(SCRIPT, "get", cover={"one": ".outcome.value == 1", "two": ".outcome.value == 2"})
    result = lab.fuzz(expect=4)
    assert (result["status"], result["coverage"]["missing"]) == ("no_divergence_observed", ["two"])


@pytest.mark.parametrize("driver", ["http", "stdio"])
def test_a_side_that_never_starts_is_inconclusive_and_explained(lab, driver):
    script = "if new:\n    print('no such setting', file=sys.stderr)\n    sys.exit(17)\ndef get(*request): return 1"
    lab.plan(script, {"get": {"send": "GET /get" if driver == "http" else "get"}}, driver)
    result = lab.fuzz(expect=3)
    assert (result["status"], result["findings"], matched(result)) == ("inconclusive", [], set())
    assert all(part in result["doubts"][0] for part in ("new did not start", "puppet.py", "17", "no such setting"))


@pytest.mark.parametrize("command", ["fuzz", "check", "replay", "shrink"])
@pytest.mark.parametrize(("driver", "send"), [("stdio", "get"), ("exec", {"args": []})])
def test_a_program_that_does_not_exist_is_inconclusive(lab, command, driver, send):
    lab.write_plan(service={"driver": driver, "run": ["./no-such-program"]}, operations={"get": {"send": send}})
    subject = lab.plan_file if command in ("fuzz", "check") else lab.story(op("get"))
    assert "no-such-program" in lab.run(command, subject, expect=3).stdout


def test_fuzzing_is_inconclusive_when_only_setup_succeeds_but_replaying_is_not(lab):
    lab.plan(SCRIPT, {"get": {"weight": 0}, "refuse": {}}, setup=[op("get")])
    [doubt] = lab.fuzz(expect=3)["doubts"]
    assert "no operation succeeded" in doubt
    assert "not today" in doubt
    lab.passes(op("refuse"))


@pytest.mark.parametrize(
    ("contract", "probe"),
    [("state", {"n": {"send": "refuse"}}), ("effects", {"n": {"run": "exit 1"}}), ("interface", {"send": "refuse"})],
)
def test_a_probe_that_never_succeeds_on_old_is_inconclusive(lab, contract, probe):
    lab.plan(SCRIPT, "get", **{contract: probe})
    result = lab.fuzz(expect=3)
    assert "never succeeded on old" in result["doubts"][0]
    assert contract not in matched(result)


def test_a_story_that_never_meets_until_is_inconclusive(lab):
    lab.plan(SCRIPT, "get", story={"until": ".outcome.value == 1"})
    assert lab.fuzz(expect=0)["events"] == 3
    lab.plan(SCRIPT, "get", story={"until": ".outcome.value == 2"})
    assert "story.until" in lab.fuzz(expect=3)["doubts"][0]


def test_a_mismatch_that_never_comes_again_is_saved_as_unconfirmed(lab):
    lab.plan("def get(): return new and turn('calls') == 1", "get")
    result = lab.fuzz(expect=0)
    [unconfirmed] = result["unconfirmed"]
    assert (result["findings"], unconfirmed["reproduced"]) == ([], 0)
    assert Path(unconfirmed["story"]).is_relative_to(lab.out / "unconfirmed")
    assert Path(unconfirmed["story"]).exists()


def test_one_signature_unconfirmed_in_three_stories_is_inconclusive(lab):
    # Only the first run of each story differs, which is the search's.
    lab.plan("def get(): return new and turn(env['SEED']) == 1", "get", service={"env": {"SEED": "{{seed}}"}})
    result = lab.fuzz(expect=3, stories=3, length=1, attempts=1)
    assert (result["findings"], [one["count"] for one in result["unconfirmed"]]) == ([], [3])


def test_self_runs_old_against_old(lab):
    lab.plan("def get(): return new", "get")
    assert matched(lab.fuzz("--self", expect=0)) == {"outcome"}


def test_a_mismatch_that_load_can_explain_is_confirmed_with_nothing_else_running(lab):
    # New is busy whenever another new is up. The first two wait for each other, so that it does happen.
    script = """
        import fcntl
        if new:
            lock = open(outside("lock"), "w")
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                lock = None
            turn("starts")
        def get():
            while new and len(read(outside("starts"))) < 2: time.sleep(0.005)
            return "busy" if new and lock is None else "fine"
    """
    lab.plan(script, "get", links={"dep": {"stub": {"*": {}}}})
    result = lab.run("replay", lab.story(op("get")), "--json", "--attempts", 2, "--jobs", 2, expect=0).json
    assert [one["new"] for one in result["unconfirmed"]] == ["busy"]


def test_past_its_time_a_run_confirms_a_slow_mismatch_with_fewer_attempts(lab):
    lab.plan("def get():\n    if new: time.sleep(1)\n    return new", "get")
    story = lab.story(op("get"))
    result = lab.run("shrink", story, "--json", "--time", "1ms", "--attempts", 100, "--jobs", 1, expect=0).json
    [finding] = result["findings"]
    assert 2 <= finding["reproduced"] == finding["attempted"] <= 5
