"""examples/flow: hand-written logic against the graph that replaces it."""

import random

from harness import PLANS, ROOT, event_names, ordeal, read_json
from stdio_client import NODE_ADAPTER, Client

PLAN = PLANS / "flow.json"
FLOW = ROOT / "examples" / "flow"
MOVEMENTS = ["bend", "twist", "reach", "arch", "sway"]


def fuzz(out, *flags, expect, plan=PLAN):
    return ordeal("fuzz", plan, "--seed", 7, "--out", out, *flags, expect=expect)


def edited_plan(folder, before, after):
    text = PLAN.read_text().replace("{{plan_dir}}", str(PLANS))
    assert before in text
    (folder / "flow.json").write_text(text.replace(before, after))
    return folder / "flow.json"


def test_the_port_matches_in_every_world_and_reaches_every_goal(tmp_path):
    run = fuzz(tmp_path, "--stories", 1000, expect=0)
    result = read_json(tmp_path / "result.json")
    assert result["stories"] == 1000
    assert result["contracts"]["state"] == "matched"
    assert len(result["coverage"]["hits"]) == 6
    for goal, hits in result["coverage"]["hits"].items():
        assert hits > 0
        assert any(goal in line and str(hits) in line for line in run.stdout.splitlines())


def test_a_goal_that_is_not_reached_is_named(tmp_path):
    plan = edited_plan(tmp_path, '"retryUnsure": [false, true]', '"retryUnsure": [false]')
    result = fuzz(tmp_path / "out", "--stories", 100, "--json", plan=plan, expect=4).json
    assert result["status"] == "no_divergence_observed"
    assert "still_unsure" in result["coverage"]["missing"]


def test_old_against_itself_is_held_to_its_own_goals_and_not_to_those_of_the_graph(tmp_path):
    result = fuzz(tmp_path / "all", "--self", "--stories", 300, "--json", expect=0).json
    assert any("still_unsure" in note for note in result["notes"])
    plan = edited_plan(tmp_path, '.state.waiting.type == \\"none\\""', '.state.waiting.type == \\"never\\""')
    result = fuzz(tmp_path / "one", "--self", "--stories", 300, "--json", plan=plan, expect=4).json
    assert result["coverage"]["missing"] == ["ends in none"]


def test_a_story_that_never_ends_fails(tmp_path):
    fuzz(tmp_path, "--stories", 4, "--length", 1, expect=3)


def test_the_late_break_is_caught_with_its_seed_world_and_trail(tmp_path):
    run = fuzz(tmp_path, "--set", "bug=late_break", "--max-findings", 1, expect=1)
    (finding,) = read_json(tmp_path / "result.json")["findings"]
    assert finding["contract"] == "state"
    assert event_names(finding).count("rated") == 3
    story = read_json(finding["story"])
    for word in (str(story["seed"]), "watchFirst", "retryUnsure", "tried", "rated"):
        assert word in run.stdout


def finish_by_hand(old, settings, answers):
    """The ending and the questions on the way, for a client who gives each movement its answer."""
    old.value("ordeal.reset")
    old.value("begin", [settings])
    asked = []
    while (waiting := old.value("waiting"))["type"] not in ("validate", "stop", "none"):
        asked.append(waiting["type"])
        answer = answers.get(waiting.get("movement"))
        event = {
            "watch": {"type": "watched"},
            "try": {"type": "hurt" if answer == "hurt" else "tried"},
            "rate": {"type": "rated", "rating": answer},
            "break": {"type": "rested"},
            "pick": {"type": "picked", "movement": min(waiting.get("among", [""]))},
        }
        old.value("append", [event[waiting["type"]]])
    return (waiting["type"], waiting.get("movement")), asked


def finish_by_graph(new, settings, answers):
    new.value("ordeal.reset")
    frame = new.value("start", [settings["seed"], settings])
    asked = []
    while frame["kind"] != "end":
        if frame["kind"] == "beat":
            frame = new.value("advance")
            continue
        answer = answers.get(frame.get("subject"))
        question, signal = {
            "video": ("watch", ["continue"]),
            "exercise": ("try", ["pain" if answer == "hurt" else "continue"]),
            "scale": ("rate", ["score", answer]),
            "rest": ("break", ["continue"]),
            "menu": ("pick", ["choose", min(frame.get("options", [""]))]),
        }[frame["ask"]]
        asked.append(question)
        frame = new.value("signal", signal)
    return (frame["end"], frame["winner"]), asked


def test_the_late_break_never_changes_the_final_state(tmp_path):
    dice = random.Random(1)
    detours = 0
    with (
        Client([*NODE_ADAPTER, "by-hand.mjs:Session"], tmp_path / "old.log", FLOW) as old,
        Client([*NODE_ADAPTER, "engine.mjs:Engine"], tmp_path / "new.log", FLOW, {"BUG": "late_break"}) as new,
    ):
        for seed in range(100):
            settings = {"seed": seed, "watchFirst": seed % 2 == 1, "retryUnsure": seed % 4 > 1}
            answers = {movement: dice.choice(["yes", "a_little", "no", "not_sure", "hurt"]) for movement in MOVEMENTS}
            old_end, old_questions = finish_by_hand(old, settings, answers)
            new_end, new_questions = finish_by_graph(new, settings, answers)
            assert old_end == new_end
            detours += old_questions != new_questions
    assert detours > 0
