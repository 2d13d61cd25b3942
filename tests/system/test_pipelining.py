"""The search sends several RESP commands at once, but only where that cannot change what it reports."""

import sys

import pytest
from harness import SERVICES


def write_plan(lab, old="none", new="none", add=None, **keys):
    def side(role, quirk):
        log = lab.folder / f"{role}.reads"
        log.write_text("")
        return {"run": [sys.executable, "-IS", str(SERVICES / "counter_resp.py"), "{{port}}", str(log), quirk]}

    lab.write_plan(
        service={"driver": "resp", "timeout": "60s", "wipe": {"send": ["RESET"]}},
        old=side("old", old),
        new=side("new", new),
        operations={"add": {"args": {"n": [1, 2, 3]}, "send": ["ADD", "{{arg.n}}"]} | (add or {})},
        **keys,
    )


def batches(lab):
    return [line.split(",") for line in (lab.folder / "old.reads").read_text().splitlines()]


def test_the_same_commands_are_sent_with_and_without_it(lab):
    write_plan(lab)
    lab.fuzz("--without", "feedback", expect=0, length=40)
    together = batches(lab)
    write_plan(lab)
    lab.fuzz("--without", "feedback", "--without", "pipelining", expect=0, length=40)
    assert max(map(len, together)) == 16
    assert batches(lab) == [[command] for batch in together for command in batch]


@pytest.mark.parametrize(
    "keys",
    [
        {"state": {"total": {"send": ["GET"]}}},
        {"links": {"mail": {"stub": {"*": {}}}}},
        {"add": {"when": ".outcome.value != -5"}},
        {"add": {"yields": {"total": ".outcome.value"}}},
        {"add": {"await": {"send": ["GET"]}}},
        {"add": {"connection": "other"}},
    ],
    ids=str,
)
def test_nothing_is_sent_ahead_of_a_reply_that_matters(lab, keys):
    write_plan(lab, **keys)
    assert lab.fuzz(expect=0, length=10)["events"] == 30
    assert max(map(len, batches(lab))) == 1


@pytest.mark.parametrize(("old", "new"), [("none", "confused"), ("none", "hangs_up"), ("hangs_up", "hangs_up")])
def test_a_server_that_cannot_take_it_is_spared_after_one_try(lab, old, new):
    write_plan(lab, old, new)
    result = lab.fuzz(expect=0, stories=5, length=10)
    assert (result["stories"], result["unconfirmed"], result["noise"]) == (5, [], [])
    uses = result["coverage"]["operations"]["add"]
    assert uses["worked"] == uses["tried"] > 40
    assert sum(len(batch) > 1 for batch in batches(lab)) == 1


def test_a_difference_inside_a_batch_is_found_at_its_own_event(lab):
    write_plan(lab, new="overflow")
    finding = lab.finds("--no-shrink", length=40)
    assert 30 < finding["old"] <= 33
    assert (finding["new"], finding["step"], finding["reproduced"]) == (-1, finding["length"], 2)
    assert max(map(len, batches(lab))) == 16
