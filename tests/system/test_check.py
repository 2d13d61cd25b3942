"""`ordeal check` tells a plan's author what is wrong with it."""

from services.lab import op

COUNTER = """
    def bump():
        append(FILE, ".")
        return count()
    def count(): return len(read(FILE))
    def wipe(): write(FILE, "")
    def forget_to_wipe(): pass
    FILE = "count"
"""
SHORT = {"length": 6}


def check(lab, expect):
    return lab.run("check", lab.plan_file, "--json", expect=expect).json


def test_a_sound_plan_passes_with_its_cost(lab):
    keys = {"faults": {"crash": {"kind": "crash"}}, "state": {"n": {"send": "count"}}, "story": SHORT}
    lab.plan(COUNTER, "bump count", service={"wipe": {"send": "wipe"}}, **keys)
    result = check(lab, 0)
    assert (result["coverage"]["idle"], result["noise"], result["doubts"], result["notes"]) == ([], [], [], [])
    assert set(result["cost"]) == {"start_seconds", "story_seconds"}
    assert not (lab.folder / ".ordeal").exists()


def test_a_pass_says_that_it_is_no_verdict_on_new(lab):
    lab.plan("def get(): return new", "get", story=SHORT)
    text = lab.run("check", lab.plan_file, expect=0).stdout
    assert "old and new differ" in text
    assert "no_divergence_observed: the plan alone was checked" in text


def test_idle_operations_idle_faults_and_noise_are_named(lab):
    # The pause keeps the search from spinning while it waits for `refuse` to succeed.
    script = """
        def now(): return {"at": time.time()}
        def refuse(): raise ValueError("log in first")
        def wipe(): time.sleep(0.03)
    """
    lab.plan(
        script,
        {"now": {}, "refuse": {}},
        service={"wipe": {"send": "wipe"}},
        links={"dep": {"stub": {"*": {}}}},
        faults={"unused": {"kind": "reset", "link": "dep", "weight": 100}},
    )
    text = " ".join(lab.run("check", lab.plan_file, expect=0).stdout.split())
    assert "the operation refuse never succeeded" in text
    assert "log in first" in text
    assert "the fault unused never touched anything" in text
    assert '"at": ".outcome.value.at"' in text
    assert "cost:" in text
    assert "leaks" not in text


def test_a_difference_between_the_sides_is_left_to_fuzz(lab):
    lab.plan("def get(): return new", "get", story=SHORT)
    assert "old and new differ" in check(lab, 0)["notes"][0]


def test_state_that_leaks_between_fresh_runs_is_reported(lab):
    script = COUNTER + "    FILE = outside(f'count{new}')"
    lab.plan(script, {"bump": {"view": "true"}}, state={"any": {"send": "count", "view": ".value > 0"}}, story=SHORT)
    assert "state leaks between fresh runs" in check(lab, 3)["doubts"][0]


def test_a_leak_between_fresh_runs_is_reported_without_a_state_probe(lab):
    lab.plan(COUNTER + "    FILE = outside(f'count{new}')", "bump", story=SHORT)
    assert "state leaks between fresh runs" in " ".join(check(lab, 3)["doubts"])


def test_state_that_leaks_past_wipe_is_reported(lab):
    lab.plan(COUNTER, "bump", service={"wipe": {"send": "forget_to_wipe"}}, story=SHORT)
    assert "state leaks past `wipe`" in check(lab, 3)["doubts"][0]


def test_a_wipe_that_fails_is_reported(lab):
    lab.plan(COUNTER, "bump", service={"wipe": {"send": "no_such_method"}}, story=SHORT, setup=[op("bump")])
    assert "`wipe` does not succeed" in check(lab, 3)["doubts"][0]


def test_probes_that_only_new_has_are_counted_and_cast_no_doubt_on_old(lab):
    state = {"both": {"send": "count"}, "works": {"new": {"send": "count"}}, "broken": {"new": {"send": "missing"}}}
    lab.plan(COUNTER, "bump", service={"wipe": {"send": "wipe"}}, state=state, story=SHORT, vars={"unused": 1})
    text = " ".join(lab.run("check", lab.plan_file, "--set", "unused=2", expect=0).stdout.split())
    assert "2 of 3 probes worked" in text
    assert "the probe state.broken never answered" in text


def test_a_misspelt_path_or_view_that_hides_everything_is_noted(lab):
    state = {"right": {"file": "count"}, "file": {"file": "cuont"}, "view": {"send": "count", "view": ".vaule"}}
    lab.plan(COUNTER, {"bump": {"view": ".vaule"}}, service={"wipe": {"run": "rm -f count"}}, state=state, story=SHORT)
    blind = [note.partition(" gave nothing to compare")[0] for note in check(lab, 0)["notes"]]
    assert blind == ["the operation bump", "the probe state.file", "the probe state.view"]
