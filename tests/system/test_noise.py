"""What old does not repeat is never a finding: a rule is learned for it, or the story is given up."""

import pytest
from harness import event_names
from services.lab import op


def rules(result):
    return [noise["rule"] for noise in result["noise"] if noise["rule"]]


def given_up(result):
    return sum(noise["given_up"] for noise in result["noise"])


def test_the_narrowest_rules_are_learned_and_can_be_pasted_into_the_plan(lab):
    script = """
        def get():
            return {"at": time.time(), "token": token(), "text": f"made at {time.time_ns()}", "total": 3}
        def other(): return {"at": 1}
    """
    lab.plan(script, "get other")
    result = lab.fuzz(expect=0, stories=6)
    assert {rule["at"] for rule in rules(result)} == {f".outcome.value.{key}" for key in ("at", "token", "text")}
    assert all(rule["in"] == ["get"] for rule in rules(result))
    assert (given_up(result), result["unconfirmed"]) == (0, [])

    lab.plan(script, "get other", compare=rules(result))
    lab.passes(op("get"), op("other"), op("get"))


def test_a_clock_that_ticks_once_a_second_is_noise(lab):
    # New's is set ahead, so the sides always differ, while two runs of old in one second do not.
    lab.plan("def get(): return {'at': int(time.time()) + new}", "get")
    assert [rule["at"] for rule in rules(lab.replay(op("get"), expect=0))] == [".outcome.value.at"]


SHUFFLED = """
    def shuffled(items): return sorted(items, key=lambda item: token())
    def get(): return shuffled({"n": n, "price": 5} for n in range(12))
"""


def test_an_order_that_old_does_not_keep_is_learned(lab):
    lab.plan(SHUFFLED, "get")
    assert rules(lab.fuzz(expect=0)) == [{"at": ".outcome.value", "in": ["get"], "unordered": True}]


# Old fails on every other call, counted over all its runs. New never does.
UNSTEADY = """
    def toss():
        if not new and turn("tosses") % 2: raise ValueError("tails")
    def steady(): return new
"""


def test_an_error_that_comes_and_goes_is_not_learned_away_and_the_story_is_given_up(lab):
    lab.plan(UNSTEADY, "toss steady")
    result = lab.replay(op("toss"), expect=3)
    assert (rules(result), given_up(result), result["findings"]) == ([], 1, [])
    assert "given up" in result["replayed"][0]["remark"]


def test_a_run_that_gives_most_stories_up_is_inconclusive(lab):
    script = """
        fails_at = 1 + turn("starts") % 3 if not new else 0
        calls = []
        def toss():
            calls.append(1)
            if len(calls) == fails_at: raise ValueError("tails")
    """
    lab.plan(script, "toss")
    result = lab.fuzz(expect=3, length=12)
    assert (rules(result), result["findings"]) == ([], [])
    assert any("given up as noise" in doubt for doubt in result["doubts"])


def test_stories_that_are_given_up_do_not_hide_a_regression_elsewhere(lab):
    lab.plan(UNSTEADY, "toss steady")
    assert event_names(lab.finds()) == ["steady"]


def test_a_value_that_differs_only_now_and_then_is_not_learned_away(lab):
    lab.plan("def get(): return 6 if not new and turn('calls') % 3 == 1 else 5", "get")
    result = lab.replay(op("get"), expect=3)
    assert (rules(result), given_up(result)) == ([], 1)


@pytest.mark.parametrize(
    "own", ["os.getpid()", "int(env['PORT'])", "os.path.basename(os.getcwd())", "env['LINK'].replace(':', '%3A')"]
)
def test_what_is_a_sides_own_in_a_spelling_that_is_not_masked_is_no_finding(lab, own):
    service = {"env": {"PORT": "{{port}}", "LINK": "{{link.dep}}"}, "wipe": {"send": "get"}}
    lab.plan(f"def get(): return {own}", "get", service=service, links={"dep": {"stub": {"*": {}}}})
    assert [rule["at"] for rule in rules(lab.fuzz(expect=0))] == [".outcome.value"]
