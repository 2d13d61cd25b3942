"""Virtual time and seeded entropy in unmodified programs. A wait of an hour that was not skipped would never end."""

import subprocess

import pytest
from harness import SERVICES, ordeal, read_json, write_json

SLEEPERS = SERVICES / "sleepers"
WAITS = {
    "c": "sleep absolute poll select epoll futex condition semaphore timerfd alarm receive child",
    "python": "sleep event asyncio",
    "node": "timer atomics",
    "java": "sleep latch",
}


@pytest.fixture(scope="module", params=WAITS)
def runtime(request, tmp_path_factory):
    built = tmp_path_factory.mktemp("built")
    if request.param == "c":
        subprocess.run(["cc", "-pthread", "-o", built / "sleeper", SLEEPERS / "sleeper.c"], check=True)
    if request.param == "java":
        subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-d", built, SLEEPERS / "Sleeper.java"], check=True)
    return request.param, {
        "c": [f"{built}/sleeper"],
        "python": ["python3", f"{SLEEPERS}/sleeper.py"],
        "node": ["node", f"{SLEEPERS}/sleeper.mjs"],
        "java": ["java", "-Xint", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp", str(built), "Sleeper"],
    }[request.param]


def story_for(folder, run, events, seed=1):
    plan = {
        "service": {
            "driver": "tcp",
            "run": run,
            "env": {"PORT": "{{port}}"},
            "timeout": "2h",
            "virtual_time": True,
            "seed_random": True,
        },
        "operations": {
            "ask": {"args": {"line": ["today"]}, "send": {"text": "{{arg.line}}\n", "ends_with": "\n"}},
        },
        "faults": {"leap": {"kind": "clock", "to": "2032-02-29T12:00:00Z"}, "crash": {"kind": "crash"}},
    }
    write_json(folder / "plan.json", plan)
    story = {"plan": "plan.json", "seed": seed, "now": "2024-03-03T10:00:00Z", "events": events}
    return write_json(folder / f"story-{seed}.json", story)


def ask(line, answer=None):
    event = {"op": "ask", "args": {"line": line}}
    return event | {"expect": {"outcome": {"value": f"{answer}\n"}}} if answer else event


def test_waits_are_skipped_and_the_clock_is_the_storys(runtime, tmp_path):
    name, run = runtime
    events = [
        ask("today", "2024-03-03"),
        *(ask(how, "1 h") for how in WAITS[name].split()),
        {"wait": "1d"},
        ask("today", "2024-03-04"),
        {"fault": "leap"},
        {"fault": "crash"},
        {"clear": "crash"},
        ask("today", "2032-02-29"),
    ]
    done = ordeal("replay", story_for(tmp_path, run, events), "--attempts", 1, "--json", expect=0)
    assert done.json["noise"] == []
    assert "real time" not in done.stdout


@pytest.mark.parametrize("runtime", ["c"], indirect=True)
def test_time_stands_while_a_child_is_started_or_reaped(runtime, tmp_path):
    story = story_for(tmp_path, runtime[1], 200 * [ask("child", "1 h")])
    done = ordeal("replay", story, "--attempts", 1, "--json", expect=0)
    assert (done.json["events"], done.json["noise"]) == (200, [])


def test_entropy_follows_the_seed(runtime, tmp_path):
    stories = [story_for(tmp_path, runtime[1], [ask("random"), ask("random")], seed) for seed in (1, 2)]
    ordeal("record", *stories, expect=0)
    # Had the three runs of a story differed, `record` would have learned to ignore the value.
    assert not any(read_json(story).get("compare") for story in stories)
    drawn = {event["expect"]["outcome"]["value"] for story in stories for event in read_json(story)["events"]}
    assert len(drawn) == 4
