"""Rules as a plan spells them: each excuses what it names, and the difference beside it is still found."""

import pytest
from services.lab import op

SCRIPT = "def get(old, other): return other if new else old"
GET = {"get": {"args": {"old": [1], "other": [1]}}}


@pytest.mark.parametrize(
    ("rule", "old", "excused", "caught"),
    [
        (
            {"at": ".outcome.value.items[].id", "ignore": True},
            {"items": [{"id": 1}]},
            {"items": [{"id": 2}]},
            {"items": [{}]},
        ),
        ({"at": '.outcome.value["x-id"]', "ignore": "presence"}, {"x-id": 1, "n": 1}, {"n": 1}, {"n": 2}),
        ({"at": ".outcome.value.*.n", "tolerance": {"abs": 1}}, {"a": {"n": 1}}, {"a": {"n": 2}}, {"a": {"n": 3}}),
        (
            {"at": "..text", "replace": [r"\d+ ms", "some"]},
            [{"text": "in 1 ms"}],
            [{"text": "in 22 ms"}],
            [{"text": "in 1 s"}],
        ),
        ({"at": ".outcome.value", "unordered": 2}, [1, 2, 3, 4], [3, 4, 1, 2], [2, 1, 3, 4]),
        ({"at": ".outcome.value[]", "alias": True}, [1, 2], [8, 9], [9, 8]),
        ({"at": ".outcome.value", "additive": True}, {"a": 1}, {"a": 1, "b": 2}, {"b": 2}),
        ({"at": ".outcome.value", "when": ".new.outcome.value > .outcome.value", "ignore": True}, 5, 6, 4),
    ],
)
def test_a_rule_excuses_only_what_it_names(lab, rule, old, excused, caught):
    lab.plan(SCRIPT, GET, compare=[rule])
    assert lab.diverges(op("get", old=old, other=excused), op("get", old=old, other=caught))["step"] == 2


@pytest.mark.parametrize(("at", "status"), [(".interface.value.version", 0), ("..version", 1)])
def test_the_interface_takes_a_rule_only_by_name(lab, at, status):
    script = "def about(): return {'version': new}\ndef get(): return 1"
    lab.plan(script, "get", interface={"send": "about"}, compare=[{"at": at, "ignore": True}])
    assert lab.replay(op("get"), expect=status)["contracts"]["interface"] == ("matched", "diverged")[status]


def test_a_rule_reaches_into_every_probe(lab):
    state = {name: {"send": "count", "view": ".value"} for name in "ab"}
    script = "def count(): return {'n': new, 'rest': 1}"
    lab.plan(script, {"count": {"view": "1"}}, state=state, compare=[{"at": ".state.*.n", "ignore": True}])
    assert lab.passes(op("count"))["contracts"]["state"] == "matched"
