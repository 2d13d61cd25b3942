"""What one run stored is judged again by the next, and a run that was cut short is no pass."""

import signal

from harness import ordeal, read_json, wait_until
from nightly import Watched
from services.lab import op

# Whether old is moody or has a clock, and whether new is wrong, is up to the night.
SHOP = """
    def feed():
        if env.get("MOODY"): raise type(f"Busy{token()}", (Exception,), {})
        return "news"
    def pay(): return {"at": time.time_ns() if env.get("CLOCK") else 100 - new * int(env.get("OFF", 0)),
                       "paid": not (new and env.get("BUG"))}
"""


def test_an_output_folder_is_found_again_however_it_is_spelled(lab):
    lab.plan(SHOP, "pay")
    words = ("fuzz", "plan.json", "--stories", 1, "--attempts", 1, "--json", "--out")
    lab.run(*words, "./out", expect=1, env={"BUG": "1"})
    for folder in ("./out", "out/", "out/../out"):
        [finding] = lab.run(*words, folder, expect=1, env={"BUG": "1"}).findings
        assert finding["history"] == "still there"


def test_a_rule_that_a_stored_story_holds_does_not_weaken_the_next_search(lab):
    lab.plan(SHOP, "pay")
    finding = lab.finds(env={"CLOCK": "1", "BUG": "1"})
    assert read_json(finding["story"])["compare"]
    assert len(lab.fuzz(expect=0)["fixed"]) == 1
    assert lab.finds(env={"OFF": "100"})["path"] == ".outcome.value.at"


def test_a_story_that_is_given_up_is_no_pass(lab):
    lab.plan(SHOP, "feed pay")
    result = lab.replay(op("feed"), op("pay"), expect=3, env={"MOODY": "1", "BUG": "1"})
    assert result["replayed"][0]["inconclusive"]
    assert result["contracts"]["outcome"] != "matched"


def test_an_earlier_finding_that_cannot_be_read_is_no_pass(lab):
    lab.plan(SHOP, "pay")
    story = lab.finds(env={"BUG": "1"})["story"]
    lab.plan(SHOP, "feed")
    result = lab.fuzz(expect=3)
    assert (result["fixed"], story in result["doubts"][0]) == ([], True)


def test_a_shard_that_was_stopped_makes_the_report_inconclusive(lab):
    lab.plan("def get(): return turn('calls') and 1", "get")
    shard = ("fuzz", lab.plan_file, "--seed", 1, "--length", 2, "--jobs", 1, "--shard")
    ordeal(*shard, "0/2", "--stories", 4, "--out", lab.out / "0", expect=0)
    calls = lab.folder / "calls"
    calls.write_text("")
    with Watched(lab.folder, *shard, "1/2", "--time", "1h", "--out", lab.out / "1") as run:
        wait_until(lambda: calls.stat().st_size > 20)
        run.signal(signal.SIGTERM)
        run.finish(expect=3)
    assert "stopped" in " ".join(ordeal("report", lab.out, "--json", expect=3).json["doubts"])


ABOUT = """
    def about():
        if env.get("MUTE") == env["WORLD"]: raise LookupError("no such page")
        if env.get("SLOW"): forever()
        return {"version": 1 + (new and env.get("BUG") == env["WORLD"])}
    def get(): return 1
"""


def about_plan(lab):
    service = {"env": {"WORLD": "{{var.world}}"}}
    lab.plan(ABOUT, "get", service=service, interface={"send": "about"}, worlds={"world": ["a", "b"]})


def test_replay_compares_the_interface_in_each_world_whatever_came_before(lab):
    about_plan(lab)
    fixed = {"step": 1, "path": ".outcome.value", "signature": "get .outcome.value number / number"}
    stories = [
        lab.story(op("get"), name="0.json", vars={"world": "b"}, mismatch=fixed),
        lab.story(op("get"), name="1.json", vars={"world": "a"}),
        lab.story(op("get"), name="2.json", vars={"world": "b"}),
    ]
    words = ("replay", *stories, "--attempts", 1, "--jobs", 1, "--json")
    assert lab.run(*words, expect=0).json["contracts"]["interface"] == "matched"
    assert lab.run(*words, expect=1, env={"BUG": "b"}).findings[0]["contract"] == "interface"


def test_an_interface_that_was_not_read_is_no_pass(lab):
    about_plan(lab)
    lab.fuzz(expect=0)
    assert "never succeeded" in lab.fuzz(expect=3, env={"MUTE": "b"})["doubts"][0]
    result = lab.fuzz("--time", "1s", expect=3, jobs=3, stories=1000, env={"SLOW": "1"})
    assert "the run ended before the interface had been read" in result["doubts"]


def test_a_finding_whose_probe_no_longer_answers_is_not_gone(lab):
    about_plan(lab)
    story = lab.finds(env={"BUG": "a"})["story"]
    lab.run("replay", story, "--attempts", 1, expect=0)
    lab.run("replay", story, "--attempts", 1, expect=3, env={"MUTE": "a"})
    assert lab.fuzz(expect=3, env={"MUTE": "a"})["fixed"] == []


def test_what_one_try_of_a_shard_could_not_judge_is_not_forgotten(lab):
    lab.plan(SHOP, "feed")
    lab.fuzz("--shard", "0/1", expect=3, stories=1, env={"MOODY": "1"})
    first = lab.out.rename(lab.folder / "first")
    lab.fuzz("--shard", "0/1", expect=0, stories=5)
    assert ordeal("report", first, lab.out, "--json", expect=3).json["not_judged"]
