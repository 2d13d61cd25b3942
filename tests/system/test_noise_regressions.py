"""Learning what is noise never hides a real difference beside it."""

import pytest
from harness import event_names, read_json
from services.lab import op, where


def rules(result):
    return [noise["rule"] for noise in result["noise"] if noise["rule"]]


def test_a_regression_beside_a_timestamp_is_caught_and_its_story_holds_the_rule(lab):
    script = """
        calls = []
        def get():
            calls.append(1)
            return {"at": time.time(), "total": 4 if new and len(calls) == 2 else 3}
    """
    lab.plan(script, "get")
    finding = lab.finds()
    assert (where(finding), finding["length"]) == ((".outcome.value.total", 3, 4), 2)
    assert [rule["at"] for rule in read_json(finding["story"])["compare"]] == [".outcome.value.at"]


def test_a_regression_in_the_same_text_as_a_timestamp_is_caught(lab):
    script = """
        def get():
            return time.strftime("%Y-%m-%dT%H:%M:%S.") + f"{time.time_ns() % 10**9:09}Z charged {11 if new else 10}"
    """
    lab.plan(script, "get")
    finding = lab.diverges(op("get"))
    assert (finding["old"][-10:], finding["new"][-10:]) == ("charged 10", "charged 11")


SHUFFLED = """
    def shuffled(items): return sorted(items, key=lambda item: token())
    def get(): return shuffled({"n": n, "price": 5} for n in range(12))
"""


def test_a_regression_inside_an_unordered_list_is_caught(lab):
    lab.plan(SHUFFLED.replace('"price": 5', '"price": 6 if new and n == 7 else 5'), "get")
    finding = lab.finds()
    assert (finding["old"], finding["new"], finding["flaky"]) == (5, 6, False)
    assert finding["path"].endswith(".price")


def test_an_order_that_old_keeps_is_not_noise(lab):
    lab.plan(SHUFFLED.replace("return shuffled(", "return (shuffled if new else list)("), "get")
    result = lab.replay(op("get"), expect=1)
    assert rules(result) == []


@pytest.mark.parametrize("make_id", ["token()", "str(__import__('uuid').UUID(token() + '0' * 8, version=4))"])
def test_a_swapped_id_is_caught_though_ids_are_random(lab, make_id):
    script = f"""
        ids = []
        def create():
            ids.append({make_id})
            return {{"id": ids[-1]}}
        def oldest(): return {{"id": ids[-1 if new else 0]}} if ids else None
        def wipe(): ids.clear()
    """
    lab.plan(script, "create oldest", service={"wipe": {"send": "wipe"}})
    finding = lab.finds(length=8)
    assert event_names(finding) == ["create", "create", "oldest"]
    assert finding["path"] == ".outcome.value.id"


@pytest.mark.parametrize("broken", ["{}", "{'at': None}", "{'at': str(time.time())}"])
def test_a_noisy_value_must_still_be_there_and_of_its_type(lab, broken):
    script = f"""
        calls = []
        def get():
            calls.append(1)
            return {broken} if new and len(calls) == 2 else {{"at": time.time()}}
    """
    lab.plan(script, "get")
    finding = lab.diverges(op("get"), op("get"))
    assert (finding["step"], finding["path"]) == (2, ".outcome.value.at")
