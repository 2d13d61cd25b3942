"""What a run does with its time, and what it shows of that. tests/unit/backlog_test.cpp has the arithmetic."""

import signal

from harness import read_json, wait_until
from nightly import Watched
from services.lab import op

MANY = """
    turn("starts")
    def wipe(): pass
    def field(name): return lambda n: {name: n + 5 * new}
    a, b, c, d = map(field, "abcd")
"""
AMOUNT = {"args": {"n": {"type": "integer", "minimum": 0, "maximum": 1000}}}


def test_fresh_processes_are_for_the_final_attempts_alone(lab):
    lab.plan(MANY, {"a": AMOUNT}, service={"wipe": {"send": "wipe"}})
    result = lab.fuzz("--max-findings", 1, expect=1, length=20, attempts=3)
    assert result["findings"][0]["replays"] > 0
    # The search's pair or two, three attempts, and old alone for up to a second.
    assert (lab.folder / "starts").stat().st_size <= 2 * 2 + 2 * 3 + 5
    assert all(result["time"][work] > 0 for work in ("start", "search", "shrink"))
    assert list(result["time"]) == ["start", "wipe", "search", "confirm", "shrink"]


def test_what_time_did_not_allow_is_listed_and_taken_up_by_the_next_run(lab):
    # Once there is a finding, no further process gets ready, so nothing else can be confirmed.
    stuck = f"""
    if "STUCK" in env and os.path.isdir({str(lab.out / "findings")!r}): forever()
    """
    lab.plan(stuck + MANY, dict.fromkeys("abcd", AMOUNT), service={"wipe": {"send": "wipe"}})
    flags = ("--time", "1h", "--jobs", 1, "--seed", 1, "--attempts", 1, "--out", lab.out, "--json")
    with Watched(lab.folder, "fuzz", lab.plan_file, *flags, env={"STUCK": "1"}) as run:
        wait_until(lambda: list(lab.out.glob("findings/*")))
        wait_until(lambda: all(map(read_json(lab.out / "result.json").get, ("findings", "provisional"))))
        run.signal(signal.SIGINT)
        result = run.finish(expect=1).json
    assert len(result["findings"]) == 1 and result["not_judged"]
    later = lab.fuzz(expect=1, stories=1, length=1, attempts=1)
    assert len(later["findings"]) >= 2 and later["not_judged"] == []


def test_the_next_run_shrinks_what_was_not_shrunk_and_it_keeps_its_id(lab):
    lab.plan(MANY, {"a": AMOUNT | {"when": '.event.op == "wipe"'}, "wipe": {}})
    first = lab.finds("--no-shrink", length=10, attempts=1)
    later = lab.finds(attempts=1)
    assert (first["minimal"], later["minimal"], later["id"]) == (False, True, first["id"])
    assert read_json(later["story"])["events"][-1] == op("a", n=0)


def test_a_confirmation_that_hangs_does_not_keep_the_run_from_its_end(lab):
    lab.plan('if turn("starts") > 2: forever()\ndef get(): return new', "get", service={"timeout": "1h"})
    result = lab.fuzz("--time", "3s", expect=3)
    assert result["seconds"] < 60 and result["doubts"]


def test_progress_shows_while_the_sides_start(lab):
    lab.plan("forever()", "get", service={"ready": {"log": "never", "within": "1h"}})
    for command in ("fuzz", "check"):
        done = lab.run(command, lab.plan_file, "--time", "4s", "--jobs", 1, expect=3)
        assert "starting old and new" in done.stderr


def test_the_summary_names_the_slowest_operation_and_check_takes_time_and_jobs(lab):
    lab.plan("def slow(): return time.sleep(0.2) or 1\ndef quick(): return 1", "quick slow", story={"length": 3})
    text = lab.run("check", lab.plan_file, "--time", "5m", "--jobs", 2, expect=0).stdout
    assert "slowest: slow (old " in text and "time: start " in text


def test_a_trace_shows_every_request_call_and_reply_of_a_story_that_passes(lab):
    script = "def pay(request): return call_http(env['BANK'], 'POST /charge', env['KEY']) and 'paid'"
    service = {"env": {"BANK": "{{link.bank}}", "KEY": "{{env.KEY}}"}}
    operations = {"pay": {"args": {"n": [7]}, "send": "POST /pay/{{arg.n}}"}}
    lab.plan(script, operations, driver="http", service=service, links={"bank": {"stub": {"POST /charge": {}}}})
    words = ("replay", lab.story(op("pay", n=7)), "--trace", "--attempts", 1)
    text = " ".join(lab.run(*words, expect=0, env={"KEY": "open-sesame"}).stdout.split())
    for side in ("old", "new"):
        assert all(f"{side} {part}" in text for part in ("gets POST /pay/7", "calls bank: ", "replies {", "takes "))
    assert "open-sesame" not in text and "<env KEY>" in text
    [exchange] = lab.run(*words, "--json", expect=0, env={"KEY": "open-sesame"}).json["replayed"][0]["trace"]
    assert exchange["new"]["calls"]["bank"][0]["path"] == "/charge"
