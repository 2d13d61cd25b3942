"""`ordeal record` turns stories into fixtures, and `replay --side` holds one side to them."""

import time

import pytest
from harness import read_json, write_json
from services.lab import clear, failure, fault, op, value

SCRIPT = """
append(outside("started"), sys.argv[2] + " ")
def put(text):
    append("notes", text + "\\n")
    return env["MODE"] + "!" * (new and env["MODE"] == "loud")
def get(): return read("notes")
def stamp(): return {"at": time.time(), "n": 1}
"""
OPERATIONS = {"put": {"args": {"text": {"type": "string"}}}, "get": {}, "stamp": {}}


@pytest.fixture(autouse=True)
def plan(lab):
    keys = {"state": {"notes": {"send": "get"}}, "effects": {"log": {"tail": "notes"}}, "vars": {"mode": "plain"}}
    service = {"env": {"MODE": "{{var.mode}}"}, "ready": {"send": "get"}}
    return lab.plan(SCRIPT, OPERATIONS, service=service, faults={"crash": {"kind": "crash"}}, **keys)


def started(lab):
    """The sides that have started since the last call."""
    roles = set((lab.folder / "started").read_text().split())
    (lab.folder / "started").unlink()
    return roles


def test_all_that_old_shows_is_stored_and_new_is_not_started(lab):
    story = lab.story(op("put", value("wrong"), text="a"), fault("crash"), op("get"), clear(), op("stamp"))
    assert lab.run("record", story, "--json", expect=0).json["replayed"][0]["remark"] == "recorded"
    assert started(lab) == {"old"}
    put, _, down, _, stamp = (event["expect"] for event in read_json(story)["events"])
    assert put == {"outcome": value("plain"), "state": {"notes": value("a\n")}, "effects": {"events": [], "log": ["a"]}}
    assert down["outcome"] == failure("down")
    assert stamp["outcome"] == value({"at": pytest.approx(time.time(), abs=3600), "n": 1})
    assert [rule["varies"]["as"] for rule in read_json(story)["compare"]] == ["time"]
    for side in ("old", "new"):
        lab.run("replay", story, "--side", side, "--attempts", 1, expect=0)
        assert started(lab) == {side}


def test_set_and_plan_are_stored_and_a_miss_names_its_side(lab, plan):
    story = write_json(lab.folder / "fixtures" / "a.json", {"events": [op("put", text="a")]})
    lab.run("record", story.parent, "--plan", plan, "--set", "mode=loud", expect=0)
    assert (read_json(story)["plan"], read_json(story)["vars"]) == ("../plan.json", {"mode": "loud"})
    for flags, side in (([], "new"), (["--side", "new"], "new"), (["--set", "mode=other"], "both")):
        [finding] = lab.run("replay", story, "--attempts", 1, "--json", *flags, expect=1).findings
        assert (finding["side"], finding["expected"]) == (side, "loud")


def test_a_story_is_left_alone_if_old_does_not_start(lab):
    lab.plan("sys.exit(1)", "get")
    story = lab.story(op("get", value("kept")))
    before = story.read_bytes()
    lab.run("record", story, expect=3)
    assert story.read_bytes() == before


def test_a_story_with_comments_is_kept_beside_its_fixture(lab):
    story, text = lab.folder / "story.json", '// Mine.\n{"plan": "plan.json", "events": [{"op": "get"}]}'
    story.write_text(text)
    lab.run("record", story, expect=0)
    assert (lab.folder / "story.json.bak").read_text() == text


def test_one_side_alone_needs_something_to_be_held_to(lab):
    assert "has no `expect`" in lab.run("replay", lab.story(op("get")), "--side", "new", expect=2).stderr


def test_a_fixture_of_an_upgrade_holds_new_alone(lab):
    lab.plan(SCRIPT, OPERATIONS, service={"env": {"MODE": "plain"}}, faults={"upgrade": {"kind": "upgrade"}})
    story = lab.story(op("put", text="a"), fault("upgrade"), clear(), op("get"))
    lab.run("record", story, expect=0)
    assert started(lab) == {"old"}
    lab.run("replay", story, "--side", "new", "--attempts", 1, expect=0)
    assert started(lab) == {"old", "new"}


@pytest.mark.parametrize("expect", [{"state": {"nots": "a"}}, {"outcome": {"vaule": ""}}, {"effects": {"lgo": []}}])
def test_a_misspelt_expectation_is_missed_and_not_passed_over(lab, expect):
    assert lab.diverges(op("get") | {"expect": expect}, flags=["--side", "new"])["side"] == "new"


def test_a_fixture_holds_one_side_to_olds_envelopes(lab):
    script = """
        def login():
            size, lasts = (int(env["SIZE"]), int(env["LASTS"])) if new else (24, 60)
            return {"token": token()[:size], "until": time.time() + lasts}
    """
    lab.plan(
        script,
        "login",
        service={"env": {"SIZE": "{{var.size}}", "LASTS": "{{var.lasts}}"}},
        vars={"size": 24, "lasts": 60},
    )
    story = lab.story(op("login"), op("login"))
    lab.run("record", story, expect=0)
    lab.run("replay", story, "--side", "new", expect=0)
    for setting in ("size=12", "lasts=86400"):
        lab.run("replay", story, "--side", "new", "--set", setting, expect=1)
